import { DamageError, type IndexFile, UNUSED_MS } from "../../../search/index_file.ts";
import * as access from "../../access/mod.ts";
import type { HiddenNotes } from "../../caches.ts";
import { type Content, Contents, CONTENTS_SCHEMA } from "./contents.ts";
import { type Details, DETAILS_SCHEMA, DetailsTable } from "./details.ts";
import {
  contentKeyOf,
  documentsOf,
  type Entry,
  hasText,
  type IndexedAttachment,
  isFile,
  isSame,
  isSearchable,
  type Place,
  type Sighting,
  type Source,
  unreadAttachmentsOf,
} from "./entry.ts";
import { Tree } from "./tree.ts";

/** Each write gives its rows in `notes` a new version, so other processes load only those. A removed note keeps its id. */
export const MIRROR_SCHEMA: string = `
  CREATE TABLE notes (noteId TEXT UNIQUE, version INTEGER PRIMARY KEY, entry TEXT);
  ${DETAILS_SCHEMA};
  ${CONTENTS_SCHEMA};
  CREATE TABLE roots (
    noteId TEXT PRIMARY KEY, usedAt INTEGER, sweptAt INTEGER DEFAULT 0, since TEXT DEFAULT '',
    attachmentsAt INTEGER DEFAULT 0, attachmentCount TEXT DEFAULT ''
  );
  CREATE TABLE suspects (id INTEGER PRIMARY KEY AUTOINCREMENT, noteId TEXT UNIQUE)`;

/** A note that some configuration or grant has as its root. The index holds only what lies below one. */
export interface Root {
  usedAt: number;
  /** When the latest sweep began; 0 before the first. */
  sweptAt: number;
  /** Every edit that the index lacks has this date or a later one. */
  since: string;
  /** When all notes were last marked for listing their attachments, and Trilium's count of those then. */
  attachmentsAt: number;
  attachmentCount: string;
}

/** The notes as they were last seen, in the file that all processes share. It sends no request. */
export class Mirror {
  readonly file: IndexFile;
  readonly contents: Contents;
  readonly details: DetailsTable;
  tree: Tree = new Tree();
  /** Grows with every change of an entry. */
  version = 0;
  /** Documents that lost an owner in the running write. */
  readonly #released = new Set<number>();

  constructor(file: IndexFile) {
    this.file = file;
    this.contents = new Contents(file);
    this.details = new DetailsTable(file);
  }

  /** Loads what other processes have written. */
  sync(): void {
    // One string for many rows costs a fraction of one object for each.
    const next = this.file.sql(`
      SELECT group_concat(iif(entry = 'null', json_quote(noteId), entry)) AS rows, max(version) AS version
      FROM (SELECT * FROM notes WHERE version > ? ORDER BY version LIMIT 1000)`);
    try {
      for (let batch; (batch = next.get(this.version)!).rows; this.version = Number(batch.version)) {
        for (const row of JSON.parse(`[${batch.rows}]`) as (Entry | string)[]) {
          if (typeof row === "string") this.tree.set(row, undefined);
          else this.tree.set(row.noteId, row);
        }
      }
    } catch (cause) {
      throw cause instanceof SyntaxError || cause instanceof TypeError ? new DamageError("", { cause }) : cause;
    }
  }

  root(noteId: string): Root | undefined {
    return this.file.sql("SELECT * FROM roots WHERE noteId = ?").get(noteId) as Root | undefined;
  }

  setRoot(noteId: string, fields: Partial<Root>): void {
    this.file.sql("INSERT OR IGNORE INTO roots (noteId, usedAt) VALUES (?, ?)").run(noteId, Date.now());
    for (const [name, value] of Object.entries(fields)) {
      this.file.sql(`UPDATE roots SET ${name} = ? WHERE noteId = ?`).run(value, noteId);
    }
  }

  dropUnusedRoots(): void {
    const { changes } = this.file.sql("DELETE FROM roots WHERE usedAt < ?").run(Date.now() - UNUSED_MS);
    if (changes > 0) this.#write(() => this.#prune());
  }

