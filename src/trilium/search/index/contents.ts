import process from "node:process";
import { toText } from "../../../lib/text.ts";
import type { IndexFile } from "../../../search/index_file.ts";
import { contentKeyOf, type Source } from "./entry.ts";

export const CONTENTS_SCHEMA =
  "CREATE TABLE contents (documentId INTEGER PRIMARY KEY, key TEXT UNIQUE, hasTasks INTEGER, stored BLOB)";

/** Each use of zlib holds memory until the next garbage collection, so short content is stored as it is. */
const COMPRESS_CHARS = 8_000;

/** Loading it takes longer than a search, which seldom needs it. */
const zlib = () => process.getBuiltinModule("node:zlib");

export interface Content {
  /** In the `lines` format of `bestPassage`. */
  text: string;
  /** Absent for a file, and for a note that is too large to read. */
  hasTasks?: boolean;
  /** The content as Trilium stores it, where that differs from `text`. */
  stored?: string;
  refersToAttachments?: boolean;
}

/** Finds a text's document by its content hash, and keeps what scans need beside the text. */
export class Contents {
  readonly #file: IndexFile;

  constructor(file: IndexFile) {
    this.#file = file;
  }

  add(source: Source, { text, hasTasks, stored }: Content): number {
    const id = this.#file.add({ field: "texts", text });
    this.#file.sql("INSERT INTO contents VALUES (?, ?, ?, ?)").run(
      id,
      contentKeyOf(source),
      hasTasks === undefined ? null : Number(hasTasks),
      stored && stored.length > COMPRESS_CHARS ? zlib().deflateRawSync(stored, { level: 3 }) : stored ?? null,
    );
    return id;
  }

  remove(documentId: number): void {
    this.#file.sql("DELETE FROM contents WHERE documentId = ?").run(documentId);
  }

  documentFor(source: Source): number | undefined {
    const row = this.#file.sql("SELECT documentId FROM contents WHERE key = ?").get(contentKeyOf(source));
    return row?.documentId as number | undefined;
  }

  /** Undefined for a file, and for a note that was too large to read. */
  hasTasks(documentId: number): boolean | undefined {
    const value = this.#file.sql("SELECT hasTasks FROM contents WHERE documentId = ?").get(documentId)?.hasTasks;
    return typeof value === "number" ? value === 1 : undefined;
  }

  /** A note's content as Trilium stores it. */
  storedText(documentId: number): string {
    const stored = this.#file.sql("SELECT stored FROM contents WHERE documentId = ?").get(documentId)?.stored;
    return stored instanceof Uint8Array
      ? toText(zlib().inflateRawSync(stored))
      : String(stored ?? this.#file.textOf(documentId));
  }
}
