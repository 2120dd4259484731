import type { Term } from "../../../search/query.ts";
import type { Match, TextIndex } from "../../../search/text_index.ts";
import * as access from "../../access/mod.ts";
import { labelOf, ownedAttributes } from "../../api/attributes.ts";
import { isSystemId } from "../../api/ids.ts";
import type { Note } from "../../api/types.ts";
import type { Sortable } from "../order.ts";
import { isDescriptiveLabel, type NoteText } from "./note_text.ts";

type Version = Pick<Note, "noteId" | "type" | "blobId" | "utcDateModified">;

/** What is kept of a note. Of a hidden one only its place, since visible notes may lie below it. */
export interface Entry extends Version, Sortable {
  parentNoteIds: string[];
  hasChildren: boolean;
  hasLabels: boolean;
  concealed: boolean;
  exclusion?: access.Exclusion;
  archived: boolean;
  /** The inheritable labels that hide or archive the notes below. */
  passesDown: string;
  keywords: string;
  /** Set once this version's content has been asked for; `unknown` where that gave no text. */
  content?: "plain" | "tasks" | "unknown";
}

export interface Filter {
  /** Only these notes can match. */
  among?: ReadonlySet<string>;
  includeArchivedNotes?: boolean;
  fastSearch?: boolean;
}

const HIDING_LABELS = new Set(["archived", access.EXCLUDE_LABEL.toLowerCase()]);

function entryOf(note: Note): Entry {
  const { noteId, type, mime, blobId, dateCreated, dateModified, utcDateCreated, utcDateModified, parentNoteIds } =
    note;
  const concealed = access.isConcealed(note);
  const labels = concealed ? [] : ownedAttributes(note).filter(isDescriptiveLabel);
  return {
    noteId,
    type,
    mime,
    blobId,
    dateCreated,
    dateModified,
    utcDateCreated,
    utcDateModified,
    parentNoteIds,
    hasChildren: note.childNoteIds.length > 0,
    hasLabels: ownedAttributes(note).some(({ type }) => type === "label"),
    concealed,
    exclusion: access.exclusionOf(note),
    archived: labelOf(note, "archived") !== undefined,
    passesDown: note.attributes.filter(({ name, isInheritable }) =>
      isInheritable && HIDING_LABELS.has(name.toLowerCase())
    )
      .map(({ name, value }) => name + value).join(),
    title: concealed ? "" : note.title,
    keywords: labels.map(({ name, value }) => `${name} ${value}`).join("\n"),
    content: undefined,
  };
}

const isSameVersion = (a: Version, b: Version): boolean =>
  a.blobId === b.blobId && a.utcDateModified === b.utcDateModified && a.type === b.type;

/** The notes under the root as they were last seen, and the index of their words. It sends no request. */
export class Mirror {
  /** The notes whose content is still to be read. */
  readonly unread: Set<string> = new Set();
  /** Grows with every change that could alter the answer to a search. */
  changes = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #index: TextIndex;
  /** Worked out from the parents when first needed, and again after any of those has changed. */
  #children: Map<string, string[]> | undefined;

  constructor(index: TextIndex) {
    this.#index = index;
  }

  get size(): number {
    return this.#entries.size;
  }

  ids(): Iterable<string> {
    return this.#entries.keys();
  }

  get(noteId: string): Entry | undefined {
    return this.#entries.get(noteId);
  }

