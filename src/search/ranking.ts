// BM25 over notes, each of which owns several documents: its names, its text and its files.
import type { Collection } from "./collection.ts";
import { formsOf } from "./forms.ts";
import { languagesOf } from "./languages.ts";
import { FEW_WORDS, inSequence, splitIntoWords, type Term } from "./query.ts";
import { sortStart } from "./sort_start.ts";
import type { Field, Lookup, TextIndex } from "./text_index.ts";

export interface RankOptions {
  namesOnly?: boolean;
  /** Matches the words only as typed, or as beginnings: no other form, and unspaced text is one phrase. */
  literal?: boolean;
  /** All of the collection's documents, where those are a small part of the index. It saves scoring the others. */
  documentIds?: number[];
  /** Called for each word that a document has. */
  onMatch?(documentId: number): void;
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
/** Up to this many longer words are looked up one by one, which is quicker than as a prefix. */
const FEW_LONGER_WORDS = 12;
/** Notes that lack a word are shown when fewer than this many have them all. */
const ENOUGH_HITS = 10;
/** Scoring a word that fewer documents have takes no time worth saving. */
const COMMON = 5_000;
const MAX_PARTIAL_HITS = 100;

function notesIn(frequencies: Float32Array): number {
  let count = 0;
  for (let at = 0; at < frequencies.length; at++) if (frequencies[at]! > 0) count++;
  return count;
}

export async function rank<Key>(
  index: TextIndex,
  typed: readonly Term[],
  collection: Collection<Key>,
  { namesOnly, literal, documentIds, onMatch }: RankOptions = {},
): Promise<Ranking<Key>> {
  const words = literal ? typed : splitIntoWords(typed);
  const distinct = [...new Map(words.map((term) => [`${term.tokens} ${term.prefix}`, term])).values()];
  const fields: Field[] = namesOnly ? ["names"] : ["names", "texts"];
  const among = documentIds ? JSON.stringify(documentIds) : null;
  const sequence = inSequence(typed).tokens.join(" ");
  const languages = new Set([...index.languages(), ...languagesOf(sequence)]);

  const { notes } = collection;
  const count = (frequencies: Float32Array, field: Field, lookup: Lookup, weight: number): void =>
    index.find(field, lookup, among, (id, frequency) => {
      collection.addToOwners(id, weight * frequency, frequencies);
      onMatch?.(id);
    });

  const scores = new Float32Array(notes.length);
  const wordCounts = new Uint8Array(notes.length);
  const searched: { term: Term; frequencies: Float32Array }[] = [];
  for (const term of distinct) {
    const phrase = term.tokens.join(" ");
    const isWord = term.tokens.length === 1;
    const frequencies = new Float32Array(notes.length);
    const forms = new Set<string>();
    for (const field of fields) {
      // In a long question, how often a note has a word that most notes have changes next to nothing.
      const unscored = distinct.length > FEW_WORDS && isWord &&
        index.countOf(field, phrase) > Math.max(COMMON, notes.length / 2);
      count(frequencies, field, { phrase, unscored }, 1);
      if (literal || term.quoted || !isWord) continue;
      for (const form of await formsOf(index, field, phrase, languages)) {
        count(frequencies, field, form, OTHER_FORM);
        forms.add(form.phrase);
      }
    }
    const withWholeWord = notesIn(frequencies);
    const prefix = term.prefix && (literal || distinct.length <= FEW_WORDS || phrase.length >= SHORT_WORD);
    for (const field of prefix ? fields : []) {
      const longer = isWord ? index.wordsFrom(field, phrase).filter((word) => word !== phrase) : undefined;
      // A form that was counted only in some languages may still begin with the word in others.
      const lookups = longer && longer.length <= FEW_LONGER_WORDS
        ? longer.map((word) => ({ phrase: word, unscored: forms.has(word) }))
        : [{ phrase, longer: true }];
      for (const lookup of lookups) count(frequencies, field, lookup, LONGER_WORD);
    }

    const found = withWholeWord || notesIn(frequencies);
    const rarity = Math.log(1 + (notes.length - found + 0.5) / (found + 0.5));
    for (let at = 0; at < notes.length; at++) {
      const frequency = frequencies[at]!;
      if (frequency === 0) continue;
      scores[at]! += rarity * frequency / (1 + frequency);
      wordCounts[at]!++;
    }
    searched.push({ term: { ...term, prefix, forms: [...forms], rarity }, frequencies });
  }

  const inOrder = new Float32Array(notes.length);
  if ((words.length > 1 || sequence !== words[0]?.tokens.join(" ")) && wordCounts.includes(distinct.length)) {
    const lookup = { phrase: sequence, unscored: true };
    for (const field of fields) count(inOrder, field, lookup, 1);
  }
  const scored: Scored<Key>[] = [];
  wordCounts.forEach((wordCount, at) => {
    // Whole numbers sort much faster.
    const score = Math.round(1e7 * scores[at]! * (inOrder[at] ? 1 + IN_SEQUENCE : 1));
    if (wordCount > 0) scored.push({ key: notes[at]!, score, hasAllWords: wordCount === distinct.length });
  });
  return {
    scored,
    terms: searched.map(({ term }) => term),
    missingFrom(key): string[] {
      const at = notes.indexOf(key);
      return searched.filter(({ frequencies }) => frequencies[at] === 0).map(({ term }) => term.text);
    },
  };
}

/**
 * The hits to show, of which the first `count` are sorted, best first. For a few words, the notes that have them all come
 * before the others.
 */
export function bestOf<Key>(scored: Scored<Key>[], wordCount: number, count: number = Infinity): Scored<Key>[] {
  const byScore = (a: Scored<Key>, b: Scored<Key>): number => b.score - a.score;
  const complete = sortStart(scored.filter(({ hasAllWords }) => hasAllWords), count, byScore);
  if (wordCount <= FEW_WORDS && complete.length >= ENOUGH_HITS) return complete;
  const partial = sortStart(scored.filter(({ hasAllWords }) => !hasAllWords), MAX_PARTIAL_HITS, byScore);
  const hits = complete.concat(partial.slice(0, MAX_PARTIAL_HITS));
  return wordCount <= FEW_WORDS ? hits : sortStart(hits, count, byScore);
}
