import { Buffer } from "node:buffer";
import type { Call, UndoStep } from "../../journal/call.ts";
import { BackendError, ConflictError, quote, UserError } from "../../lib/errors.ts";
import { KeyedQueue } from "../../lib/queue.ts";
import type { Content, Files, StoredFile } from "../api/files.ts";
import { foldName } from "../syntax/page_name.ts";
import type { Folder } from "../access/folder.ts";

/** From one state of a page to another; `undefined` is no page. */
export interface Change {
  name: string;
  before: (Content & Partial<StoredFile>) | undefined;
  after: Content | undefined;
  /** Changes with one subject are undone together. The page's name by default. */
  subject?: string;
}

/** The page was not as it had been read, and was left alone. */
export class StaleError extends ConflictError {}

/** The server's answer shows that it did nothing. */
const isRefusal = (error: unknown): boolean => error instanceof BackendError && (error.status ?? 500) < 500;

/** The one way to change a page: one change at a time, only from the state that was read, and with a way back. */
export class Writer {
  readonly #files: Files;
  readonly #folder: Folder;
  readonly #changed: (name: string) => void;
  readonly #queue = new KeyedQueue();

  constructor(files: Files, folder: Folder, changed: (name: string) => void) {
    this.#files = files;
    this.#folder = folder;
    this.#changed = changed;
  }

  /** Runs `task` while no other holds these pages. The server's disk may ignore case, so the queue does. */
  hold<T>(names: string[], task: () => Promise<T>): Promise<T> {
    const keys = [...new Set(names.map(foldName))].sort();
    return keys.reduce((inner, key) => () => this.#queue.run(key, inner), task)();
  }

  /** The caller holds the page. Once begun, this is not cancelled. */
  async apply(change: Change, call: Call): Promise<void> {
    const { name, before, after } = change;
    const path = this.#folder.pathOf(name);
    if (before?.readOnly) throw new UserError(`The page ${quote(name)} is read-only in SilverBullet.`);
    const stale = (): Error => new StaleError(`The page ${quote(name)} changed since it was read. Read it again.`);
    if (!before?.conditional && (await this.#files.glance(path))?.etag !== before?.etag) throw stale();

    let applied: boolean;
    try {
      applied = await this.#files.change(path, after?.bytes, before?.etag);
    } catch (error) {
      if (isRefusal(error) || !await this.#tookEffect(change, call)) throw error;
      applied = true;
    } finally {
      this.#changed(name);
    }
    if (!applied) throw stale();
    this.#record(change, call);
  }

  /** Looks at the page after a request whose outcome is unknown. It is never sent again: an append would double. */
  async #tookEffect(change: Change, call: Call): Promise<boolean> {
    call.operation.touched = true;
    let now: StoredFile | undefined;
    try {
      now = await this.#folder.read(change.name, {});
    } catch {
      return false;
    }
    if (now?.etag === change.after?.etag) return true;
    // A full disk leaves the beginning of the new text, and then only this process has the old one.
    const cut = now && change.after &&
      Buffer.compare(now.bytes, change.after.bytes.subarray(0, now.bytes.length)) === 0;
    if (cut && now!.etag !== change.before?.etag) this.#record({ ...change, after: now }, call);
    return false;
  }

  #record({ name, before, after, subject = name }: Change, { operation }: Call): void {
    operation.touched = true;
    operation.steps.push(
      this.#undoStep(name, subject, before && { bytes: before.bytes, etag: before.etag }, after?.etag),
    );
  }

  /** Puts back bytes that the page had, so neither the script guard nor the right to delete applies. */
  #undoStep(name: string, subject: string, earlier: Content | undefined, expected: string | undefined): UndoStep {
    const conflict = `The page ${quote(name)} has changed since.`;
    return {
      subject,
      bytes: earlier?.bytes.length,
      conflict: async ({ signal }) =>
        (await this.#folder.read(name, { signal }))?.etag === expected ? undefined : conflict,
      revert: (call) =>
        this.hold([name], async () => {
          const now = await this.#folder.read(name, {});
          if (now?.etag !== expected) throw new ConflictError(conflict);
          await this.apply({ name, before: now, after: earlier, subject }, call);
        }),
    };
  }
}
