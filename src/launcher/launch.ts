import { parseFlags } from "../config/flags.ts";
import { settingsFrom } from "../config/settings.ts";
import { Sources } from "../config/sources.ts";
import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import { takeEnvironment } from "./permissions.ts";
import { serve } from "./serve.ts";

/** The main thread. It loads no third-party code, because it alone has the broad permissions. */
export async function launch(entry: URL): Promise<void> {
  try {
    const line = parseFlags(Deno.args);
    const readSources = (): Sources => new Sources(line, takeEnvironment());
    if (line.words.length > 0 || line.options.has("help") || line.options.has("version")) {
      Deno.exit(await (await import("../cli/commands.ts")).runCommand(line, readSources, entry));
    }
    Deno.exit(await serve(settingsFrom(readSources()), entry));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log(error.message);
    Deno.exit(1);
  }
}
