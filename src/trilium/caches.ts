import { LRUCache } from "lru-cache";
import { ifFound } from "../lib/errors.ts";
import type { View } from "../richtext/mod.ts";
import type { Etapi } from "./api/etapi.ts";
import type { Note } from "./api/types.ts";
import type { NoteLink } from "./formats/note_links.ts";

/** How old the facts may be by which lists of bare ids are filtered. */
export const FACTS_MAX_AGE_MS = 30_000;

/** Why a note is hidden, by id. */
export type HiddenNotes = Map<string, "excluded" | "protected">;

export interface Preview {
  pattern: string;
  notes: { noteId: string; hash: string }[];
  /** The size of their contents, before and after. */
  bytes: number;
}

/** What a note's content points at. */
export type ContentLinks = { links: NoteLink[]; attachmentIds: string[] };

export interface Expiring<T> {
  value: T;
  until: number;
}

/**
 * What all callers share. Each entry is either the same for every grant or keyed by the grant or its root, so that no cache
 * shows one caller what only another may see. The table in changes/kinds.ts says what each change outdates.
 */
export class Caches {
  notebookId: Expiring<Promise<string>> | undefined;
  hidden: Expiring<Promise<HiddenNotes>> | undefined;
  /** Until when Trilium's root is taken to be without #excludeFromLlm. */
  rootIsOpenUntil = 0;
  /** Each note's parents when last seen. Only a hint of what to fetch early, so nothing outdates it. */
  readonly parentIds: LRUCache<string, string[]> = new LRUCache({ max: 5_000 });
  /** By `rootKey`: whether the note lies under that root. */
  readonly inRoot: LRUCache<string, Expiring<boolean>> = new LRUCache({ max: 5_000 });
  /** By `rootKey`: the titles of the notes that were deleted through that root, and so were visible in it. */
  readonly deletedTitles: LRUCache<string, string> = new LRUCache({ max: 5_000 });
  /** By grant id and preview id. */
  readonly previews: LRUCache<string, Preview> = new LRUCache({ max: 20 });
  /** By type, mime and hash. Saves check_links reading every note again for each page. */
  readonly links: LRUCache<string, ContentLinks> = new LRUCache({
    maxSize: 100_000,
    sizeCalculation: ({ links, attachmentIds }) => 1 + links.length + attachmentIds.length,
  });
  /** By root: when the oldest of the Markdown notes that are read for backlinks was changed. */
  readonly markdownSince: LRUCache<string, string> = new LRUCache({ max: 100, ttl: 600_000 });
  /** The protected notes that the journal was lately found to hold nothing of. */
  readonly erased: LRUCache<string, true> = new LRUCache({ max: 50_000, ttl: FACTS_MAX_AGE_MS });
  /** The ids of the attachments that we uploaded. */
  readonly uploaded: LRUCache<string, true> = new LRUCache({ max: 5_000 });
  /** Saves fetching a long note for each piece. Used only after the note's current rights and hash were checked. */
  readonly texts: LRUCache<string, { text: string; hash: string }> = new LRUCache({
    max: 200,
    maxSize: 4_000_000,
    sizeCalculation: ({ text }) => text.length + 1,
  });
  /** The text of files, by content hash. Used only for a note or attachment that the caller may see and that has that hash. */
  readonly documents: LRUCache<string, { view: View; pageCount?: number; isCut: boolean }> = new LRUCache({
    max: 50,
    maxSize: 8_000_000,
    sizeCalculation: ({ view }) => Math.min(view.text.length + 1, 8_000_000),
  });
}

export function rootKey(grant: { trilium: { root: string } }, noteId: string): string {
  return `${grant.trilium.root} ${noteId}`;
}

/** The notes that one call has fetched, hidden or not. It is emptied by each write and each wait for a lock. */
export class NoteCache {
  readonly #etapi: Etapi;
  readonly #onProtected: (noteIds: string[]) => Promise<void>;
  readonly #notes = new Map<string, Promise<Note | undefined>>();

  constructor(etapi: Etapi, onProtected: (noteIds: string[]) => Promise<void>) {
    this.#onProtected = onProtected;
    this.#etapi = etapi;
  }

  get(noteId: string): Promise<Note | undefined> {
    return this.#notes.getOrInsertComputed(noteId, async () => {
      const note = await ifFound(this.#etapi.note(noteId));
      if (note?.isProtected) await this.#onProtected([noteId]);
      return note;
    });
  }

  has(noteId: string): boolean {
    return this.#notes.has(noteId);
  }

  /** Saves `get` a request for notes that a search has just returned. */
  add(notes: readonly Note[]): void {
    for (const note of notes) this.#notes.set(note.noteId, Promise.resolve(note));
  }

  clear(): void {
    this.#notes.clear();
  }
}
