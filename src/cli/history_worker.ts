import type { History } from "../journal/history.ts";
import { operationText } from "../journal/text.ts";
import { parseTime } from "../lib/dates.ts";
import { UserError } from "../lib/errors.ts";
import type { Grant } from "../lib/grant.ts";
import type { Settings } from "../lib/settings.ts";
import { connectSandbox } from "../sandbox/client.ts";
import { serveParent } from "../sandbox/worker.ts";
import { createApp } from "../tools/app.ts";
import { print, printable } from "./output.ts";

export interface HistoryStart {
  command: "log" | "undo";
  /** In lower case: an operation's id, a day, or empty. */
  argument: string;
  settings: Settings;
  /** Leads to the launcher, which runs sandboxed jobs. */
  sandboxPort: MessagePort;
}

const LATEST = 20;

/** The worker of `log` and `undo`. It has the server worker's permissions. */
export function runHistoryWorker(): void {
  serveParent(async ({ command, argument, settings, sandboxPort }: HistoryStart) => {
    const app = createApp(settings, connectSandbox(sandboxPort));
    const history = app.history(widestGrant(settings));
    try {
      if (command === "undo") await undo(history, argument);
      else if (!argument.startsWith("op")) await list(history, argument, settings);
      else print(printable(operationText(await history.show(argument), settings.timeZone)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(printable(error.message.replace("list_changes gives", "`trilium-mcp log` gives")));
    } finally {
      await app.close();
    }
  });
}

/** The switches and roots confine assistants, and servers with different ones share the journal. Hidden notes stay hidden. */
function widestGrant({ trilium, silverbullet }: Settings): Grant {
  const rights = { update: true, delete: true };
  return {
    id: "owner",
    trilium: trilium && { ...rights, root: "root", writeRoot: "root" },
    silverbullet: silverbullet && { ...rights, prefix: "" },
    allowScripts: true,
    allowSharing: true,
    tools: "all",
  };
}

async function undo(history: History, id: string): Promise<void> {
  const { undone, stays } = await history.undo(id);
  print(printable([`Undone: ${id}, in ${undone.join(", ")}.`, ...stays].join("\n")));
}

/** Prints the latest operations, or all of them from the start of `day` on. */
async function list(history: History, day: string, { timeZone, state }: Settings): Promise<void> {
  const since = day ? Date.parse(parseTime(day, timeZone).utc.replace(" ", "T")) : undefined;
  let shown = 0;
  let offset: number | undefined = 0;
  while (offset !== undefined && (day || shown < LATEST)) {
    const { operations, nextOffset } = await history.list({ since, offset, limit: day ? 100 : LATEST - shown });
    for (const operation of operations) print(printable(operationText(operation, timeZone)));
    shown += operations.length;
    offset = nextOffset;
  }
  if (shown === 0) return print(`No change to these notes is recorded in ${state.dir}${day && " since then"}.`);
  const earlier = offset === undefined ? "" : " `log DAY` goes further back.";
  print(`\n\`log ID\` shows an operation's diffs, and \`undo ID\` takes it back.${earlier}`);
}
