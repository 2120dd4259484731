import { join } from "node:path";
import type { StateFolder } from "./folder.ts";

/**
 * Tells which processes are still running. Each holds a lock on a file of its own, which the system releases however the
 * process ends. Process ids would not do: they are reused, and differ between containers that share the folder.
 */
export class Presence {
  readonly id: string = crypto.randomUUID();
  readonly #folder: string | undefined;
  readonly #file: Deno.FsFile | undefined;

  constructor({ path }: StateFolder) {
    if (path === undefined) return;
    this.#folder = join(path, "running");
    Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    // Locked under another name first, or a second process could take the new file for a dead one's and remove it.
    const own = join(this.#folder, this.id);
    this.#file = Deno.openSync(`${own}.new`, { write: true, createNew: true, mode: 0o600 });
    this.#file.lockSync(true);
    Deno.renameSync(`${own}.new`, own);
    for (const { name } of Deno.readDirSync(this.#folder)) if (!name.endsWith(".new")) this.isRunning(name);
  }

  /** Removes the file of a process that has ended. */
  isRunning(id: string): boolean {
    if (id === this.id || this.#folder === undefined) return id === this.id;
    const path = join(this.#folder, id);
    try {
      {
        using file = Deno.openSync(path);
        if (!file.tryLockSync(false)) return true;
      }
      Deno.removeSync(path);
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
    return false;
  }

  close(): void {
    this.#file?.close();
  }
}
