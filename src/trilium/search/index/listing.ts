import { setTimeout as rest } from "node:timers/promises";
import { ifFound } from "../../../lib/errors.ts";
import { mapPooled } from "../../../lib/pool.ts";
import { KeyedQueue } from "../../../lib/queue.ts";
import { isSystemId } from "../../api/ids.ts";
import { EVERY_NOTE, quoteValue } from "../../api/query/write.ts";
import type { Note } from "../../api/types.ts";
import { findAll, idCondition, REQUESTS_AT_ONCE } from "../../access/lookup.ts";
import { isInRoot } from "../../access/visibility.ts";
import type { Session } from "../../session.ts";
import { displaced, type Frame, frameOf } from "./frame.ts";
import type { Mirror } from "./mirror.ts";

/** Ids in one search. More would pass the 8 KB that proxies allow a request line. */
export const IDS_AT_ONCE = 400;
/** Listing a subtree of this size costs about as much as asking for the latest edits, and leaves nothing in it stale. */
export const SMALL_SUBTREE = 1_000;
/** Listing this many notes adds about 0.1 s to a search. */
const FRAME_NOTES = 2_000;
/** Up to here, a request for each note is quicker than one search. */
const FEW = 16;
/** A sweep asks for about this many notes at a time, so that Trilium's one thread is never held for long. */
const SLICE_NOTES = 1_500;
const FIRST_SLICES = 12;
const MAX_REST_MS = 500;
const ID_CHARS = [..."0123456789abcdefghijklmnopqrstuvwxyz"];
/** Asking again for the latest edits also catches those that a device with another clock syncs in between them. */
const OVERLAP = 30;

export interface CaughtUp {
  /** What was listed beside the edits. */
  reach: "everything" | Frame["reach"];
  seen: Note[];
}

/** Patterns that share out all ids by their last character. */
function slices(count: number): string[] {
  const groups = Array.from({ length: count - 1 }, (_, at) => ID_CHARS.filter((_, n) => n % count === at).join(""));
  return [...groups.map((chars) => `[${chars}]$`), count > 1 ? `[^${groups.join("")}]$` : ".$"];
}

/** Keeps the mirror's metadata current. One request's answer is taken in before the next is sent, so none is outdated. */
export class Listing {
  /** Notes that this process has written to. */
  readonly written: Set<string> = new Set();
  readonly #mirror: Mirror;
  readonly #queue = new KeyedQueue();
  /** Notes whose descendants must be looked at: moving, deleting or labelling a note changes no date below it. */
  readonly #shifted = new Set<string>();
  /** Every edit made in Trilium from now on gets this date or a later one. */
  #since: string | undefined;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  /** Lists every note, which also finds what no date gives away: deletions, moves, labels, and old edits synced late. */
  async sweep(session: Session, { rests }: { rests: boolean }): Promise<void> {
    const needed = this.#since === undefined
      ? FIRST_SLICES
      : Math.ceil(this.#mirror.size / (rests ? SLICE_NOTES : 3 * SLICE_NOTES));
    let tookMs = 0;
    for (const slice of slices(Math.max(1, Math.min(needed, ID_CHARS.length)))) {
      // Half of Trilium's time is left to its UI and to searches.
      if (rests && tookMs > 0) await rest(Math.min(tookMs, MAX_REST_MS), undefined, { signal: session.signal });
      await this.#inTurn(async () => {
        const start = performance.now();
        const notes = await findAll(session, `# note.noteId %= ${quoteValue(slice)}`, session.connection.root);
        if (this.#since === undefined) this.#advance(notes);
        const listed = new Set(notes.map((note) => note.noteId));
        const pattern = new RegExp(slice, "i");
        for (const id of this.#mirror.ids()) if (pattern.test(id) && !listed.has(id)) this.#mirror.drop(id);
        for (const note of notes) this.#mirror.absorb(note);
        tookMs = performance.now() - start;
      });
    }
  }

  /** Takes in our own writes, and what was done in Trilium below `topId`. With `wholeFrame`, whatever that costs. */
  catchUp(session: Session, topId: string, { wholeFrame = false }: { wholeFrame?: boolean } = {}): Promise<CaughtUp> {
    return this.#inTurn(async () => {
      const isRoot = topId === session.connection.root;
      const below = [...isRoot ? this.#mirror.ids() : this.#mirror.depthsBelow(topId).keys()];
      let reach: CaughtUp["reach"] = "everything";
      let listed: Note[] = [];
      if (!isRoot && below.length <= SMALL_SUBTREE) {
        this.#shifted.add(topId);
      } else {
        const frame = frameOf(this.#mirror, below, wholeFrame ? Infinity : FRAME_NOTES);
        reach = frame.reach;
        const conditions = [`note.utcDateModified >= ${quoteValue(this.#since!)}`, ...frame.conditions];
        listed = await findAll(session, `# ${conditions.join(" OR ")}`, topId);
        session.remember(listed);
        this.#take(listed);
        if (isRoot) this.#advance(listed);
        await this.#recheck(session, displaced(this.#mirror, frame, listed));
      }
      const written = [...this.written];
      this.written.clear();
      try {
        await this.#recheck(session, written);
      } catch (error) {
        for (const id of written) this.written.add(id);
        throw error;
      }
      return { reach, seen: listed.concat(await this.#settle(session)) };
    });
  }

  /** The current metadata of those notes that still lie under the root, hidden ones included. */
  recheck(session: Session, noteIds: string[]): Promise<Note[]> {
    return this.#inTurn(async () => {
      const notes = await this.#recheck(session, noteIds);
      await this.#settle(session);
      return notes;
    });
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this.#queue.run("", task);
  }

  #take(notes: Note[]): void {
    for (const note of notes) if (this.#mirror.absorb(note)) this.#shifted.add(note.noteId);
  }

  #advance(notes: Note[]): void {
    // A date in the future, from a device whose clock is wrong, would hide every edit until then.
    const now = new Date(Date.now()).toISOString().replace("T", " ");
    const dates = notes.map((note) => note.utcDateModified).filter((date) => date <= now).sort();
    this.#since = dates.at(-OVERLAP) ?? this.#since ?? "0000-00-00";
  }

