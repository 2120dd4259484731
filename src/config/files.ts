import { UserError } from "../lib/errors.ts";
import { granted } from "../sandbox/worker.ts";

/** Runs `read` on a path that a setting names. Messages leave the path out, since a misplaced token could be there. */
export function readPath<T>(label: string, path: string, read: (path: string) => T): T {
  // Asking first keeps Deno from prompting.
  if (!mayRead(path)) throw new UserError(`Deno does not allow reading ${label}. Add its path to --allow-read.`);
  try {
    return read(path);
  } catch (error) {
    const reason = error instanceof Deno.errors.NotFound
      ? "it does not exist"
      : error instanceof Deno.errors.IsADirectory
      ? "it is a folder, not a file"
      : error instanceof Deno.errors.NotCapable
      ? "Deno does not allow it. Add its full path to --allow-read"
      : "this user may not read it, or it is not a path";
    throw new UserError(`Cannot read ${label}: ${reason}.`);
  }
}

export function mayRead(path: string): boolean {
  return granted({ name: "read", path });
}

/** Reads UTF-8, and drops a leading BOM. */
export function readText(label: string, path: string): string {
  return new TextDecoder().decode(readPath(label, path, Deno.readFileSync));
}

export function isFile(path: string): boolean {
  try {
    return mayRead(path) && Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}