  /** Takes the current metadata of a note under the root. Says whether the notes below it may have changed with it. */
  absorb(note: Note): boolean {
    if (isSystemId(note.noteId)) return false;
    const old = this.#entries.get(note.noteId);
    const entry = entryOf(note);
    const samePlace = old?.concealed === entry.concealed && old.archived === entry.archived &&
      old.exclusion === entry.exclusion &&
      old.passesDown === entry.passesDown && old.parentNoteIds.join() === entry.parentNoteIds.join();
    const sameText = old?.concealed === entry.concealed && isSameVersion(old, entry);
    const sameNames = old?.title === entry.title && old.keywords === entry.keywords;
    if (samePlace && sameText && sameNames) {
      old.hasChildren = entry.hasChildren;
      old.hasLabels = entry.hasLabels;
      return false;
    }
    this.changes++;
    this.#entries.set(note.noteId, entry);
    if (!samePlace) this.#children = undefined;
    if (sameText) {
      entry.content = old.content;
      if (entry.content && !sameNames) this.#put(entry, this.#index.textOf(note.noteId)!);
    } else {
      this.#index.remove(note.noteId);
      if (entry.concealed) this.unread.delete(note.noteId);
      else this.unread.add(note.noteId);
    }
    return entry.hasChildren && !samePlace;
  }

  /** Forgets a note that is deleted or has left the root. */
  drop(noteId: string): void {
    if (!this.#entries.delete(noteId)) return;
    this.changes++;
    this.#children = undefined;
    this.#index.remove(noteId);
    this.unread.delete(noteId);
  }

  /** Indexes what was read for a version, unless the note has changed or been hidden meanwhile. */
  fill(version: Version, read: NoteText | undefined): void {
    const entry = this.#entries.get(version.noteId);
    if (!entry || entry.concealed || !isSameVersion(entry, version)) return;
    this.changes++;
    this.#put(entry, read?.text ?? "");
    entry.content = !read ? "unknown" : read.hasTasks ? "tasks" : "plain";
  }

  #put({ noteId, title, keywords }: Entry, text: string): void {
    this.#index.put(noteId, { title, keywords, text });
  }

  /** The text of exactly this version, if it is here. */
  textOf(note: Version): NoteText | undefined {
    const entry = this.#entries.get(note.noteId);
    if (!entry?.content || entry.content === "unknown" || !isSameVersion(entry, note)) return undefined;
    return { text: this.#index.textOf(note.noteId)!, hasTasks: entry.content === "tasks" };
  }

  search(terms: Term[], { among, includeArchivedNotes, fastSearch }: Filter): Match[] {
    const excluded = access.excludedIdsIn(this.#entries);
    const wanted = (noteId: string): boolean => {
      const entry = this.#entries.get(noteId);
      return entry !== undefined && !entry.concealed && !excluded.has(noteId) &&
        (includeArchivedNotes || !entry.archived) &&
        (among?.has(noteId) ?? true);
    };
    const matches = this.#index.search(terms, { among, accept: wanted, skipText: fastSearch });
    // As in Trilium, an id finds its note.
    const key = terms.length === 1 ? terms[0]!.text : "root";
    return key !== "root" && wanted(key) ? [{ key }, ...matches.filter((match) => match.key !== key)] : matches;
  }

  childrenOf(noteId: string): readonly string[] {
    return (this.#children ??= this.#childrenByParent()).get(noteId) ?? [];
  }

  /** A note and all below it, each with its fewest steps from there. */
  depthsBelow(ancestorId: string): Map<string, number> {
    const depths = new Map([[ancestorId, 0]]);
    for (const [noteId, depth] of depths) {
      for (const childId of this.childrenOf(noteId)) if (!depths.has(childId)) depths.set(childId, depth + 1);
    }
    return depths;
  }

  #childrenByParent(): Map<string, string[]> {
    const children = new Map<string, string[]>();
    for (const { noteId, parentNoteIds } of this.#entries.values()) {
      for (const parentId of parentNoteIds) children.get(parentId)?.push(noteId) ?? children.set(parentId, [noteId]);
    }
    return children;
  }

  withAncestors(noteIds: readonly string[]): Set<string> {
    const all = new Set(noteIds);
    for (const noteId of all) {
      for (const id of this.#entries.get(noteId)?.parentNoteIds ?? []) if (this.#entries.has(id)) all.add(id);
    }
    return all;
  }

  close(): void {
    this.#entries.clear();
    this.unread.clear();
    this.#index.close();
  }
}
