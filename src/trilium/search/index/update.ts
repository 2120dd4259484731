import { ifFound } from "../../../lib/errors.ts";
import * as access from "../../access/mod.ts";
import { childIdsOf } from "../../api/ids.ts";
import { slicesOf } from "../../api/query/slices.ts";
import { EVERY_NOTE } from "../../api/query/write.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { type Sighting, sightingOf } from "./entry.ts";
import type { Mirror } from "./mirror.ts";

/** Ids in one search. More would pass the 8 KB that proxies allow a request line. */
export const IDS_AT_ONCE = 400;
/** Up to here, a request for each note is quicker than one search. */
const FEW_IDS = 16;

/** Ids that Trilium makes have 12 characters, but chosen ones may have 128. */
export function batchesOf(noteIds: string[]): string[][] {
  let length = 0;
  return [...Map.groupBy(noteIds, (id) => Math.floor((length += id.length + 3) / (IDS_AT_ONCE * 17))).values()];
}

/**
 * One look at Trilium, which the mirror takes in as a whole. Deleting, moving and labelling change no date, so it follows
 * whatever the notes that it sees give away: a child gained or lost, or a label that their descendants inherit.
 */
export class Update {
  /** The notes that were seen, with their metadata if `keepsNotes`. */
  readonly seen: Map<string, Note | undefined> = new Map();
  readonly #call: TriliumCall;
  readonly #mirror: Mirror;
  readonly #keepsNotes: boolean;
  readonly #changes = new Map<string, Sighting | undefined>();
  readonly #wanted = new Set<string>();

  constructor(call: TriliumCall, mirror: Mirror, { keepsNotes = true } = {}) {
    this.#call = call;
    this.#mirror = mirror;
    this.#keepsNotes = keepsNotes;
  }

  /** Has `commit` fetch these notes, unless they are seen by then. */
  want(noteIds: Iterable<string>): void {
    for (const id of noteIds) this.#wanted.add(id);
  }

  add(notes: Note[]): void {
    // The call's cache also tells the journal of protected notes.
    this.#call.notes.add(this.#keepsNotes ? notes : notes.filter((note) => note.isProtected));
    this.#mirror.file.read(() => notes.forEach((note) => this.#see(note)));
  }

  #see(note: Note): void {
    const { tree } = this.#mirror;
    const { noteId } = note;
    this.seen.set(noteId, this.#keepsNotes ? note : undefined);
    if (noteId === "_hidden") return;
    const [known, current] = [tree.childrenOf(noteId), childIdsOf(note)];
    if (known.length + current.length > 0) this.want(new Set(known).symmetricDifference(new Set(current)));
    const sighting = sightingOf(note);
    if (this.#mirror.isKnown(noteId, sighting)) return;
    this.#changes.set(noteId, sighting);
    if (tree.get(noteId)?.place.passesDown !== sighting.place.passesDown) this.want(tree.depthsBelow(noteId).keys());
  }

  /** Adds the notes below `topId` that match `search`, one slice at a time. */
  async *list(search: string, topId: string, expected = 0): AsyncGenerator<Note[]> {
    const request = { search, ancestorNoteId: topId, includeArchivedNotes: true };
    for await (const notes of slicesOf(this.#call.etapi, request, expected)) {
      this.add(notes);
      yield notes;
    }
  }

  /** Returns whether the mirror has changed. */
  async commit(): Promise<boolean> {
    const before = this.#mirror.version;
    let hasChanged = false;
    while (true) {
      const unseen = [...this.#wanted].filter((id) => !this.seen.has(id));
      this.#wanted.clear();
      if (unseen.length > 0) await this.#fetch(unseen);
      else if (this.#changes.size === 0) return hasChanged;
      else {
        this.want(this.#mirror.absorb(this.#changes));
        this.#changes.clear();
        hasChanged = this.#mirror.version !== before;
      }
    }
  }

  async #fetch(noteIds: string[]): Promise<void> {
    const { etapi, grant } = this.#call;
    if (noteIds.length > 10 * IDS_AT_ONCE) {
      // Each search walks all notes, so past a few of them one list of everything is cheaper.
      for await (const _ of this.list(EVERY_NOTE, grant.trilium.root, noteIds.length));
    }
    const unseen = (): string[] => noteIds.filter((id) => !this.seen.has(id));
    if (unseen().length > FEW_IDS) {
      // Not below a root: a note that has left ours may lie below another configuration's.
      for (const batch of batchesOf(unseen())) for await (const _ of this.list(access.idCondition(batch), "root"));
    }
    // A search leaves out Trilium's hidden subtree, so a few notes that it did not give are asked for by id.
    if (unseen().length <= FEW_IDS) {
      const notes = await access.inParallel(unseen(), (id) => ifFound(etapi.note(id)));
      this.add(notes.filter((note) => note !== undefined));
    }
    for (const id of unseen()) {
      this.seen.set(id, undefined);
      const entry = this.#mirror.tree.get(id);
      if (!entry) continue;
      this.#changes.set(id, undefined);
      // Its folder may be gone too, with many more notes.
      this.want(entry.place.parentNoteIds.filter((parentId) => this.#mirror.tree.get(parentId)));
    }
  }
}
