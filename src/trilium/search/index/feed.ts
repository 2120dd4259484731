import { setTimeout as delay } from "node:timers/promises";
import { newCall } from "../../../journal/call.ts";
import { BackendError, NotFoundError, UserError } from "../../../lib/errors.ts";
import type { Grant } from "../../../lib/grant.ts";
import { log } from "../../../lib/log.ts";
import { IndexFullError, TextIndex } from "../../../search/text_index.ts";
import { type TriliumBackend, type TriliumCall, triliumCall } from "../../backend.ts";
import { Listing } from "./listing.ts";
import { Mirror } from "./mirror.ts";
import { readNoteText } from "./note_text.ts";

const SWEEP_INTERVAL_MS = 60_000;
/** A search waits for this many notes to be read, for this long. Past either, Trilium answers it. */
const BACKLOG_NOTES = 300;
const MAX_WAIT_MS = 1_500;
/** Trilium has one thread, so its UI never waits for more than this many small reads. */
const READS_AT_ONCE = 2;

/** Fills the mirror from Trilium. It has no timer: only a search sets it working, and it stops when it has caught up. */
export class Feed {
  readonly mirror: Mirror;
  readonly listing: Listing;
  /** Set once the notes have proved too large for the index, which is then closed. */
  full: IndexFullError | undefined;
  /** When the latest complete sweep began; 0 before the first. */
  #sweptAt = 0;
  readonly #stop = new AbortController();
  /** Outlives the call that set it working. */
  readonly #background: TriliumCall;
  /** Notes whose content Trilium failed to give. They are found by their titles, and read again after each sweep. */
  readonly #retries = new Set<string>();
  #sweeping: Promise<void> | undefined;
  #reading: Promise<void> | undefined;

  static async open(backend: TriliumBackend, grant: Grant): Promise<Feed> {
    return new Feed(backend, grant, new Mirror(await TextIndex.open()));
  }

  private constructor(backend: TriliumBackend, grant: Grant, mirror: Mirror) {
    this.mirror = mirror;
    this.listing = new Listing(mirror);
    this.#background = triliumCall(backend, newCall(grant, { signal: this.#stop.signal }));
  }

  get closed(): boolean {
    return this.#stop.signal.aborted;
  }

  get isBuilding(): boolean {
    return this.#sweptAt === 0 || this.mirror.unread.size > 0;
  }

  /** Starts whatever background work is due. Resolves when that has ended, however it did. */
  async work(): Promise<void> {
    await this.sweepIfOlder();
    await this.#read();
  }

  /** Sweeps unless the last sweep is younger than `maxAgeMs`. Returns false if a sweep was due and failed. */
  async sweepIfOlder(maxAgeMs: number = SWEEP_INTERVAL_MS): Promise<boolean> {
    const last = this.#sweptAt;
    if (this.closed) return false;
    if (Date.now() - last < maxAgeMs) return true;
    await (this.#sweeping ??= this.#sweep({ throttle: maxAgeMs > 0 }).finally(() => this.#sweeping = undefined));
    return this.#sweptAt > last;
  }

  /** Whether every note is indexed, after a short wait where little is missing. */
  async isComplete(): Promise<boolean> {
    if (this.closed || this.#sweptAt === 0 || this.mirror.unread.size > BACKLOG_NOTES) return false;
    await waitBriefly(this.#read());
    return !this.closed && this.mirror.unread.size === 0 && !this.#reading;
  }

  /** Gives up the index for good if it is full. Returns whether `error` was caused by the index being closed. */
  failed(error: unknown): boolean {
    if (error instanceof IndexFullError && !this.closed) {
      this.full = error;
      log(`${error.message} Trilium answers searches instead.`);
      this.close();
    }
    return this.closed;
  }

  close(): void {
    this.#stop.abort();
    this.mirror.close();
  }

  async #sweep(options: { throttle: boolean }): Promise<void> {
    const startedAt = Date.now();
    try {
      await this.listing.sweep(this.#background, options);
      this.#sweptAt = startedAt;
      for (const id of this.#retries) if (this.mirror.get(id)?.concealed === false) this.mirror.unread.add(id);
      this.#retries.clear();
    } catch (error) {
      this.#report(error);
    }
  }

  async #read(): Promise<void> {
    // A read that is under way may end just before the latest notes were added, so there can be a second round.
    await this.#reading;
    if (this.mirror.unread.size === 0) return await this.#reading;
    await (this.#reading ??= Promise.all(Array.from({ length: READS_AT_ONCE }, () => this.#readEach()))
      .then(() => this.#reading = undefined));
  }

  async #readEach(): Promise<void> {
    const { mirror } = this;
    for (const noteId of mirror.unread) {
      mirror.unread.delete(noteId);
      const entry = mirror.get(noteId)!;
      try {
        const read = await readNoteText(this.#background.etapi, entry);
        mirror.fill(entry, typeof read === "string" ? undefined : read);
        if (read === "failed") this.#retries.add(noteId);
      } catch (error) {
        if (error instanceof NotFoundError || (error instanceof BackendError && error.code === "NOTE_IS_PROTECTED")) {
          mirror.drop(noteId);
        } else {
          if (mirror.get(noteId)?.concealed === false) mirror.unread.add(noteId);
          return this.#report(error);
        }
      }
    }
  }

  /** The next search tries again. Only our own messages are logged, since another could quote a note. */
  #report(error: unknown): void {
    if (this.failed(error)) return;
    log(`Indexing has paused. ${error instanceof UserError ? error.message : (error as Error).name}`);
  }
}

/** Waits for `work`, but not for long enough to hold up an answer. */
export async function waitBriefly(work: Promise<void>): Promise<void> {
  await Promise.race([work, delay(MAX_WAIT_MS, undefined, { ref: false })]);
}
