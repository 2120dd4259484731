import { parseFlags } from "../config/flags.ts";
import { settingsFrom } from "../config/settings.ts";
import { Sources } from "../config/sources.ts";
import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import type { Entries } from "../sandbox/worker.ts";
import { takeEnvironment } from "./permissions.ts";
import { serve } from "./serve.ts";

/** The main thread. It loads no third-party code, because it alone has the broad permissions. */
export async function launch(entries: Entries): Promise<void> {
  try {
    const line = parseFlags(Deno.args);
    const readSources = (): Sources => new Sources(line, takeEnvironment());
    if (line.words.length > 0 || line.options.has("help") || line.options.has("version")) {
      Deno.exit(await (await import("../cli/commands.ts")).runCommand(line, readSources, entries));
    }
    Deno.exit(await serve(settingsFrom(readSources()), entries));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    log(error.message);
    Deno.exit(1);
  }
}
