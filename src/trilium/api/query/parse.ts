import { quote, UserError } from "../../../lib/errors.ts";
import { parseConditions } from "./conditions.ts";
import { Scanner } from "./scanner.ts";
import { ORDER_ONLY_PROPERTIES, type OrderKey, PROPERTIES, type Query } from "./types.ts";

const MAX_LENGTH = 2_000;
const CONDITION = /^(?:(?:not\s*)?\(\s*)*(?:#|~!?[\p{L}_]|note\.\p{L})/iu;
/** In `the #1 cause` and `fixed in #42?`, what follows the number shows that it is no label. */
const NUMBER_IN_TEXT = /^#\d+(?:[?!.,;](?:\s|$)|\s+(?!(?:and|or|not|order\s?by|limit)\b|note\.)\p{L})/iu;
const ORDER_BY = /^order\s?by\s+(?=note\.|#)/i;

/**
 * Reads Trilium's search syntax. Trilium answers a malformed query by dropping the bad part, which usually matches every
 * note, so whatever is not understood here is refused.
 */
export function parseQuery(text: string): Query {
  if (text.length > MAX_LENGTH) throw new UserError(`A search may have ${MAX_LENGTH} characters at most.`);
  const scanner = new Scanner(text);
  if (!scanner.rest) throw new UserError("The search is empty. Give words, a condition such as #label, or * for all.");
  const exact = scanner.take(/^=(?=[^=\s])/) !== undefined;
  const quoted: string[] = [];
  const alternatives = parseWords(scanner, quoted);
  const anyOf = alternatives.length > 1 ? alternatives : undefined;
  anyOf?.forEach(checkAlternative);

  scanner.take(/^#(?=[\s(]|$)/);
  const condition = scanner.rest && !scanner.sees(ORDER_BY) ? parseConditions(scanner) : undefined;
  const order = scanner.take(/^order\s?by\b/i) ? parseOrder(scanner) : [];
  const limit = scanner.take(/^limit\s+([1-9]\d*)/i)?.[1];
  if (scanner.sees(/^\)/)) scanner.fail("this ) closes nothing.");
  if (scanner.rest) scanner.fail("expected the end, after `orderBy note.PROPERTY asc|desc` and `limit N`.");
  return {
    words: anyOf ? [] : alternatives[0]!,
    anyOf,
    quoted,
    exact,
    condition,
    order,
    limit: limit === undefined ? undefined : Number(limit),
  };
}

/** The words in front of any condition, in the groups that `OR` separates. Adds those in quotes to `quoted`. */
function parseWords(scanner: Scanner, quoted: string[]): string[][] {
  const groups: string[][] = [[]];
  const seesCondition = (): boolean => scanner.sees(CONDITION) && !scanner.sees(NUMBER_IN_TEXT);
  while (scanner.rest && !seesCondition() && !scanner.sees(ORDER_BY)) {
    const group = groups.at(-1)!;
    if (group.length > 0 && scanner.take(/^AND\s+(?=\S)/)) continue;
    if (group.length > 0 && scanner.take(/^OR\s+(?=\S)/)) {
      if (seesCondition()) {
        scanner.fail("OR cannot join words and conditions. Write `note.text *=* word OR …`.");
      }
      groups.push([]);
      continue;
    }
    const phrase = scanner.takeQuoted();
    const word = phrase?.trim().replace(/\s+/g, " ") ??
      scanner.take(/^\S[^\s、，]*[、，]*/)![0].replace(/(?<=.)[,;?*、，]+$/, "");
    if (phrase !== undefined && !word) scanner.fail("the quotes are empty.");
    if (phrase !== undefined) quoted.push(word);
    if (word !== "*") group.push(word);
  }
  return groups;
}

function checkAlternative(words: string[]): void {
  if (words.length === 0) throw new UserError("The search is malformed: OR needs a word on each side.");
  if (words.some((word) => /^\([^)]*$|^[^(]*\)$/.test(word))) {
    throw new UserError("Parentheses cannot group plain words. Write `a b OR a c`, or conditions: note.text *=* a.");
  }
}

function parseOrder(scanner: Scanner): OrderKey[] {
  const order: OrderKey[] = [];
  do {
    const key = scanner.take(/^[^\s,]+/)?.[0] ?? scanner.fail("orderBy needs note.PROPERTY or #label.");
    order.push({ key: parseOrderKey(key), descending: scanner.take(/^(?:asc|(desc))\b/i)?.[1] !== undefined });
  } while (scanner.take(/^,/));
  return order;
}

/** `title`, `note.title`, `#year` or `note.labels.year`. */
export function parseOrderKey(text: string): string {
  const key = text.trim().toLowerCase().replace(/^note\./, "").replace(/^labels\./, "#");
  const known = [...PROPERTIES, ...ORDER_ONLY_PROPERTIES, "random"];
  if (/^#[\p{L}\p{N}_:]+$/u.test(key) || known.some((name) => name.toLowerCase() === key)) return key;
  throw new UserError(`Cannot order by ${quote(text)}. Use #label or one of: ${known.join(", ")}.`);
}
