// GET /notes: scope, words, conditions, order and limit. Which notes match follows Trilium; the ranking only resembles it.
import { EtapiError, type Note } from "./model.ts";
import { parseConditions } from "./search_conditions.ts";
import { wordMatcher } from "./search_text.ts";
import { tokenize } from "./search_tokens.ts";
import { fold, pathReader, sortNotes } from "./search_values.ts";
import type { Store } from "./store.ts";

/** With fewer good hits than this, Trilium searches again and appends near-misses. */
const ENOUGH_HITS = 5;

export function search(store: Store, params: URLSearchParams): Note[] {
  const query = params.get("search") ?? "";
  if (!query.trim()) {
    throw new EtapiError(400, "SEARCH_QUERY_PARAM_MANDATORY", "'search' query parameter is mandatory.");
  }
  const skipContent = flag(params, "fastSearch");
  const includeArchived = flag(params, "includeArchivedNotes");
  flag(params, "debug");
  const direction = choice(params, "orderDirection", ["asc", "desc"], "order direction");
  // Older versions check the direction and then lose it.
  const descending = !store.since("0.107.0") || direction !== "asc";
  const limit = parseInt(params.get("limit") ?? "0");
  if (Number.isNaN(limit)) throw badParameter(`Cannot parse integer 'limit' value '${params.get("limit")}'.`);
  const orderBy = params.get("orderBy")?.toLowerCase();

  const { words, wholeWords, conditions } = tokenize(query);
  const { filter, order } = parseConditions(store, conditions);
  const candidates = scope(store, params).filter((note) =>
    includeArchived || !store.attribute(note, "label", "archived")
  );
  const ranking = new Ranking(store, words);
  const cut = (notes: Note[], count: number) => count > 0 ? notes.slice(0, count) : notes;

  function pass(fuzzy: boolean): Note[] {
    const matches = words.length > 0 ? wordMatcher(store, words, { fuzzy, skipContent, wholeWords }) : () => true;
    let found = filter(candidates.filter(matches));
    if (order) found = cut(sortNotes(store, found, order.keys), order.limit);
    if (orderBy && orderBy !== "relevancy") {
      // A #label is no key here.
      found = sortNotes(
        store,
        found,
        orderBy.startsWith("#") ? [] : [{ read: pathReader([orderBy]), descending }],
      );
    }
    if (orderBy !== "relevancy") found = cut(found, limit);
    const ranked = ranking.sort(found);
    return order || (orderBy ? orderBy !== "relevancy" : limit) ? found : ranked;
  }

  const hasFuzzy = store.since("0.98.0");
  if (orderBy || query.trim().startsWith("#")) return pass(hasFuzzy);
  const exact = pass(false);
  if (!hasFuzzy || exact.filter((note) => ranking.score(note) >= 10).length >= ENOUGH_HITS) return exact;
  return [...new Set([...ranking.sort(exact), ...ranking.sort(pass(true))])];
}

function badParameter(message: string): EtapiError {
  return new EtapiError(400, "SEARCH_PARAM_VALIDATION_ERROR", message);
}

function choice(params: URLSearchParams, name: string, [first, second]: string[], described: string): string | null {
  const value = params.get(name);
  if (value === null || value === first || value === second) return value;
  throw badParameter(`Cannot parse ${described} value '${value}, allowed values are '${first}' and '${second}'.`);
}

function flag(params: URLSearchParams, name: string): boolean {
  return choice(params, name, ["true", "false"], `boolean '${name}'`) === "true";
}

function scope(store: Store, params: URLSearchParams): Note[] {
  const ancestorId = params.get("ancestorNoteId") || "root";
  if (ancestorId === "root") {
    // `_hidden` itself counts as visible. A loop that is cut off from the root overflows the stack, as in Trilium.
    const isVisible = (note: Note): boolean =>
      note.noteId === "root" ||
      store.parentsOf(note).some((parent) => parent.noteId !== "_hidden" && isVisible(parent));
    return [...store.notes.values()].filter(isVisible);
  }
  const ancestor = store.notes.get(ancestorId);
  if (!ancestor) return [];
  const subtree = [...store.subtree(ancestor)];
  const [, relation, wanted] = /^(eq|gt|lt)(\d+)/.exec(params.get("ancestorDepth") ?? "") ?? [];
  if (!relation) return subtree;
  const depths = new Map([[ancestor, 0]]);
  for (const [note, depth] of depths) {
    for (const child of store.childrenOf(note)) if (!depths.has(child)) depths.set(child, depth + 1);
  }
  const sign = ["lt", "eq", "gt"].indexOf(relation) - 1;
  return subtree.filter((note) => Math.sign((depths.get(note) ?? 0) - Number(wanted)) === sign);
}

class Ranking {
  #paths = new Map<Note, string[]>();
  #words: string[];

  constructor(readonly store: Store, words: string[]) {
    this.#words = words.map(fold);
  }

  /** Titles from the root down. It follows every parent, so a note in or below a loop fails the search, as in Trilium. */
  #path(note: Note): string[] {
    let path = this.#paths.get(note);
    if (!path) {
      const above = this.store.parentsOf(note).map((parent) => this.#path(parent)).sort((a, b) => a.length - b.length);
      const prefix = note.parents[0]?.prefix;
      path = [...above[0] ?? [], prefix ? `${prefix} - ${note.title}` : note.title];
      this.#paths.set(note, path);
    }
    return path;
  }

  score(note: Note): number {
    const phrase = this.#words.join(" ");
    if (!phrase) return 500;
    const title = fold(this.store.titleOf(note));
    const whole = title === phrase
      ? 2000
      : title.startsWith(phrase)
      ? 500
      : ` ${title} `.includes(` ${phrase} `)
      ? 300
      : 0;
    const path = fold(this.#path(note).join(" "));
    const weight = (word: string) => word.length * (title.includes(word) ? 8 : path.includes(word) ? 1 : 0);
    return this.#words.reduce((sum, word) => sum + weight(word), whole);
  }

  sort(notes: Note[]): Note[] {
    return notes
      .map((note) => ({
        note,
        score: this.score(note),
        depth: this.#path(note).length,
        path: this.#path(note).join(" › "),
      }))
      .sort((a, b) => b.score - a.score || a.depth - b.depth || (a.path < b.path ? -1 : 1))
      .map(({ note }) => note);
  }
}
