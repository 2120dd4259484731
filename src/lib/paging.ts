import { UserError } from "./errors.ts";
import { RESULT_TOKENS } from "./limits.ts";

const enum Kind {
  Lower,
  Upper,
  Digit,
  Space,
  Other,
}

function kindOf(code: number): Kind {
  if (code >= 97 && code <= 122) return Kind.Lower;
  if (code >= 65 && code <= 90) return Kind.Upper;
  if (code >= 48 && code <= 57) return Kind.Digit;
  return code === 32 ? Kind.Space : Kind.Other;
}

/**
 * Walks `text` from `start` until about `budget` tokens are spent. A count of characters would be off fivefold between
 * English prose and Chinese or base64, so each character costs what its kind, and a change of kind, costs a tokeniser.
 */
function spend(text: string, start: number, budget: number): { end: number; tokens: number } {
  let tokens = 0;
  let previous = Kind.Space;
  let run = 0;
  let end = start;
  for (; end < text.length && tokens < budget; end++) {
    const code = text.charCodeAt(end);
    const kind = kindOf(code);
    run = kind === previous ? run + 1 : 0;
    if (code >= 0x800) tokens += 1;
    else if (code >= 0x80) tokens += 0.45;
    else if (code < 32 || code === 34 || code === 92) tokens += 0.9; // These double in JSON.
    else if (kind === Kind.Other) tokens += 0.6;
    else if (kind === Kind.Space) tokens += run > 0 ? 0.1 : 0.25;
    else if (kind === Kind.Digit) tokens += run > 0 ? 0.35 : 1.1;
    else if (kind === Kind.Upper) tokens += previous === Kind.Lower || previous === Kind.Digit ? 1.2 : 0.5;
    else tokens += previous === Kind.Digit ? 1 : run > 11 ? 0.55 : 0.21;
    previous = kind;
  }
  return { end, tokens };
}

export function estimateTokens(text: string): number {
  return Math.ceil(spend(text, 0, Infinity).tokens);
}

/** Whether one result can show all of `text`. */
export function fitsOneResult(text: string, budget: number = RESULT_TOKENS): boolean {
  return spend(text, 0, budget).end === text.length;
}

export interface TextPage {
  text: string;
  /** Where the next piece starts; absent on the last one. */
  nextOffset?: number;
}

/** The piece of `text` from `offset` that fits the budget, ending with a whole line or word where one is near. */
export function pageOfText(text: string, offset: number = 0, budget: number = RESULT_TOKENS): TextPage {
  if (offset > 0 && offset >= text.length) {
    throw new UserError(`offset ${offset} is past the end: the text has ${text.length} characters.`);
  }
  let { end } = spend(text, offset, budget);
  if (end === text.length) return { text: text.slice(offset) };
  const tailStart = end - Math.floor((end - offset) / 5);
  const tail = text.slice(tailStart, end);
  const boundary = ["\n", ">", " "].map((char) => tail.lastIndexOf(char)).find((at) => at >= 0);
  if (boundary !== undefined) end = tailStart + boundary + 1;
  else if (/[\ud800-\udbff]/.test(text[end - 1]!)) end++;
  return end === text.length ? { text: text.slice(offset) } : { text: text.slice(offset, end), nextOffset: end };
}

export interface ListPage<T> {
  results: T[];
  total: number;
  /** Where the next page starts; absent on the last one. */
  nextOffset?: number;
}

/** The items from `offset` that fit the budget, at least one and at most `limit`. */
export function pageOfList<T>(
  items: readonly T[],
  { offset = 0, limit = Infinity, budget = RESULT_TOKENS }: { offset?: number; limit?: number; budget?: number } = {},
): ListPage<T> {
  const results: T[] = [];
  for (let at = offset; at < items.length && results.length < limit; at++) {
    const item = items[at]!;
    budget -= estimateTokens(typeof item === "string" ? item : JSON.stringify(item)) + 1;
    if (budget < 0 && results.length > 0) break;
    results.push(item);
  }
  const end = offset + results.length;
  return { results, total: items.length, ...(end < items.length && { nextOffset: end }) };
}

const MARK = "partial:";

/**
 * What a read that was cut off gives in place of the hash. It is enough to notice a change, but the plain hash cannot be
 * had by taking the mark off, so a model that has not seen the whole text cannot replace it.
 */
export function partialHash(hash: string): string {
  return MARK + hash.slice(0, -6);
}

export function isPartialHash(hash: string): boolean {
  return hash.startsWith(MARK);
}

/** Whether `given`, plain or partial, was made from `hash`. */
export function hashMatches(given: string, hash: string): boolean {
  return given === hash || given === partialHash(hash);
}
