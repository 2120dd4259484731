// An edit whose `find` is visible text. The words that change are spliced into the HTML, so the rest keep their markup.
import { firstIndex, type WordChange } from "../diff.ts";
import { newEnv, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import type { Splice } from "../splice.ts";
import type { Element, Range } from "../tree.ts";
import { escapeLineStart, hasSpecials } from "../view/escape.ts";
import { startTag } from "../view/raw.ts";
import { changedWords, replaceInSegment, type Segment, spliceInSegment } from "../visible.ts";
import { slotFor, STARTS_BLOCK } from "./slots.ts";

export interface VisibleMatch extends Range {
  segment: Segment;
}

const tokensOf = (markdown: string) => parseInline(markdown, newEnv(markdown));

/** The elements that end within `range` or are the first to end after it. They are listed in the order of their ends. */
function elementsNear({ elements }: Segment, { start, end }: Range): Element[] {
  const indexAfter = (offset: number) => firstIndex(elements.length, (i) => elements[i]!.innerEnd > offset);
  return elements.slice(indexAfter(start), indexAfter(end) + 1);
}

function storedRange({ segment, start, end }: VisibleMatch): Range {
  const ranges = segment.mapped.ranges(start, end);
  return { start: ranges[0]!.start, end: ranges.at(-1)!.end };
}

function isInCode(match: VisibleMatch): boolean {
  const range = storedRange(match);
  return match.segment.isCode || elementsNear(match.segment, range)
    .some(({ tag, innerStart, innerEnd }) => tag === "code" && innerStart <= range.start && range.end <= innerEnd);
}

/** The replacement as plain text, unless it brings Markdown that the matched text does not have as text already. */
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
  const had = Map.groupBy(tokensOf(matched), ({ type }) => type);
  if (tokens.every(({ type }) => type === "text" || had.get(type)?.pop())) return replacement;
  if (!tokens.every(({ type }) => type.startsWith("text"))) return;
  // The backslashes of C:\Users\_old are not escapes.
  return /(?<!\\)\\[a-z]/i.test(replacement) ? replacement : textOf(tokens);
}

/** The splices for a replacement that is plain text at every match, or nothing. */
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

const ALIASES = new Map([["b", "strong"], ["i", "em"], ["del", "s"]]);

const LITERAL = /^```+.*\n[^]*?\n```+$|(?<![\\`])(`+)[^`\n]+\1|(?<!\\)(\$\$?)[^\s$][^$\n]*\2/gm;

/** Code and formulas go in whole. Words that stayed would bring the view's escapes and markup into them. */
function changesOf(match: VisibleMatch, replacement: string): WordChange[] {
  const literals: string[] = [];
  const masked = replacement.replace(LITERAL, (found, ticks, dollars) => {
    if ((ticks || dollars) && !hasSpecials(found.replace(/^[`$]+|[`$]+$/g, ""))) return found;
    return literals.push(found), PROBE;
  });
  return changedWords(match.segment, match, masked).map((change) => ({
    ...change,
    text: change.text.replaceAll(PROBE, (found) => literals.shift() ?? found),
  }));
}

/**
 * Whether the replacement puts its own `tag` on these words, and so takes the place of the one they have. A link or
 * emphasis on other words stays: whoever gives visible text may not have seen it.
 */
function restyles(tag: string, words: Range, match: Range, changes: WordChange[], replacement: string): boolean {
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

/** Inline markup cannot span blocks, nor a link hold another, so it ends before the new text and starts again after it. */
function outsideInline({ elements }: Segment, [first, ...rest]: Splice[]): Splice[] {
  let { start: at, end } = first!;
  const around = elements.filter((each) => encloses(each, first!));
  // At an edge there is nothing to split.
  for (let inner; (inner = around[0]) && (end === inner.innerEnd || at === inner.innerStart); around.shift()) {
    at = end = end === inner.innerEnd ? inner.end : inner.start;
  }
  const text = around.map(({ tag }) => `</${tag}>`).join("") + first!.text + around.toReversed().map(startTag).join("");
  return [{ ...first!, text: "" }, { start: at, end: at, text }, ...rest];
}

/** For a replacement with Markdown in it: the splices hold a place for each changed part, which is added to `slots`. */
export function markdownSplices(matches: VisibleMatch[], replacement: string, slots: string[]): Splice[] {
  const tokens = tokensOf(replacement);
  const breaksBlock = STARTS_BLOCK.test(replacement);
  const brought = new Set(tokens.map(({ tag }) => tag));
  const splices: Splice[] = [];
  for (const match of matches) {
    const { segment } = match;
    if (isInCode(match)) {
      splices.push(...replaceInSegment(segment, match, replacement));
      continue;
    }
    const whole = storedRange(match);
    const inside = elementsNear(segment, whole).filter(({ innerStart, innerEnd }) =>
      innerStart >= whole.start && innerEnd <= whole.end
    );
    // A `*` in the matched text must not stand in for one of the replacement's delimiters.
    const matched = segment.mapped.text.slice(match.start, match.end);
    const clashes = tokens.some(({ markup, tag }) => tag && /^[*_~`]/.test(markup) && matched.includes(markup[0]!));
    const changes = clashes ? [{ ...match, text: replacement }] : changesOf(match, replacement);
    for (const { tag, start, innerStart, innerEnd, end } of inside) {
      whole.start = Math.min(whole.start, start);
      whole.end = Math.max(whole.end, end);
      const [form, { mapped }] = [ALIASES.get(tag) ?? tag, segment];
      const words = { start: mapped.offsetOf(innerStart), end: mapped.offsetOf(innerEnd) };
      if (!brought.has(form) || !restyles(form, words, match, changes, replacement)) continue;
      splices.push({ start, end: innerStart, text: "" }, { start: innerEnd, end, text: "" });
    }
    for (const { start, end, text } of changes) {
      const slot = text && slotFor(slots.push(text) - 1);
      const edge = start < end
        ? undefined
        : start === match.start
        ? whole.start
        : start === match.end
        ? whole.end
        : undefined;
      const placed = edge === undefined
        ? spliceInSegment(segment, match, { start, end, text: slot })
        : [{ start: edge, end: edge, text: slot }];
      const inLink = () => segment.elements.some((each) => each.tag === "a" && encloses(each, placed[0]!));
      const apart = (breaksBlock && text.includes("\n")) || (/\[[^[\]]+\]\(/.test(text) && inLink());
      splices.push(...apart ? outsideInline(segment, placed) : placed);
    }
  }
  return splices;
}
