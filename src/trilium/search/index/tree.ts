import { type Entry, unreadAttachmentsOf } from "./entry.ts";

const NONE: readonly string[] = [];

/** The index's entries in memory, with what follows from them. */
export class Tree {
  readonly entries: Map<string, Entry> = new Map();
  /** The notes that still need each kind of work, in the order in which they came to need it. */
  readonly pending: Record<"text" | "files" | "attachments", Set<string>> = {
    text: new Set(),
    files: new Set(),
    attachments: new Set(),
  };
  /** These two are worked out when first needed, and again after any note's parents have changed. */
  #children: Map<string, string[]> | undefined;
  readonly #depths = new Map<string, Map<string, number>>();
  readonly #derived = new Map<string, unknown>();

  get(noteId: string): Entry | undefined {
    return this.entries.get(noteId);
  }

  /** Replaces or removes an entry. */
  set(noteId: string, entry: Entry | undefined): void {
    const old = this.entries.get(noteId);
    if (this.#derived.size > 0) this.#derived.clear();
    if (this.#children && old?.place.parentNoteIds.join() !== entry?.place.parentNoteIds.join()) {
      this.#children = undefined;
      this.#depths.clear();
    }
    if (old) { for (const set of Object.values(this.pending)) set.delete(noteId); }
    if (!entry) return void this.entries.delete(noteId);
    this.entries.set(noteId, entry);
    if (entry.readAs && entry.content === undefined) this.pending[entry.readAs].add(noteId);
    if (entry.attachments && unreadAttachmentsOf(entry).length > 0) this.pending.files.add(noteId);
    if (entry.attachmentsDue) this.pending.attachments.add(noteId);
  }

  childrenOf(noteId: string): readonly string[] {
    if (!this.#children) {
      this.#children = new Map();
      for (const { noteId, place } of this.entries.values()) {
        for (const id of place.parentNoteIds) this.#children.get(id)?.push(noteId) ?? this.#children.set(id, [noteId]);
      }
    }
    return this.#children.get(noteId) ?? NONE;
  }

  /** A note and all below it, each with its fewest steps from there. */
  depthsBelow(topId: string): ReadonlyMap<string, number> {
    if (this.#depths.size > 8) this.#depths.clear();
    return this.#depths.getOrInsertComputed(topId, () => {
      const depths = new Map([[topId, 0]]);
      depths.forEach((depth, noteId) => {
        for (const childId of this.childrenOf(noteId)) depths.getOrInsert(childId, depth + 1);
      });
      return depths;
    });
  }

  entriesBelow(topId: string): readonly Entry[] {
    return this.derived(
      `below ${topId}`,
      () => [...this.depthsBelow(topId).keys()].map((id) => this.get(id)).filter((each) => each !== undefined),
    );
  }

  /** Keeps what `compute` makes of the entries until one of them changes. */
  derived<T>(key: string, compute: () => T): T {
    if (this.#derived.size > 24) this.#derived.clear();
    return this.#derived.getOrInsertComputed(key, compute) as T;
  }

  withAncestors(noteIds: readonly string[]): Set<string> {
    const all = new Set(noteIds);
    for (const noteId of all) {
      for (const id of this.get(noteId)?.place.parentNoteIds ?? []) if (this.entries.has(id)) all.add(id);
    }
    return all;
  }
}
