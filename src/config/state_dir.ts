import { join, resolve } from "node:path";
import { quote, UserError } from "../lib/errors.ts";
import { isInside } from "../lib/paths.ts";
import type { StateSettings } from "../lib/settings.ts";
import { granted } from "../sandbox/worker.ts";
import type { Sources } from "./sources.ts";
import { asDays } from "./values.ts";

/** The system's usual folder for a user's application state. */
function usualStateDir({ home, environment }: Sources): string | undefined {
  const base = Deno.build.os === "windows"
    ? environment.LOCALAPPDATA || (home && join(home, "AppData", "Local"))
    : Deno.build.os === "darwin"
    ? home && join(home, "Library", "Application Support")
    : environment.XDG_STATE_HOME || (home && join(home, ".local", "state"));
  return base && resolve(base, "trilium-mcp");
}

/** Decides on the folder, and makes it. Where it cannot be used the state is kept in memory, unless that is a mistake. */
export function stateFrom(sources: Sources, filesDir: string | undefined): StateSettings {
  const journalDays = sources.get("MCP_JOURNAL_DAYS", asDays) ?? 30;
  const given = sources.find("MCP_STATE_DIR");
  const usual = usualStateDir(sources);
  const inMemory = (reason: string): StateSettings => ({ journalDays, usualDir: usual, inMemoryBecause: reason });
  if (given?.text.toLowerCase() === "none") return inMemory("MCP_STATE_DIR is none");
  const wanted = given?.text ?? usual;
  if (!wanted) return inMemory("there is no home folder, and MCP_STATE_DIR is not set");
  const isPermitted = (path: string): boolean => granted({ name: "read", path }) && granted({ name: "write", path });
  const notPermitted = (path: string): StateSettings =>
    inMemory(`Deno does not allow ${path}. Add it to --allow-read and --allow-write, or run setup again`);
  if (!isPermitted(wanted)) return notPermitted(wanted);

  try {
    assertOutside(filesDir, resolve(wanted));
    Deno.mkdirSync(wanted, { recursive: true, mode: 0o700 });
    const dir = Deno.realPathSync(wanted);
    assertOutside(filesDir, dir);
    if (!isPermitted(dir)) return notPermitted(dir);
    // A folder that holds other things is not ours to lock up. Our files in it are private by themselves.
    const isEmpty = [...Deno.readDirSync(dir)].length === 0;
    const { mode, uid } = Deno.statSync(dir);
    if (isEmpty && uid !== null && mode! & 0o077) tryToLockUp(dir);
    Deno.removeSync(Deno.makeTempFileSync({ dir }));
    return { journalDays, usualDir: usual, dir };
  } catch (error) {
    const reason = error instanceof UserError ? error.message : "cannot be made, or this user may not write to it";
    if (given) throw new UserError(`${given.label} ${quote(given.text)} ${reason}. Choose another folder, or none.`);
    return inMemory(`${wanted} ${reason}. Set MCP_STATE_DIR to another folder`);
  }
}

function assertOutside(filesDir: string | undefined, dir: string): void {
  if (filesDir && isInside(filesDir, dir)) {
    throw new UserError("lies in FILES_DIR, where the assistant could upload it");
  }
}

/** A mounted volume may belong to another user. */
function tryToLockUp(dir: string): void {
  try {
    Deno.chmodSync(dir, 0o700);
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
  }
}
