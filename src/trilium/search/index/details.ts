import type { IndexFile } from "../../../search/index_file.ts";
import type { Note } from "../../api/types.ts";

export const DETAILS_SCHEMA = "CREATE TABLE details (noteId TEXT PRIMARY KEY, version INTEGER, json TEXT)";

export type Details =
  & Pick<Note, "noteId" | "title" | "type" | "mime" | "blobId">
  & Pick<Note, "dateCreated" | "dateModified" | "utcDateCreated" | "utcDateModified">
  & { labels: string };

/** The visible notes' titles, labels and dates. They stay in the file, since a search needs those of only a few notes. */
export class DetailsTable {
  readonly #file: IndexFile;

  constructor(file: IndexFile) {
    this.#file = file;
  }

  get(noteId: string): Details | undefined {
    const row = this.#file.sql("SELECT json FROM details WHERE noteId = ?").get(noteId);
    return row && JSON.parse(String(row.json));
  }

  /** Whether just these are stored, and not by a write after `version`, which the asker has not loaded. */
  holds(details: Details, version: number): boolean {
    return this.#file.sql("SELECT 1 FROM details WHERE noteId = ? AND version <= ? AND json = ?")
      .get(details.noteId, version, JSON.stringify(details)) !== undefined;
  }

  /** Some fields of every note, by id. */
  all<Field extends keyof Details>(fields: Field[]): Map<string, Pick<Details, "noteId" | Field>> {
    const pairs = fields.map((field) => `, '${field}', json -> '${field}'`).join("");
    const { list } = this.#file.sql(
      `SELECT json_group_array(json_object('noteId', noteId${pairs})) AS list FROM details`,
    )
      .get()!;
    return new Map(JSON.parse(String(list)).map((note: Details) => [note.noteId, note]));
  }

  set(details: Details, version: number): void {
    this.#file.sql("REPLACE INTO details VALUES (?, ?, ?)").run(details.noteId, version, JSON.stringify(details));
  }

  remove(noteId: string): void {
    this.#file.sql("DELETE FROM details WHERE noteId = ?").run(noteId);
    this.#file.eraseLog();
  }
}
