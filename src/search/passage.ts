import { type Block, blocksOf, type TextFormat } from "./blocks.ts";
import { fold } from "./fold.ts";
import { inSequence, patternOf, type Term } from "./query.ts";

/** The excerpt that is shown with a search hit. */
export interface Passage {
  /** A whole sentence on one line; of a very long one, the part that matches, with `…` where it was cut. */
  text: string;
  heading?: string;
  /** The page, slide or sheet of a file. */
  place?: string;
  /** How well it matches; 0 if not at all. */
  score: number;
  /** Where the passage's first match is, counted from 1. */
  line: number;
}

interface Span {
  start: number;
  end: number;
}

const PASSAGE_CHARS = 320;
const HEADING_CHARS = 100;

const SENTENCE_END =
  /(?<!\b(?:Mrs?|Ms|Dr|Prof|St|No|Fig|vs|cf|\p{L}\.\p{L}|\p{Lu})|^\s{0,8}\d{1,3})[.!?…]["'”’)\]*_]{0,3}(?=\s+[^\s\p{Ll}])|[。！？][」』）]?/gu;

/** The sentence that best matches the terms, or the first if none does. Returns undefined for an empty text. */
export function bestPassage(text: string, terms: readonly Term[], format: TextFormat = "lines"): Passage | undefined {
  const score = scorer(terms);
  const lines = text.split("\n");
  const folded = fold(text).split("\n");
  let best: { block: Block; source: string; span: Span; score: number } | undefined;
  for (const block of blocksOf(lines, format)) {
    // The heading is shown with every passage, so on a tie a sentence is more useful.
    const penalty = block.isHeading ? 0.01 : 0;
    const blockScore = score(folded.slice(block.from, block.to).join("\n"));
    if (best && blockScore - penalty <= best.score) continue;
    const source = block.isHeading ? block.heading! : lines.slice(block.from, block.to).join("\n");
    const found = bestSpan(source, sentencesOf(source, terms), score);
    if (!best || found.score - penalty > best.score) {
      best = { block, source, span: found.span, score: found.score - penalty };
    }
  }
  if (!best) return undefined;

  const { block, source, span: sentence } = best;
  const { start, end } = bestSpan(source, windowsOf(source, sentence), score).span;
  const shown = source.slice(start, end);
  const matchLine = Math.max(0, shown.split("\n").findIndex((line) => score(fold(line)) > 0));
  const skippedLines = source.slice(0, start).split("\n").length - 1;
  return {
    text: `${start > sentence.start ? "…" : ""}${tidy(shown)}${end < sentence.end ? "…" : ""}`,
    heading: block.heading ? shorten(tidy(block.heading)) : undefined,
    place: block.place,
    score: Math.max(0, best.score),
    line: block.from + skippedLines + matchLine + 1,
  };
}

const tidy = (text: string): string => text.replace(/\s+/g, " ").trim().toWellFormed();

const shorten = (text: string): string =>
  text.length > HEADING_CHARS ? `${text.slice(0, HEADING_CHARS).toWellFormed()}…` : text;

/** Scores folded text. Each term found adds points, more if it is rare or long; whole words and the typed order add a bonus. */
function scorer(terms: readonly Term[]): (folded: string) => number {
  const tests = terms.map((term) => ({
    begins: patternOf(term),
    whole: patternOf({ ...term, prefix: false, forms: [] }),
    letters: term.tokens.join(" "),
    weight: term.rarity ?? 1 + Math.min(term.tokens.join("").length, 12) / 4,
  }));
  const sequence = terms.length > 1 ? patternOf(inSequence(terms)) : undefined;
  return (folded) => {
    let score = 0;
    for (const { begins, whole, letters, weight } of tests) {
      if (begins.test(folded)) score += 0.1 + weight * (whole.test(folded) ? 1.05 : 1);
      // Trilium's own search also finds the middle of a word.
      else if (letters.length > 2 && folded.includes(letters)) score += weight / 2;
    }
    return score > 0 && sequence?.test(folded) ? score + 1 : score;
  };
}

function bestSpan(source: string, spans: Span[], score: (folded: string) => number): { span: Span; score: number } {
  return spans.map((span) => ({ span, score: score(fold(source.slice(span.start, span.end))) }))
    .reduce((best, next) => next.score > best.score ? next : best);
}

/** The sentences of a block, plus the whole block if a phrase spans two of them. */
function sentencesOf(source: string, terms: readonly Term[]): Span[] {
  const whole = { start: source.length - source.trimStart().length, end: source.trimEnd().length };
  const ends = [...source.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const sentences = [...ends.filter((end) => end < whole.end), whole.end]
    .map((end, at) => ({ start: ends[at - 1] ?? whole.start, end }));
  const hasSplitPhrase = terms.filter((term) => term.tokens.length > 1).map(patternOf).some((pattern) =>
    pattern.test(fold(source)) && !sentences.some(({ start, end }) => pattern.test(fold(source.slice(start, end))))
  );
  return hasSplitPhrase ? [...sentences, whole] : sentences;
}

/** Overlapping pieces of a sentence that is too long to show, each cut between words where there are any. */
function windowsOf(source: string, sentence: Span): Span[] {
  if (sentence.end - sentence.start <= PASSAGE_CHARS) return [sentence];
  const nextBreak = (at: number): number => {
    if (at <= sentence.start || at >= sentence.end) return Math.min(at, sentence.end);
    const space = source.slice(at, at + 30).search(/\s/);
    return Math.min(sentence.end, space >= 0 ? at + space : /[\udc00-\udfff]/.test(source[at]!) ? at + 1 : at);
  };
  const windows: Span[] = [];
  for (let at = sentence.start; windows.at(-1)?.end !== sentence.end; at += 80) {
    windows.push({ start: nextBreak(at), end: nextBreak(at + PASSAGE_CHARS - 80) });
  }
  return windows;
}
