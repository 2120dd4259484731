// BM25 over notes, each of which owns several documents: its names, its text and its files.
import { formsOf } from "./forms.ts";
import { languagesOf } from "./languages.ts";
import { FEW_WORDS, inSequence, splitIntoWords, type Term } from "./query.ts";
import type { Field, Lookup, TextIndex } from "./text_index.ts";

/** The notes that are searched. Any other has no effect on which notes match. */
export interface Collection<Key> {
  size: number;
  /** Visits the notes that own a document. */
  forOwners(documentId: number, visit: (key: Key) => void): void;
  /** All their documents, where those are few. It saves scoring the others. */
  documentIds?: number[];
}

export interface RankOptions {
  namesOnly?: boolean;
  /** Matches the words only as typed, or as beginnings: no other form, and unspaced text is one phrase. */
  literal?: boolean;
}

export interface Scored<Key> {
  key: Key;
  score: number;
  hasAllWords: boolean;
}

export interface Ranking<Key> {
  /** Every note that has any of the words, in no order. */
  scored: Scored<Key>[];
  /** The words as they were searched, for finding passages. */
  terms: Term[];
  /** The words that a note lacks. */
  missingFrom(key: Key): string[];
}

/** What an occurrence counts, beside one of the word as typed. */
const OTHER_FORM = 0.8;
const LONGER_WORD = 0.2;
/** Added, as a share of the score, for all the words in the order typed. */
const IN_SEQUENCE = 0.3;
/** In a question, words shorter than this are mostly `in` and `the`, whose longer words are unrelated. */
const SHORT_WORD = 5;
/** Notes that lack a word are shown when fewer than this many have them all. */
const ENOUGH_HITS = 10;
const MAX_PARTIAL_HITS = 100;

export async function rank<Key>(
  index: TextIndex,
  typed: readonly Term[],
  collection: Collection<Key>,
  { namesOnly, literal }: RankOptions = {},
): Promise<Ranking<Key>> {
  const words = literal ? typed : splitIntoWords(typed);
  const distinct = [...new Map(words.map((term) => [`${term.tokens} ${term.prefix}`, term])).values()];
  const fields: Field[] = namesOnly ? ["names"] : ["names", "texts"];
  const among = collection.documentIds ? JSON.stringify(collection.documentIds) : null;
  const languages = new Set([...index.languages(), ...languagesOf(inSequence(words).tokens.join(" "))]);

  const count = (frequencies: Map<Key, number>, field: Field, lookup: Lookup, weight: number): void =>
    index.find(field, lookup, among, (id, frequency) => {
      collection.forOwners(id, (key) => frequencies.set(key, (frequencies.get(key) ?? 0) + weight * frequency));
    });

  const totals = new Map<Key, Scored<Key> & { words: number }>();
  const searched: { term: Term; frequencies: Map<Key, number> }[] = [];
  for (const term of distinct) {
    const phrase = term.tokens.join(" ");
    const frequencies = new Map<Key, number>();
    const forms = new Set<string>();
    for (const field of fields) {
      count(frequencies, field, { phrase }, 1);
      if (literal || term.quoted || term.tokens.length > 1) continue;
      for (const form of await formsOf(index, field, phrase, languages)) {
        count(frequencies, field, form, OTHER_FORM);
        forms.add(form.phrase);
      }
    }
    const withWholeWord = frequencies.size;
    const prefix = term.prefix && (literal || distinct.length <= FEW_WORDS || phrase.length >= SHORT_WORD);
    if (prefix) { for (const field of fields) count(frequencies, field, { phrase, longer: true }, LONGER_WORD); }

    const notes = withWholeWord || frequencies.size;
    const rarity = Math.log(1 + (Math.max(0, collection.size - notes) + 0.5) / (notes + 0.5));
    frequencies.forEach((frequency, key) => {
      let total = totals.get(key);
      if (!total) totals.set(key, total = { key, score: 0, words: 0, hasAllWords: false });
      total.score += rarity * frequency / (1 + frequency);
      total.hasAllWords = ++total.words === distinct.length;
    });
    searched.push({ term: { ...term, prefix, forms: [...forms], rarity }, frequencies });
  }

  const scored = [...totals.values()];
  if (words.length > 1 && scored.some(({ hasAllWords }) => hasAllWords)) {
    const inOrder = new Map<Key, number>();
    for (const field of fields) count(inOrder, field, { phrase: inSequence(words).tokens.join(" ") }, 1);
    for (const key of inOrder.keys()) if (totals.has(key)) totals.get(key)!.score *= 1 + IN_SEQUENCE;
  }
  return {
    scored,
    terms: searched.map(({ term }) => term),
    missingFrom: (key) => searched.filter(({ frequencies }) => !frequencies.has(key)).map(({ term }) => term.text),
  };
}

/** The hits to show, best first. For a few words, the notes that have them all come before the others. */
export function bestOf<Key>(scored: Scored<Key>[], wordCount: number): Scored<Key>[] {
  const best = (hasAllWords: boolean): Scored<Key>[] =>
    scored.filter((each) => each.hasAllWords === hasAllWords).sort((a, b) => b.score - a.score);
  const complete = best(true);
  if (wordCount <= FEW_WORDS && complete.length >= ENOUGH_HITS) return complete;
  const hits = complete.concat(best(false).slice(0, MAX_PARTIAL_HITS));
  return wordCount <= FEW_WORDS ? hits : hits.sort((a, b) => b.score - a.score);
}