  async #recheck(session: Session, noteIds: string[]): Promise<Note[]> {
    const notes = await currentNotes(session, noteIds);
    this.#take(notes);
    for (const id of new Set(noteIds).difference(new Set(notes.map((note) => note.noteId)))) {
      if (this.#mirror.get(id)?.hasChildren) this.#shifted.add(id);
      this.#mirror.drop(id);
    }
    return notes;
  }

  async #settle(session: Session): Promise<Note[]> {
    let seen: Note[] = [];
    for (const id of this.#shifted) {
      // One list of everything is cheaper than many subtrees.
      const all = this.#shifted.size > FEW;
      const top = all ? session.connection.root : id;
      const notes = this.#mirror.get(top) ? await findAll(session, EVERY_NOTE, top) : [];
      const known = new Set(all ? this.#mirror.ids() : this.#mirror.depthsBelow(top).keys());
      session.remember(notes);
      for (const note of notes) this.#mirror.absorb(note);
      const listed = new Set(notes.map((note) => note.noteId));
      // They may be gone, or only be somewhere else.
      await this.#recheck(session, [...known.difference(listed)]);
      for (const done of all ? this.#shifted : known.union(listed)) this.#shifted.delete(done);
      seen = seen.concat(notes);
    }
    return seen;
  }
}

async function currentNotes(session: Session, noteIds: string[]): Promise<Note[]> {
  if (noteIds.length <= FEW) {
    const notes = await mapPooled(noteIds, REQUESTS_AT_ONCE, async (id) => {
      // Not `lookup`: what this call saw earlier may be older than what the mirror has.
      const note = await ifFound(session.etapi.note(id));
      if (note) session.remember([note]);
      const inTree = note && (id === session.connection.root || !note.parentNoteIds.every(isSystemId));
      return inTree && await isInRoot(session, note) ? [note] : [];
    });
    return notes.flat();
  }
  const notes: Note[] = [];
  const wanted = new Set(noteIds);
  // Each search walks all notes, so past a few of them one list of everything is cheaper.
  const searches = noteIds.length > 8 * IDS_AT_ONCE ? [EVERY_NOTE] : batchesOf(noteIds).map(idCondition);
  for (const search of searches) {
    for (const note of await findAll(session, search, session.connection.root)) {
      if (wanted.delete(note.noteId)) notes.push(note);
    }
  }
  session.remember(notes);
  return notes;
}

/** Ids that Trilium makes have 12 characters, but chosen ones may have 128. */
function batchesOf(noteIds: string[]): string[][] {
  let length = 0;
  return [...Map.groupBy(noteIds, (id) => Math.floor((length += id.length + 3) / (IDS_AT_ONCE * 17))).values()];
}
