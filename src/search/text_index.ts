import type { DatabaseSync, StatementSync } from "node:sqlite";
import { withoutPlaces } from "./blocks.ts";
import { fold } from "./fold.ts";
import { languagesOf } from "./languages.ts";

/** Names and texts are indexed apart, so that a new title or label costs no work on a long text. */
export type Field = "names" | "texts";

export interface Document {
  field: Field;
  text: string;
  /** Counts less than `text`: labels, or the names of attachments. */
  keywords?: string;
}

/** What to look for: folded tokens that follow one another. */
export interface Lookup {
  phrase: string;
  /** Matches longer words that begin with the last token, in place of the token itself. */
  longer?: boolean;
  /** Only in documents of these languages. */
  languages?: string[];
  /** Takes each match as one occurrence in a document of average length, which is ten times quicker. */
  unscored?: boolean;
}

type Visit = (id: number, frequency: number) => void;

/** BM25's weights for `text` and `keywords`. */
const WEIGHTS: Record<Field, string> = { names: "6, 3", texts: "1, 1" };
const FIELDS = Object.keys(WEIGHTS) as Field[];

/** Folding removes this sign, so no typed word matches a language's token. */
const LANGUAGE_SIGN = "§";
/** Removing more documents than this at once is quicker by rewriting the whole index. */
const MANY_DOCUMENTS = 400;
/** A document's id and its score travel as one number, which costs a fraction of a row. */
const SCALE = 100_000;
/** BM25's parameters, as in FTS5. */
const K1 = 1.2;
const B = 0.75;
/** Having FTS5 score a text takes as long as listing this many occurrences of a word. */
const OCCURRENCES_PER_SCORE = 6;

/** `secure-delete` takes a removed document's words out of the file at once, which needs its text as it was indexed. */
export const TEXT_INDEX_SCHEMA: string = `
  CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, field TEXT, languages TEXT, keywords TEXT, length INTEGER, text TEXT
  );
  CREATE INDEX lengths ON documents (field, length);
  ${
  FIELDS.map((field) => `
    CREATE VIRTUAL TABLE ${field} USING fts5(text, keywords, languages, content = '', tokenize = 'ascii');
    CREATE VIRTUAL TABLE ${field}_words USING fts5vocab(${field}, 'row');
    INSERT INTO ${field} (${field}, rank) VALUES ('secure-delete', 1);`).join("")
}
  CREATE VIRTUAL TABLE occurrences USING fts5vocab(texts, 'instance');`;

interface Statistics {
  /** The newest document when they were taken. */
  lastId: number;
  languages: string[];
  /** BM25's K for each text, by id: the longer the text, the less an occurrence counts. */
  damping: Float32Array;
}

/** Tokens hold no quote, so nothing that a user typed is ever read as FTS syntax. */
function expressionOf({ phrase, longer, languages }: Lookup): string {
  const words = longer ? `("${phrase}"* NOT "${phrase}")` : `"${phrase}"`;
  return languages ? `${words} AND (${languages.map((code) => `"${LANGUAGE_SIGN}${code}"`).join(" OR ")})` : words;
}

/** Documents and the words in them. Words are indexed as they are written; forms.ts stems at the time of a search. */
export class TextIndex {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #statistics: Statistics | undefined;

  constructor(database: DatabaseSync) {
    this.#database = database;
  }

  /** A prepared statement, for the tables that a back end keeps in the same file too. */
  sql(text: string): StatementSync {
    return this.#statements.getOrInsertComputed(text, () => this.#database.prepare(text));
  }

  /** Returns the document's id. */
  add(document: Document): number {
    const { field } = document;
    const [text, keywords] = [document.text, document.keywords ?? ""]
      .map((part) => part.replaceAll("\0", " ").toWellFormed()) as [string, string];
    const folded = fold(withoutPlaces(text));
    const languages = languagesOf(folded).map((code) => LANGUAGE_SIGN + code).join(" ");
    const id = this.sql("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)").run(
      field,
      languages,
      keywords,
      folded.length,
      text,
    )
      .lastInsertRowid as number;
    this.sql(`INSERT INTO ${field} (rowid, text, keywords, languages) VALUES (?, ?, ?, ?)`)
      .run(id, folded, fold(keywords), languages);
    return id;
  }

  remove(ids: readonly number[]): void {
    const rewrite = ids.length > MANY_DOCUMENTS;
    const configure = (secure: number): void => {
      for (const field of FIELDS) {
        this.sql(`INSERT INTO ${field} (${field}, rank) VALUES ('secure-delete', ${secure})`).run();
      }
    };
    if (rewrite) configure(0);
    for (const id of ids.toSorted((a, b) => a - b)) {
      const row = this.sql("DELETE FROM documents WHERE id = ? RETURNING *").get(id);
      if (!row) continue;
      const { field, text, keywords, languages } = row as Required<Document> & { languages: string };
      this.sql(`INSERT INTO ${field} (${field}, rowid, text, keywords, languages) VALUES ('delete', ?, ?, ?, ?)`)
        .run(id, fold(withoutPlaces(text)), fold(keywords), languages);
    }
    if (!rewrite) return;
    for (const field of FIELDS) this.sql(`INSERT INTO ${field} (${field}) VALUES ('optimize')`).run();
    configure(1);
  }

