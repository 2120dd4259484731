import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import pMap from "p-map";
import { ifFound } from "../../../lib/errors.ts";
import * as access from "../../access/mod.ts";
import { isSystemId } from "../../api/ids.ts";
import { EVERY_NOTE, quoteValue } from "../../api/query/write.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import type { Mirror } from "./mirror.ts";
import { displaced, type Structure, structureOf } from "./structure.ts";

/** Ids in one search. More would pass the 8 KB that proxies allow a request line. */
export const IDS_AT_ONCE = 400;
/** Listing a subtree of this size costs about as much as asking for the latest edits, and leaves nothing in it stale. */
export const SMALL_SUBTREE = 1_000;
/** Listing this many notes adds about 0.1 s to a search. */
const STRUCTURE_NOTES = 2_000;
/** Up to here, a request for each note is quicker than one search. */
const FEW = 16;
/** A sweep asks for about this many notes at a time, so that Trilium's one thread is never held for long. */
const SLICE_NOTES = 1_500;
const FIRST_SLICES = 12;
const MAX_PAUSE_MS = 500;
const ID_CHARS = [..."0123456789abcdefghijklmnopqrstuvwxyz"];
/** Asking again for the latest edits also catches those that a device with another clock syncs in between them. */
const OVERLAP = 30;

export interface CaughtUp {
  /** What was listed beside the edits. */
  reach: "everything" | Structure["reach"];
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
  readonly #queue = pLimit(1);
  /** Notes whose descendants must be looked at: moving, deleting or labelling a note changes no date below it. */
  readonly #subtreesToList = new Set<string>();
  /** Every edit made in Trilium from now on gets this date or a later one. */
  #since: string | undefined;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  /** Lists every note, which also finds what no date gives away: deletions, moves, labels, and old edits synced late. */
  async sweep(call: TriliumCall, { throttle }: { throttle: boolean }): Promise<void> {
    const needed = this.#since === undefined
      ? FIRST_SLICES
      : Math.ceil(this.#mirror.size / (throttle ? SLICE_NOTES : 3 * SLICE_NOTES));
    let tookMs = 0;
    for (const slice of slices(Math.max(1, Math.min(needed, ID_CHARS.length)))) {
      // Half of Trilium's time is left to its UI and to searches.
      if (throttle && tookMs > 0) await delay(Math.min(tookMs, MAX_PAUSE_MS), undefined, { signal: call.signal });
      await this.#inTurn(async () => {
        const start = performance.now();
        const notes = await access.findAll(call, `# note.noteId %= ${quoteValue(slice)}`, call.grant.trilium.root);
        if (this.#since === undefined) this.#advanceSince(notes);
        const listed = new Set(notes.map((note) => note.noteId));
        const pattern = new RegExp(slice, "i");
        for (const id of this.#mirror.ids()) if (pattern.test(id) && !listed.has(id)) this.#mirror.drop(id);
        for (const note of notes) this.#mirror.absorb(note);
        tookMs = performance.now() - start;
      });
    }
  }

  /** Takes in our own writes, and what was done in Trilium below `topId`. With `wholeStructure`, whatever that costs. */
  catchUp(
    call: TriliumCall,
    topId: string,
    { wholeStructure = false }: { wholeStructure?: boolean } = {},
  ): Promise<CaughtUp> {
    return this.#inTurn(async () => {
      const isRoot = topId === call.grant.trilium.root;
      const below = [...isRoot ? this.#mirror.ids() : this.#mirror.depthsBelow(topId).keys()];
      let reach: CaughtUp["reach"] = "everything";
      let listed: Note[] = [];
      if (!isRoot && below.length <= SMALL_SUBTREE) {
        this.#subtreesToList.add(topId);
      } else {
        const structure = structureOf(this.#mirror, below, wholeStructure ? Infinity : STRUCTURE_NOTES);
        reach = structure.reach;
        const conditions = [`note.utcDateModified >= ${quoteValue(this.#since!)}`, ...structure.conditions];
        listed = await access.findAll(call, `# ${conditions.join(" OR ")}`, topId);
        call.notes.add(listed);
        this.#absorb(listed);
        if (isRoot) this.#advanceSince(listed);
        await this.#recheck(call, displaced(this.#mirror, structure, listed));
      }
      const written = [...this.written];
      this.written.clear();
      try {
        await this.#recheck(call, written);
      } catch (error) {
        for (const id of written) this.written.add(id);
        throw error;
      }
      return { reach, seen: listed.concat(await this.#listSubtrees(call)) };
    });
  }

  /** The current metadata of those notes that still lie under the root, hidden ones included. */
  recheck(call: TriliumCall, noteIds: string[]): Promise<Note[]> {
    return this.#inTurn(async () => {
      const notes = await this.#recheck(call, noteIds);
      await this.#listSubtrees(call);
      return notes;
    });
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this.#queue(task);
  }

  #absorb(notes: Note[]): void {
    for (const note of notes) if (this.#mirror.absorb(note)) this.#subtreesToList.add(note.noteId);
  }

  #advanceSince(notes: Note[]): void {
    // A date in the future, from a device whose clock is wrong, would hide every edit until then.
    const now = new Date(Date.now()).toISOString().replace("T", " ");
    const dates = notes.map((note) => note.utcDateModified).filter((date) => date <= now).sort();
    this.#since = dates.at(-OVERLAP) ?? this.#since ?? "0000-00-00";
  }

