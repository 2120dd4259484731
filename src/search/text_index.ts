import type { DatabaseSync, StatementSync } from "node:sqlite";
import { UserError } from "../lib/errors.ts";
import { formatBytes, MB } from "../lib/limits.ts";
import { fold } from "./fold.ts";
import { inSequence, type Term } from "./query.ts";

/** The memory limit for the texts and their index together. */
const INDEX_BYTES = 128 * MB;

export class IndexFullError extends UserError {
  constructor(limit: number) {
    super(`The search index would outgrow its memory limit of ${formatBytes(limit)}.`);
  }
}

export interface Document {
  title: string;
  /** Searched but never quoted, such as labels. */
  keywords?: string;
  text: string;
}

export interface Match {
  key: string;
  /** The query words that this document lacks. Set only when no document has all of them. */
  missing?: string[];
}

export interface SearchOptions {
  /** Only these documents can match. Unlike `accept`, it saves ranking the others. */
  among?: Iterable<string>;
  /** Filters the matches. A rejected document also has no effect on whether partial matches are returned. */
  accept?(key: string): boolean;
  /** Looks at titles and keywords only. */
  skipText?: boolean;
}

const SCHEMA = `
  PRAGMA temp_store = MEMORY;
  PRAGMA journal_mode = OFF;
  PRAGMA page_size = 16384;
  CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT);
  CREATE VIRTUAL TABLE words USING fts5(title, keywords, text, content = '', contentless_delete = 1, tokenize = 'ascii');`;

// The plus keeps SQLite from running the whole query once for each id.
const WHERE = "words MATCH ?1 AND (?2 IS NULL OR +rowid IN (SELECT value FROM json_each(?2)))";

const STATEMENTS = {
  addText: "INSERT INTO texts VALUES (?, ?)",
  addWords: "INSERT INTO words (rowid, title, keywords, text) VALUES (?, ?, ?, ?)",
  dropText: "DELETE FROM texts WHERE id = ?",
  dropWords: "DELETE FROM words WHERE rowid = ?",
  text: "SELECT text FROM texts WHERE id = ?",
  bytes: "SELECT (page_count - freelist_count) * page_size AS bytes " +
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
  // One string for all the ids costs a fraction of one row object for each.
  matching: `SELECT json_group_array(rowid) AS ids FROM words WHERE ${WHERE}`,
  ranked: "SELECT json_group_array(id) AS ids FROM " +
    `(SELECT rowid AS id FROM words WHERE ${WHERE} ORDER BY bm25(words, 12, 4, 1), rowid)`,
};

/** Tokens hold no quote, so nothing that a user typed is ever read as FTS syntax. */
const phraseOf = ({ tokens, prefix }: Term): string => `"${tokens.join(" ")}"${prefix ? "*" : ""}`;

/** A whole word matches both sides of the OR, so it ranks above a prefix match. */
const expressionOf = (term: Term): string =>
  term.prefix ? `(${phraseOf({ ...term, prefix: false })} OR ${phraseOf(term)})` : phraseOf(term);

/** A ranked full-text index, and the texts themselves, in memory only. */
export class TextIndex {
  readonly #database: DatabaseSync;
  readonly #sql: Record<keyof typeof STATEMENTS, StatementSync>;
  readonly #limit: number;
  readonly #ids = new Map<string, number>();
  readonly #keys = new Map<number, string>();
  #lastId = 0;

  static async open(limit: number = INDEX_BYTES): Promise<TextIndex> {
    const { DatabaseSync } = await import("node:sqlite");
    return new TextIndex(new DatabaseSync(":memory:"), limit);
  }

  private constructor(database: DatabaseSync, limit: number) {
    // One transaction that never ends: FTS5 writes a new segment at every commit, and nobody else reads this database.
    database.exec(`${SCHEMA} BEGIN;`);
    this.#database = database;
    this.#limit = limit;
    this.#sql = Object.fromEntries(
      Object.entries(STATEMENTS).map(([name, sql]) => [name, database.prepare(sql)]),
    ) as Record<keyof typeof STATEMENTS, StatementSync>;
  }

  /** Adds or replaces a document. Past the memory limit it throws `IndexFullError`, and the key is then absent. */
  put(key: string, { title, keywords = "", text }: Document): void {
    this.remove(key);
    if (Number(this.#sql.bytes.get()!.bytes) + text.length > this.#limit) throw new IndexFullError(this.#limit);
    const id = ++this.#lastId;
    this.#sql.addText.run(id, text.replaceAll("\0", " "));
    this.#sql.addWords.run(id, fold(title), fold(keywords), fold(text));
    this.#ids.set(key, id);
    this.#keys.set(id, key);
  }

  remove(key: string): void {
    const id = this.#ids.get(key);
    if (id === undefined) return;
    this.#sql.dropText.run(id);
    this.#sql.dropWords.run(id);
    this.#ids.delete(key);
    this.#keys.delete(id);
  }

  textOf(key: string): string | undefined {
    const id = this.#ids.get(key);
    return id === undefined ? undefined : String(this.#sql.text.get(id)!.text);
  }

  /** Every document that has all the terms, best first; if there is none, those that come closest. */
  search(terms: readonly Term[], { among, accept = () => true, skipText = false }: SearchOptions = {}): Match[] {
    if (terms.length === 0) return [];
    const only = among ? JSON.stringify([...among].flatMap((key) => this.#ids.get(key) ?? [])) : null;
    const find = (statement: StatementSync, expression: string): string[] => {
      const { ids } = statement.get(skipText ? `{title keywords}: (${expression})` : expression, only)!;
      return (JSON.parse(String(ids)) as number[]).map((id) => this.#keys.get(id)!).filter((key) => accept(key));
    };
    const distinct = [...new Map(terms.map((term) => [phraseOf(term), term])).values()];
    const each = distinct.map(expressionOf);
    const bonus = terms.length > 1 ? ` OR ${phraseOf(inSequence(terms))}` : "";
    const complete = find(this.#sql.ranked, `(${each.join(" AND ")})${bonus}`);
    if (complete.length > 0 || distinct.length === 1) return complete.map((key) => ({ key }));
    const termMatches = distinct.map((term) => ({ term, keys: new Set(find(this.#sql.matching, phraseOf(term))) }));
    return rankPartialMatches(find(this.#sql.ranked, distinct.map(phraseOf).join(" OR ")), termMatches);
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }
}

/** Ranks partial matches, with more weight for rare words. Drops those that score far below the best. */
function rankPartialMatches(ranked: string[], termMatches: { term: Term; keys: Set<string> }[]): Match[] {
  const weighted = termMatches.map((each) => ({ ...each, weight: Math.log(1 + ranked.length / each.keys.size) }));
  const scored = ranked
    .map((key) => ({ key, score: weighted.reduce((sum, { keys, weight }) => keys.has(key) ? sum + weight : sum, 0) }))
    .sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score >= scored[0]!.score * 0.7).map(({ key }) => ({
    key,
    missing: termMatches.filter(({ keys }) => !keys.has(key)).map(({ term }) => term.text),
  }));
}
