import { documentsOf, type Entry, isFile, unreadOf } from "./entry.ts";

const NONE: readonly Entry[] = [];

/** The index's entries in memory, with what follows from them. */
export class Tree {
  readonly entries: Map<string, Entry> = new Map();
  /** The notes that still need each kind of work, in the order in which they came to need it. */
  readonly pending: Record<"text" | "files" | "attachments", Set<string>> = {
    text: new Set(),
    files: new Set(),
    attachments: new Set(),
  };
  readonly #owners = new Map<number, Entry[]>();
  /** These two are worked out when first needed, and again after any note's parents have changed. */
  #children: Map<string, string[]> | undefined;
  readonly #depths = new Map<string, Map<string, number>>();
  #lastBelow: { topId: string; entries: Entry[] } | undefined;

  get(noteId: string): Entry | undefined {
    return this.entries.get(noteId);
  }

  /** Replaces or removes an entry. */
  set(noteId: string, entry: Entry | undefined): void {
    const old = this.entries.get(noteId);
    this.#lastBelow = undefined;
    if (this.#children && old?.place.parentNoteIds.join() !== entry?.place.parentNoteIds.join()) {
      this.#children = undefined;
      this.#depths.clear();
    }
    if (old) {
      for (const id of documentsOf(old)) {
        const others = this.ownersOf(id).filter((owner) => owner !== old);
        if (others.length > 0) this.#owners.set(id, others);
        else this.#owners.delete(id);
      }
      for (const set of Object.values(this.pending)) set.delete(noteId);
    }
    if (!entry) return void this.entries.delete(noteId);
    this.entries.set(noteId, entry);
    for (const id of documentsOf(entry)) this.#owners.get(id)?.push(entry) ?? this.#owners.set(id, [entry]);
    for (const source of unreadOf(entry)) this.pending[isFile(source) ? "files" : "text"].add(noteId);
    if (entry.attachmentsDue) this.pending.attachments.add(noteId);
  }

  ownersOf(documentId: number): readonly Entry[] {
    return this.#owners.get(documentId) ?? NONE;
  }

  childrenOf(noteId: string): readonly string[] {
    if (!this.#children) {
      this.#children = new Map();
      for (const { noteId, place } of this.entries.values()) {
        for (const id of place.parentNoteIds) this.#children.get(id)?.push(noteId) ?? this.#children.set(id, [noteId]);
      }
    }
    return this.#children.get(noteId) ?? [];
  }

  /** A note and all below it, each with its fewest steps from there. */
  depthsBelow(topId: string): ReadonlyMap<string, number> {
    if (this.#depths.size > 8) this.#depths.clear();
    return this.#depths.getOrInsertComputed(topId, () => {
      const depths = new Map([[topId, 0]]);
      for (const [noteId, depth] of depths) {
        for (const childId of this.childrenOf(noteId)) if (!depths.has(childId)) depths.set(childId, depth + 1);
      }
      return depths;
    });
  }

  entriesBelow(topId: string): readonly Entry[] {
    if (this.#lastBelow?.topId !== topId) {
      const entries = [...this.depthsBelow(topId).keys()].map((id) => this.get(id)).filter((each) =>
        each !== undefined
      );
      this.#lastBelow = { topId, entries };
    }
    return this.#lastBelow.entries;
  }

  withAncestors(noteIds: readonly string[]): Set<string> {
    const all = new Set(noteIds);
    for (const noteId of all) {
      for (const id of this.get(noteId)?.place.parentNoteIds ?? []) if (this.entries.has(id)) all.add(id);
    }
    return all;
  }
}
