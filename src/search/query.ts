import { UserError } from "../lib/errors.ts";
import { TOKEN_CHARS, tokensOf, UNSPACED } from "./fold.ts";

/** A word, or a phrase whose tokens must follow one another. */
export interface Term {
  /** As it was typed. */
  text: string;
  tokens: string[];
  /** The last token may be the beginning of a longer word. */
  prefix: boolean;
  /** It was in quotes, so no other form of it matches. */
  quoted?: boolean;
  /** Set by a search: the word's other forms that the index holds. */
  forms?: string[];
  /** Set by a search: BM25's inverse document frequency. */
  rarity?: number;
}

const MAX_TERMS = 200;
/** A query with more words than this is a question or a list, where no note is expected to have them all. */
export const FEW_WORDS = 5;
const MAX_QUERY_CHARS = 2_000;

// A single quote opens a phrase only at the edge of a word, so that "don't" stays a word.
const WORD_OR_PHRASE = /["“„]([^"“”]*)["”“]|(?<!\S)(?:'([^']+)'|`([^`]+)`)(?!\S)|[^\s"“”„、，]+/g;

/**
 * Splits a query into words and quoted phrases; with `phrase`, all of it is one phrase. Punctuation only separates, so
 * the result is empty when the query has no letter, digit or emoji.
 */
export function parseTerms(query: string, { phrase = false }: { phrase?: boolean } = {}): Term[] {
  if (query.length > MAX_QUERY_CHARS) {
    throw new UserError(`The query has ${query.length} characters; use at most ${MAX_QUERY_CHARS}.`);
  }
  if (phrase) return termsOf([{ text: query, quoted: true }]);
  return termsOf([...query.matchAll(WORD_OR_PHRASE)].map(([word, double, single, back]) => {
    const inQuotes = double ?? single ?? back;
    return { text: inQuotes ?? word, quoted: inQuotes !== undefined };
  }));
}

/** For a query that is already split. */
export function termsOf(parts: { text: string; quoted: boolean }[]): Term[] {
  const terms = parts.map(({ text, quoted }) => termOf(text, quoted)).filter((term) => term.tokens.length > 0);
  if (terms.length > MAX_TERMS) {
    throw new UserError(`The query has ${terms.length} words; use at most ${MAX_TERMS}, or quote them as a phrase.`);
  }
  return terms;
}

function termOf(text: string, quoted: boolean): Term {
  const tokens = tokensOf(text);
  const last = tokens.at(-1) ?? "";
  // A single letter is too common as a prefix, but a single Korean syllable can be a whole stem.
  return { text: text.trim(), tokens, quoted, prefix: !quoted && (last.length > 1 || /\p{sc=Hangul}/u.test(last)) };
}

let segmenter: Intl.Segmenter | undefined;

/** What grammar writes onto a word, and a note may have in another form or not at all. */
const AFFIXES = [
  // French and Italian: l'eau, dell'acqua.
  /^(?:[cdjlmnst]|(?:jus|lors|puis)?qu|un|d?all|[dn]ell|sull)['’](?=\p{L}{2})/iu,
  // English and Turkish: kettle's, Ankara'da, but not don't.
  /(?<=[\p{L}\p{N}]{3})['’](?!t\b)\p{Ll}+\P{L}*$/u,
  // Korean after a foreign word: iPhone이.
  /(?<=[a-z])(?:에서|으로|[은는이가을를의에와과도로만])$/i,
  // Japanese: サーバー is also written サーバ.
  /(?<=[\p{sc=Katakana}ー]{3})ー$/u,
];

function withoutAffixes(term: Term): Term {
  const bare = AFFIXES.reduce((text, affix) => text.replace(affix, ""), term.text);
  return term.quoted || bare === term.text ? term : { ...termOf(bare, false), text: term.text };
}

/**
 * The words to search for. It splits unspaced text and `tea,coffee`, and in a question at all punctuation:
 * `anti-inflammatory`.
 */
export function splitIntoWords(terms: readonly Term[]): Term[] {
  const words = terms.flatMap((term) => {
    if (term.quoted || term.tokens.length === 1) return [term];
    if (term.text.search(UNSPACED) >= 0) {
      segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
      return [...segmenter.segment(term.text)].map(({ segment }) => termOf(segment, false));
    }
    const parts = terms.length > FEW_WORDS ? term.tokens : term.text.split(/(?<=\p{L})[,;،](?=\p{L})/u);
    return parts.map((part) => termOf(part, false));
  });
  return words.map(withoutAffixes).filter((word) => word.tokens.length > 0).slice(0, MAX_TERMS);
}

/** All the terms as one phrase: text that has them in the order typed is the likeliest to be what was meant. */
export function inSequence(terms: readonly Term[]): Term {
  const tokens = terms.flatMap((term) => term.tokens);
  return { text: terms.map((term) => term.text).join(" "), tokens, prefix: terms.at(-1)?.prefix ?? false };
}

/** Finds the term in folded text. Tokens hold no character that is special in a regular expression. */
export function patternOf({ tokens, prefix, forms = [] }: Term): RegExp {
  const wordEnd = `(?![${TOKEN_CHARS}])`;
  const typed = tokens.join(`[^${TOKEN_CHARS}]+`) + (prefix ? "" : wordEnd);
  return new RegExp(`(?<![${TOKEN_CHARS}])(?:${[typed, ...forms.map((form) => form + wordEnd)].join("|")})`);
}