  async #recheck(call: TriliumCall, noteIds: string[]): Promise<Note[]> {
    const notes = await currentNotes(call, noteIds);
    this.#absorb(notes);
    for (const id of new Set(noteIds).difference(new Set(notes.map((note) => note.noteId)))) {
      if (this.#mirror.get(id)?.hasChildren) this.#subtreesToList.add(id);
      this.#mirror.drop(id);
    }
    return notes;
  }

  async #listSubtrees(call: TriliumCall): Promise<Note[]> {
    let seen: Note[] = [];
    for (const id of this.#subtreesToList) {
      // One list of everything is cheaper than many subtrees.
      const all = this.#subtreesToList.size > FEW;
      const top = all ? call.grant.trilium.root : id;
      const notes = this.#mirror.get(top) ? await access.findAll(call, EVERY_NOTE, top) : [];
      const known = new Set(all ? this.#mirror.ids() : this.#mirror.depthsBelow(top).keys());
      call.notes.add(notes);
      for (const note of notes) this.#mirror.absorb(note);
      const listed = new Set(notes.map((note) => note.noteId));
      // They may be gone, or only be somewhere else.
      await this.#recheck(call, [...known.difference(listed)]);
      for (const done of all ? this.#subtreesToList : known.union(listed)) this.#subtreesToList.delete(done);
      seen = seen.concat(notes);
    }
    return seen;
  }
}

async function currentNotes(call: TriliumCall, noteIds: string[]): Promise<Note[]> {
  if (noteIds.length <= FEW) {
    const notes = await pMap(noteIds, async (id) => {
      // Not `call.notes`: what this call saw earlier may be older than what the mirror has.
      const note = await ifFound(call.etapi.note(id));
      if (note) call.notes.add([note]);
      const inTree = note && (id === call.grant.trilium.root || !note.parentNoteIds.every(isSystemId));
      return inTree && await access.isInRoot(call, note) ? [note] : [];
    }, { concurrency: access.REQUESTS_AT_ONCE });
    return notes.flat();
  }
  const notes: Note[] = [];
  const wanted = new Set(noteIds);
  // Each search walks all notes, so past a few of them one list of everything is cheaper.
  const searches = noteIds.length > 8 * IDS_AT_ONCE ? [EVERY_NOTE] : batchesOf(noteIds).map(access.idCondition);
  for (const search of searches) {
    for (const note of await access.findAll(call, search, call.grant.trilium.root)) {
      if (wanted.delete(note.noteId)) notes.push(note);
    }
  }
  call.notes.add(notes);
  return notes;
}

/** Ids that Trilium makes have 12 characters, but chosen ones may have 128. */
function batchesOf(noteIds: string[]): string[][] {
  let length = 0;
  return [...Map.groupBy(noteIds, (id) => Math.floor((length += id.length + 3) / (IDS_AT_ONCE * 17))).values()];
}