  /** Has the next search, in any process, fetch these notes whatever their dates say. */
  markSuspect(noteIds: Iterable<string>): void {
    for (const id of noteIds) this.file.sql("REPLACE INTO suspects (noteId) VALUES (?)").run(id);
  }

  /** Hides notes that some call found to be hidden, until the next search has fetched them. */
  conceal(hidden: HiddenNotes): void {
    // Mostly there is nothing to do, and the tree need not be loaded.
    const held = [...hidden.keys()].filter((id) => this.details.get(id));
    if (held.length === 0) return;
    this.#write(() => {
      for (const entry of held.flatMap((id) => this.tree.get(id) ?? [])) {
        const reason: Partial<Place> = hidden.get(entry.noteId) === "protected"
          ? { isProtected: true }
          : { exclusion: "excluded" };
        this.#set(entry.noteId, { ...entry, place: { ...entry.place, ...reason } });
      }
      this.#prune();
      this.markSuspect(held);
    });
  }

  isKnown(noteId: string, { place, details }: Sighting): boolean {
    const entry = this.tree.get(noteId);
    if (!isSame(entry?.place, place)) return false;
    return details ? isSearchable(entry) && this.details.holds(details, this.version) : !isSearchable(entry);
  }

  /** The contents of a note that are still to be read. */
  unreadOf(noteId: string): Source[] {
    const entry = this.tree.get(noteId)!;
    const own = entry.readAs && entry.content === undefined ? this.details.get(noteId) : undefined;
    return [...own ? [own] : [], ...unreadAttachmentsOf(entry)];
  }

  /** Some fields of every visible note's details, by id. */
  allDetails<Field extends keyof Details>(...fields: Field[]): Map<string, Pick<Details, "noteId" | Field>> {
    return this.tree.derived(`details ${fields}`, () => this.details.all(fields));
  }

  /**
   * Takes in notes' current metadata, or `undefined` for those that are gone. Returns the notes that have come out of
   * hiding with an ancestor, whose details are therefore missing.
   */
  absorb(sightings: ReadonlyMap<string, Sighting | undefined>): string[] {
    return this.#write(() => {
      // Places first: they decide which notes may enter.
      let hasMoved = false;
      const before = new Map(sightings.keys().map((id) => [id, this.tree.get(id)]));
      for (const [noteId, sighting] of sightings) {
        if (isSame(before.get(noteId)?.place, sighting?.place)) continue;
        hasMoved = true;
        this.#set(noteId, sighting && { ...before.get(noteId), noteId, place: sighting.place });
      }
      const hidden = hasMoved ? this.#prune() : this.#hiddenIds();
      for (const [noteId, sighting] of sightings) {
        const entry = this.tree.get(noteId);
        if (entry && sighting?.details && !hidden.has(noteId)) this.#setDetails(entry, sighting.details);
      }
      return [...this.tree.entries.values()].filter((each) => !isSearchable(each) && !hidden.has(each.noteId))
        .map((each) => each.noteId);
    });
  }

  /** Stores what was read, for each source that still has that content. Without `content`, it is stored already. */
  fill(reads: { source: Source; content?: Content }[]): void {
    this.#write(() => {
      for (const { source, content } of reads) {
        const entry = this.tree.get(source.noteId);
        const attachment = entry?.attachments?.find((each) => each.attachmentId === source.attachmentId);
        const current = source.attachmentId
          ? attachment && { ...source, ...attachment }
          : this.details.get(source.noteId);
        if (!entry || !current || contentKeyOf(current) !== contentKeyOf(source)) continue;
        const id = this.contents.documentFor(source) ?? (content && this.contents.add(source, content));
        const attachments = entry.attachments?.map((each) => each === attachment ? { ...each, content: id } : each);
        const attachmentsDue = entry.attachmentsDue && content?.refersToAttachments ? "first" : entry.attachmentsDue;
        this.#set(entry.noteId, attachment ? { ...entry, attachments } : { ...entry, content: id, attachmentsDue });
      }
    });
  }

  /** Returns whether any of them differ from what was known. */
  setAttachments(listed: [noteId: string, IndexedAttachment[]][]): boolean {
    return this.#write(() =>
      listed.filter(([noteId, current]) => {
        const entry = this.tree.get(noteId);
        if (!entry || !isSearchable(entry)) return false;
        const known = entry.attachments ?? [];
        const attachments = current.map((each) => ({
          ...each,
          content: known.find(({ blobId }) => blobId === each.blobId)?.content,
        }));
        if (isSame(attachments, known)) {
          if (entry.attachmentsDue) this.#set(noteId, { ...entry, attachmentsDue: undefined });
          return false;
        }
        const keywords = attachments.map(({ title }) => title).join("\n");
        const attachmentNames = keywords ? this.file.add({ field: "names", text: "", keywords }) : undefined;
        this.#set(noteId, { ...entry, attachments, attachmentNames, attachmentsDue: undefined });
        return true;
      }).length > 0
    );
  }

  markAttachmentsDue(noteIds: Iterable<string>): void {
    this.#write(() => {
      for (const noteId of noteIds) {
        const entry = this.tree.get(noteId);
        if (entry && isSearchable(entry) && !entry.attachmentsDue) {
          this.#set(noteId, { ...entry, attachmentsDue: "later" });
        }
      }
    });
  }

  #write<T>(work: () => T): T {
    try {
      return this.file.write(() => {
        this.sync();
        const result = work();
        if (this.#released.size > 0) this.#removeOrphans();
        return result;
      });
    } catch (error) {
      // The file was rolled back, so the tree is loaded from it afresh.
      this.tree = new Tree();
      this.version = 0;
      throw error;
    } finally {
      this.#released.clear();
    }
  }

  #removeOrphans(): void {
    for (const entry of this.tree.entries.values()) for (const id of documentsOf(entry)) this.#released.delete(id);
    for (const id of this.#released) this.contents.remove(id);
    this.file.remove([...this.#released]);
    if (this.#released.size > 0) this.file.eraseLog();
  }

  #set(noteId: string, entry: Entry | undefined): void {
    const old = this.tree.get(noteId);
    const kept = entry ? documentsOf(entry) : [];
    if (old) { for (const id of documentsOf(old)) if (!kept.includes(id)) this.#released.add(id); }
    if (isSearchable(old) && !isSearchable(entry)) this.details.remove(noteId);
    this.tree.set(noteId, entry);
    this.file.sql("REPLACE INTO notes VALUES (?, ?, ?)").run(noteId, ++this.version, JSON.stringify(entry ?? null));
  }

  #setDetails(entry: Entry, details: Details): void {
    const old = this.details.get(entry.noteId);
    if (isSame(old, details)) return;
    const keepsNames = old?.title === details.title && old.labels === details.labels;
    this.#set(entry.noteId, {
      ...entry,
      names: keepsNames
        ? entry.names
        : this.file.add({ field: "names", text: details.title, keywords: details.labels }),
      readAs: !hasText(details) ? undefined : isFile(details) ? "files" : "text",
      content: old && contentKeyOf(old) === contentKeyOf(details) ? entry.content : undefined,
      attachmentsDue: old?.utcDateModified === details.utcDateModified ? entry.attachmentsDue : "later",
    });
    this.details.set(details, this.version);
  }

  #hiddenIds(): Set<string> {
    const entries = [...this.tree.entries.values()];
    const hidden = entries.some(({ place }) => place.exclusion === "excluded")
      ? access.excludedIdsIn(new Map(entries.map(({ noteId, place }) => [noteId, place])))
      : new Set<string>();
    for (const { noteId, place } of entries) if (place.isProtected) hidden.add(noteId);
    return hidden;
  }

  /** Removes the notes that lie below no root, and all but the place of hidden ones. Returns the ids of those. */
  #prune(): Set<string> {
    const subtrees = this.file.sql("SELECT noteId FROM roots").all().map(({ noteId }) => String(noteId))
      .filter((id) => this.tree.get(id)).map((id) => this.tree.depthsBelow(id));
    for (const id of [...this.tree.entries.keys()]) {
      if (!subtrees.some((each) => each.has(id))) this.#set(id, undefined);
    }
    const hidden = this.#hiddenIds();
    for (const noteId of hidden) {
      const entry = this.tree.get(noteId)!;
      if (isSearchable(entry)) this.#set(noteId, { noteId, place: entry.place });
    }
    return hidden;
  }
}
