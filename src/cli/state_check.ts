import { existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { JOURNAL_FILE, JOURNAL_FORMAT } from "../journal/format.ts";
import { formatBytes } from "../lib/limits.ts";
import type { StateSettings } from "../lib/settings.ts";
import { counted } from "../lib/text.ts";
import type { Finding } from "./probe.ts";

const LOST_IN_MEMORY = "So undo and logins end with the process, `log` shows nothing, and two servers can overwrite " +
  "each other's edits.\nEach start builds the search index again. It has no size limit, and takes up to four times " +
  "the notes' size in memory;\nSEARCH_INDEX=off does without it.";

/** What `doctor` says about the state folder. It changes nothing that is stored there. */
export function* checkState({ dir, inMemoryBecause, journalDays }: StateSettings): Generator<Finding> {
  if (!dir) return yield { level: "note", text: `The state is kept in memory: ${inMemoryBecause}.\n${LOST_IN_MEMORY}` };
  // Measured first, since looking into the journal makes side files.
  const size = formatBytes(sizeOf(dir));
  const problem = writeProblem(dir) ?? journalProblem(join(dir, JOURNAL_FILE));
  const undo = problem ? "" : ` Changes can be undone for ${counted(journalDays, "day")}.`;
  yield { level: "ok", text: `The state folder is ${dir} and holds ${size}.${undo}` };
  if (problem) yield { level: "FAIL", text: `The journal in ${dir} ${problem} Until then, no change is made.` };
}

function sizeOf(dir: string): number {
  let bytes = 0;
  for (const { name, isFile } of Deno.readDirSync(dir)) {
    try {
      if (isFile) bytes += Deno.statSync(join(dir, name)).size;
    } catch (error) {
      // A running server's side files come and go.
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
  return bytes;
}

/** On a full disk an empty file can still be made, so this writes about as much as a small change does. */
function writeProblem(dir: string): string | undefined {
  const probe = join(dir, `doctor-${crypto.randomUUID()}`);
  try {
    Deno.writeFileSync(probe, new Uint8Array(64 * 1024), { mode: 0o600 });
  } catch (error) {
    return `cannot be written (${(error as Error).message.split(":")[0]}). Free some space, and restart the servers.`;
  } finally {
    if (existsSync(probe)) Deno.removeSync(probe);
  }
}

function journalProblem(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  try {
    using database = new DatabaseSync(path, { readOnly: true, timeout: 5_000 });
    const version = database.prepare("PRAGMA user_version").get()!.user_version as number;
    const known = JOURNAL_FORMAT.migrations.length;
    if (version <= known) return undefined;
    return `has format ${version}, from a newer trilium-mcp; this one reads up to ${known}. Upgrade it, or give it ` +
      "another MCP_STATE_DIR.";
  } catch (error) {
    return `cannot be read (${(error as Error).message}). If it is damaged, stop the servers and move the files ` +
      `${JOURNAL_FILE}* away, which gives up undoing what they hold.`;
  }
}
