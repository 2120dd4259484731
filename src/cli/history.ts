import { join } from "node:path";
import { isFile } from "../config/files.ts";
import { settingsFrom } from "../config/settings.ts";
import type { Sources } from "../config/sources.ts";
import { JOURNAL_FILE } from "../journal/format.ts";
import { serverPermissions } from "../launcher/permissions.ts";
import { UserError } from "../lib/errors.ts";
import type { Settings } from "../lib/settings.ts";
import { serveSandbox } from "../sandbox/host.ts";
import { type Entries, startWorker } from "../sandbox/worker.ts";
import type { HistoryStart } from "./history_worker.ts";
import { print } from "./output.ts";

/** The launcher's side of `log` and `undo`. The work needs the tokens, so a confined worker does it. */
export async function runHistory(
  command: HistoryStart["command"],
  argument: string,
  sources: Sources,
  entries: Entries,
): Promise<void> {
  if (command === "undo" && !/^\S+$/.test(argument)) {
    throw new UserError("undo needs the id of one operation. `trilium-mcp log` lists them.");
  }
  if (command === "undo" && sources.line.options.has("read-only")) {
    throw new UserError("An undo is a change, which --read-only forbids.");
  }
  const settings: Settings = { ...settingsFrom(sources), http: undefined };
  const { dir, inMemoryBecause } = settings.state;
  if (!dir) {
    throw new UserError(
      `There is no journal to look at: ${inMemoryBecause}. A server with these settings keeps its journal in memory, ` +
        "where only its own list_changes and undo tools reach it.",
    );
  }
  if (!isFile(join(dir, JOURNAL_FILE))) {
    const message = `No change is recorded in ${dir}. If your server has another MCP_STATE_DIR, give it here too.`;
    if (command === "undo" || argument.startsWith("op")) throw new UserError(message);
    return print(message);
  }
  assertOwnJournal(dir);

  const worker = startWorker<HistoryStart, void>(entries.server, "history", serverPermissions(settings));
  const { port1, port2 } = new MessageChannel();
  serveSandbox(port1, { entry: entries.jobs, allowedHosts: [] });
  await worker.send({ command, argument, settings, sandboxPort: port2 });
}

/** Under sudo, the command would leave files in the folder that the server's own user could not open. */
function assertOwnJournal(dir: string): void {
  // Deno.uid() would need one more permission.
  const probe = Deno.makeTempFileSync({ dir });
  const { uid } = Deno.statSync(probe);
  Deno.removeSync(probe);
  if (uid === Deno.statSync(join(dir, JOURNAL_FILE)).uid) return;
  throw new UserError(
    `The journal in ${dir} is another user's. Run this as the server's user; for a systemd service, the command is at ` +
      "the top of its unit.",
  );
}
