// An edit whose `find` is visible text. The words that change are spliced into the HTML, so the rest keep their markup.
import { firstIndex } from "../../lib/binary_search.ts";
import { newEnv, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import type { Range, Splice } from "../splice.ts";
import type { Element } from "../tree.ts";
import { escapeLineStart, hasSpecials } from "../view/escape.ts";
import { writeAttributes } from "../view/raw.ts";
import { changedWords, type Match, replaceInSegment, type Segment, spliceInSegment } from "../visible.ts";
import { slotFor, STARTS_BLOCK } from "./slots.ts";

export interface VisibleMatch extends Match {
  segment: Segment;
}

const tokensOf = (markdown: string) => parseInline(markdown, newEnv(markdown));

/** The elements that end within `range` or are the first to end after it. They are listed in the order of their ends. */
function elementsNear({ elements }: Segment, { start, end }: Range): Element[] {
  const indexAfter = (offset: number) => firstIndex(elements.length, (i) => elements[i]!.innerEnd > offset);
  return elements.slice(indexAfter(start), indexAfter(end) + 1);
}

export function isInCode(match: VisibleMatch): boolean {
  const range = match.segment.mapped.extent(match);
  return match.segment.isCode || elementsNear(match.segment, range)
    .some(({ tag, innerStart, innerEnd }) => tag === "code" && innerStart <= range.start && range.end <= innerEnd);
}

/** The replacement as plain text, or undefined if it has Markdown syntax that the matched text does not also have. */
function asPlainText(match: VisibleMatch, replacement: string): string | undefined {
  if (isInCode(match)) return replacement;
  const { segment, start, end } = match;
  const matched = segment.mapped.text.slice(start, end);
  const startsBlock = (text: string) =>
    start === 0 && escapeLineStart(text) !== text && !/^\d+[.)]$|^[-+*]$/.test(text);
  if (
    replacement.includes("\n") || /\[\^\d+\]/.test(replacement) || (startsBlock(replacement) && !startsBlock(matched))
  ) return;
  const tokens = tokensOf(replacement);
  const matchedTokens = Map.groupBy(tokensOf(matched), ({ type }) => type);
  if (tokens.every(({ type }) => type === "text" || matchedTokens.get(type)?.pop())) return replacement;
  if (!tokens.every(({ type }) => type.startsWith("text"))) return;
  return textOf(tokens);
}

/** The splices for the replacement, or undefined unless it is plain text at every match. */
export function plainSplices(matches: VisibleMatch[], replacement: string): Splice[] | undefined {
  const splices: Splice[] = [];
  const known = new Map<string, string | undefined>();
  for (const match of matches) {
    const { segment, start, end } = match;
    const situation = `${start === 0} ${isInCode(match)} ${segment.mapped.text.slice(start, end)}`;
    if (!known.has(situation)) known.set(situation, asPlainText(match, replacement));
    const text = known.get(situation);
    if (text === undefined) return;
    for (const splice of replaceInSegment(segment, match, text)) splices.push(splice);
  }
  return splices;
}

/** A noncharacter, to mark a place in the replacement. */
const PROBE = "\uFDD3";

/** The tags that markdown-it gives these forms of emphasis. */
const ALIASES = new Map([["b", "strong"], ["i", "em"], ["del", "s"]]);

const LITERAL = /^```+.*\n[^]*?\n```+$|(?<![\\`])(`+)[^`\n]+\1|(?<!\\)(\$\$?)[^\s$][^$\n]*\2/gm;

/**
 * The word changes for a match. Code and formulas are inserted whole, since kept words would carry markup into them.
 */
function wordSplices(match: VisibleMatch, replacement: string): Splice[] {
  const literals: string[] = [];
  const masked = replacement.replace(LITERAL, (found, ticks, dollars) => {
    if ((ticks || dollars) && !hasSpecials(found.replace(/^[`$]+|[`$]+$/g, ""))) return found;
    literals.push(found);
    return PROBE;
  });
  return changedWords(match.segment, match, masked).map((change) => ({
    ...change,
    text: change.text.replaceAll(PROBE, (found) => literals.shift() ?? found),
  }));
}

/**
 * Whether the replacement applies its own `tag` to these words, which then replaces the stored one. A link or emphasis
 * on other words stays, because a caller who gives visible text may not have seen it.
 */
function restyles(tag: string, words: Range, match: Range, changes: Splice[], replacement: string): boolean {
  if (changes.some(({ start, end, text }) => start < words.end && end > words.start && /[*_`~[\]<]/.test(text))) {
    return true;
  }
  let at = words.start - match.start;
  for (const { start, end, text } of changes) {
    if (end <= words.start) at += text.length - (end - start);
    else if (start < words.start) at -= words.start - start;
  }
  let depth = 0;
  for (const token of tokensOf(replacement.slice(0, at) + PROBE + replacement.slice(at))) {
    if (token.content.includes(PROBE)) return depth > 0 || token.tag === tag;
    if (token.tag === tag) depth += token.nesting;
  }
  return true;
}