  textOf(id: number): string {
    return String(this.sql("SELECT text FROM documents WHERE id = ?").get(id)?.text ?? "");
  }

  /** The indexed words that begin with `start`. */
  wordsFrom(field: Field, start: string): string[] {
    const sql = `SELECT json_group_array(term) FROM ${field}_words WHERE term BETWEEN ? AND ?`;
    return this.#list(sql, start, `${start}\u{10ffff}`);
  }

  /** How many documents have the word. */
  countOf(field: Field, word: string): number {
    return Number(this.sql(`SELECT doc FROM ${field}_words WHERE term = ?`).get(word)?.doc ?? 0);
  }

  languages(): string[] {
    return this.#currentStatistics().languages;
  }

  /** Calls `visit` for each document that matches, with how often it does for its length: BM25's tf / K. */
  find(field: Field, lookup: Lookup, among: string | null, visit: Visit): void {
    if (lookup.unscored) return this.#idsOf(field, lookup).forEach((id) => visit(id, 1 / K1));
    // Scoring with the languages in the query would also count all the documents of each.
    const { languages, ...words } = lookup;
    const inLanguage = languages && new Set(this.#idsOf(field, lookup));
    const visitSome: Visit = inLanguage ? (id, frequency) => inLanguage.has(id) && visit(id, frequency) : visit;
    if (field === "texts" && this.#isQuickToCount(words)) this.#count(words.phrase, visitSome);
    else this.#score(field, words, among, visitSome);
  }

  /** For a statement that gives one JSON array, which costs a fraction of a row for each item. */
  #list<T>(sql: string, ...values: (string | null)[]): T[] {
    return JSON.parse(String(Object.values(this.sql(sql).get(...values)!)[0]));
  }

  #idsOf(field: Field, lookup: Lookup): number[] {
    return this.#list(`SELECT json_group_array(rowid) FROM ${field} WHERE ${field} MATCH ?`, expressionOf(lookup));
  }

  #currentStatistics(): Statistics {
    const lastId = Number(this.sql("SELECT max(id) AS id FROM documents").get()!.id);
    if (this.#statistics?.lastId === lastId) return this.#statistics;
    const texts = this.sql(`
      SELECT json_group_array(id) AS ids, json_group_array(length) AS lengths, avg(length) AS average
      FROM documents WHERE field = 'texts'`).get()!;
    const [ids, lengths]: number[][] = [texts.ids, texts.lengths].map((list) => JSON.parse(String(list)));
    const damping = new Float32Array(lastId + 1);
    ids!.forEach((id, at) => damping[id] = K1 * (1 - B + B * lengths![at]! / Number(texts.average)));
    const languages = FIELDS.flatMap((field) => this.wordsFrom(field, LANGUAGE_SIGN)).map((token) => token.slice(1));
    return this.#statistics = { lastId, languages, damping };
  }

  #isQuickToCount({ phrase, longer }: Lookup): boolean {
    if (longer || phrase.includes(" ")) return false;
    const { perText = 0 } = this.sql("SELECT cnt / doc AS perText FROM texts_words WHERE term = ?").get(phrase) ?? {};
    return Number(perText) < OCCURRENCES_PER_SCORE;
  }

  /** Counts a single word's occurrences, which are listed text by text. */
  #count(word: string, visit: Visit): void {
    const ids = this.#list<number>("SELECT json_group_array(doc) FROM occurrences WHERE term = ?", word);
    const { damping } = this.#currentStatistics();
    for (let first = 0, next = 1; first < ids.length; first = next++) {
      const id = ids[first]!;
      while (next < ids.length && ids[next] === id) next++;
      visit(id, (next - first) / (damping[id] || K1));
    }
  }

  /** FTS5 only gives the finished score, idf × 2.2 × tf / (tf + K). Under a huge weight that is idf × 2.2, and so the rest follows. */
  #score(field: Field, lookup: Lookup, among: string | null, visit: Visit): void {
    // The plus keeps SQLite from running the whole query once for each id.
    const sql = `
      SELECT json_group_array(packed) FROM (
        SELECT rowid * ${SCALE} + CAST(${SCALE - 1} * bm25(${field}, ${WEIGHTS[field]}, 0) /
          (SELECT bm25(${field}, 1e12, 1e12, 0) FROM ${field} WHERE ${field} MATCH ?1 LIMIT 1) AS INTEGER) AS packed
        FROM ${field} WHERE ${field} MATCH ?1 AND (?2 IS NULL OR +rowid IN (SELECT value FROM json_each(?2))) LIMIT -1
      )`;
    for (const number of this.#list<number>(sql, expressionOf(lookup), among)) {
      const saturation = (number % SCALE + 0.5) / SCALE;
      visit(Math.floor(number / SCALE), saturation / (1 - saturation));
    }
  }
}
