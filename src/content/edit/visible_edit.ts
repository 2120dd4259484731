// An edit whose `find` is visible text. The words that change are spliced into the HTML, so the rest keep their markup.
import { firstIndex } from "../diff.ts";
import { newEnv, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import type { Splice } from "../splice.ts";
import type { Element, Range } from "../tree.ts";
import { escapeLineStart } from "../view/escape.ts";
import { changedWords, type Passage, replaceInPassage, spliceInPassage } from "../visible.ts";
import { slotFor } from "./slots.ts";

export interface VisibleMatch extends Range {
  passage: Passage;
}

const tokensOf = (markdown: string) => parseInline(markdown, newEnv(markdown));

/** The elements that end within `range` or are the first to end after it. They are listed in the order of their ends. */
function elementsNear({ elements }: Passage, { start, end }: Range): Element[] {
  const indexAfter = (offset: number) => firstIndex(elements.length, (i) => elements[i]!.innerEnd > offset);
  return elements.slice(indexAfter(start), indexAfter(end) + 1);
}

function storedRange({ passage, start, end }: VisibleMatch): Range {
  const ranges = passage.mapped.ranges(start, end);
  return { start: ranges[0]!.start, end: ranges.at(-1)!.end };
}

function isInCode(match: VisibleMatch): boolean {
  const range = storedRange(match);
  return match.passage.isCode || elementsNear(match.passage, range)
    .some(({ tag, innerStart, innerEnd }) => tag === "code" && innerStart <= range.start && range.end <= innerEnd);
}

/** The replacement as plain text, unless it brings Markdown that the matched text does not have as text already. */
function asPlainText(match: VisibleMatch, replacement: string): string | undefined {
  if (isInCode(match)) return replacement;
  const { passage, start, end } = match;
  const matched = passage.mapped.text.slice(start, end);
  const markupIn = (text: string) => tokensOf(text).filter(({ type }) => type !== "text").length;
  const startsBlock = (text: string) =>
    start === 0 && escapeLineStart(text) !== text && !/^\d+[.)]$|^[-+*]$/.test(text);
  if (
    replacement.includes("\n") || /\[\^\d+\]/.test(replacement) || (startsBlock(replacement) && !startsBlock(matched))
  ) return;
  const markup = markupIn(replacement);
  if (markup <= markupIn(matched)) return replacement;
  const tokens = tokensOf(replacement);
  if (!tokens.every(({ type }) => type.startsWith("text"))) return;
  // The backslashes of C:\Users\_old are not escapes.
  return /(?<!\\)\\[a-z]/i.test(replacement) ? replacement : textOf(tokens);
}

/** The splices for a replacement that is plain text at every match, or nothing. */
export function plainSplices(matches: VisibleMatch[], replacement: string): Splice[] | undefined {
  const splices: Splice[] = [];
  const known = new Map<string, string | undefined>();
  for (const match of matches) {
    const { passage, start, end } = match;
    const situation = `${start === 0} ${isInCode(match)} ${passage.mapped.text.slice(start, end)}`;
    if (!known.has(situation)) known.set(situation, asPlainText(match, replacement));
    const text = known.get(situation);
    if (text === undefined) return;
    for (const splice of replaceInPassage(passage, match, text)) splices.push(splice);
  }
  return splices;
}

const ALIASES = new Map([["b", "strong"], ["i", "em"], ["del", "s"]]);

/** For a replacement with Markdown in it: the splices hold a place for each changed part, which is added to `slots`. */
export function markdownSplices(matches: VisibleMatch[], replacement: string, slots: string[]): Splice[] {
  const tokens = tokensOf(replacement);
  const brought = new Set(tokens.map(({ tag }) => tag));
  const splices: Splice[] = [];
  for (const match of matches) {
    const { passage } = match;
    if (isInCode(match)) {
      splices.push(...replaceInPassage(passage, match, replacement));
      continue;
    }
    const whole = storedRange(match);
    const inside = elementsNear(passage, whole).filter(({ innerStart, innerEnd }) =>
      innerStart >= whole.start && innerEnd <= whole.end
    );
    for (const { tag, start, innerStart, innerEnd, end } of inside) {
      whole.start = Math.min(whole.start, start);
      whole.end = Math.max(whole.end, end);
      // Where the replacement has emphasis or links of its own, it says which words have them.
      if (!brought.has(ALIASES.get(tag) ?? tag)) continue;
      splices.push({ start, end: innerStart, text: "" }, { start: innerEnd, end, text: "" });
    }
    // A `*` in the matched text must not stand in for one of the replacement's delimiters.
    const matched = passage.mapped.text.slice(match.start, match.end);
    const clashes = tokens.some(({ markup, tag }) => tag && /^[*_~`]/.test(markup) && matched.includes(markup[0]!));
    const changes = clashes ? [{ ...match, text: replacement }] : changedWords(passage, match, replacement);
    for (const { start, end, text } of changes) {
      const slot = text && slotFor(slots.push(text) - 1);
      const edge = start < end
        ? undefined
        : start === match.start
        ? whole.start
        : start === match.end
        ? whole.end
        : undefined;
      if (edge !== undefined) splices.push({ start: edge, end: edge, text: slot });
      else splices.push(...spliceInPassage(passage, match, { start, end, text: slot }));
    }
  }
  return splices;
}