const encloses = ({ unclosed, innerStart, innerEnd }: Element, { start, end }: Range) =>
  !unclosed && innerStart <= start && end <= innerEnd;

/**
 * Closes the enclosing inline elements before the new text and reopens them after it. Needed when the text has blocks
 * or a link, which they cannot contain.
 */
function outsideInline({ elements }: Segment, [first, ...rest]: Splice[]): Splice[] {
  let { start: at, end } = first!;
  const around = elements.filter((each) => encloses(each, first!));
  // At an edge there is nothing to split.
  for (let inner; (inner = around[0]) && (end === inner.innerEnd || at === inner.innerStart); around.shift()) {
    at = end = end === inner.innerEnd ? inner.end : inner.start;
  }
  const text = around.map(({ tag }) => `</${tag}>`).join("") + first!.text +
    around.toReversed().map(({ tag, attrs }) => `<${tag}${writeAttributes(attrs)}>`).join("");
  return [{ ...first!, text: "" }, { start: at, end: at, text }, ...rest];
}

/** For a replacement that has Markdown: the splices insert a slot for each change, and its text is added to `slots`. */
export function markdownSplices(matches: VisibleMatch[], replacement: string, slots: string[]): Splice[] {
  const tokens = tokensOf(replacement);
  const breaksBlock = STARTS_BLOCK.test(replacement);
  const newTags = new Set(tokens.map(({ tag }) => tag));
  const splices: Splice[] = [];
  for (const match of matches) {
    const { segment } = match;
    if (isInCode(match)) {
      splices.push(...replaceInSegment(segment, match, replacement));
      continue;
    }
    const whole = segment.mapped.extent(match);
    const inside = elementsNear(segment, whole).filter(({ innerStart, innerEnd }) =>
      innerStart >= whole.start && innerEnd <= whole.end
    );
    // A `*` in the matched text must not stand in for one of the replacement's delimiters.
    const matched = segment.mapped.text.slice(match.start, match.end);
    const clashes = tokens.some(({ markup, tag }) => tag && /^[*_~`]/.test(markup) && matched.includes(markup[0]!));
    const changes = clashes ? [{ ...match, text: replacement }] : wordSplices(match, replacement);
    for (const { tag, start, innerStart, innerEnd, end } of inside) {
      whole.start = Math.min(whole.start, start);
      whole.end = Math.max(whole.end, end);
      const [form, { mapped }] = [ALIASES.get(tag) ?? tag, segment];
      const words = { start: mapped.offsetOf(innerStart), end: mapped.offsetOf(innerEnd) };
      if (!newTags.has(form) || !restyles(form, words, match, changes, replacement)) continue;
      splices.push({ start, end: innerStart, text: "" }, { start: innerEnd, end, text: "" });
    }
    for (const { start, end, text } of changes) {
      const slot = text && slotFor(slots.push(text) - 1);
      // An insertion at either end of the match goes outside the elements that the match covers.
      const isAtEdge = start === end && (start === match.start || start === match.end);
      const edge = start === match.start ? whole.start : whole.end;
      const placed = isAtEdge
        ? [{ start: edge, end: edge, text: slot }]
        : spliceInSegment(segment, match, { start, end, text: slot });
      const inLink = () => segment.elements.some((each) => each.tag === "a" && encloses(each, placed[0]!));
      const mustLeaveInline = (breaksBlock && text.includes("\n")) || (/\[[^[\]]+\]\(/.test(text) && inLink());
      splices.push(...mustLeaveInline ? outsideInline(segment, placed) : placed);
    }
  }
  return splices;
}
