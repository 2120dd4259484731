// The text of a note as its reader sees it, and replacements in it that touch no markup.
import { escapeHtml } from "../lib/text.ts";
import { commonEnds, diff, diffWords, splitWords } from "./diff.ts";
import { type MappedText, readHtmlText } from "./mapped_text.ts";
import type { Range, Splice } from "./splice.ts";
import { VERBATIM_TAGS } from "./syntax.ts";
import { attribute, type Element, hasClass, type Node } from "./tree.ts";

/** Visible text that continues across inline formatting. A block, a line break or a formula ends the segment. */
export interface Segment {
  mapped: MappedText;
  preformatted: boolean;
  /** Code or a formula, in which Markdown means nothing. */
  isCode: boolean;
  /** The inline elements that end in this segment, in the order of their ends. */
  elements: Element[];
}

/** Footnote marks and back links, whose text the editor generates. */
const isGenerated = (element: Element): boolean =>
  attribute(element, "data-footnote-reference") !== undefined ||
  attribute(element, "data-footnote-back-link") !== undefined;

/** The formula of a maths element, without the `\(` `\)` or `\[` `\]` around it. */
export function formulaOf(html: string, element: Element): (Range & { display: boolean }) | undefined {
  const [text, ...others] = element.children;
  if (element.tag !== "span" || text?.type !== "text" || others.length || !hasClass(element, "math-tex")) return;
  const raw = html.slice(text.start, text.end);
  const tex = raw.trim();
  const delimiters = tex.slice(0, 2) + tex.slice(2).slice(-2);
  if (delimiters !== "\\(\\)" && delimiters !== "\\[\\]") return;
  const start = text.start + raw.indexOf("\\") + 2;
  return { start, end: start + tex.length - 4, display: tex[1] === "[" };
}

export function segmentsOf(html: string, root: Element): Segment[] {
  const segments: Segment[] = [];
  let texts: Range[] = [];
  let elements: Element[] = [];
  const flush = (preformatted: boolean, isCode = preformatted) => {
    if (texts.length === 0) return;
    const mapped = readHtmlText(html, texts, preformatted);
    if (/\S/.test(mapped.text)) segments.push({ mapped, preformatted, isCode, elements });
    elements = [];
    texts = [];
  };
  const visit = (node: Node, preformatted: boolean) => {
    if (node.type === "text") texts.push(node);
    if (node.type !== "element" || VERBATIM_TAGS.has(node.tag) || isGenerated(node)) return;
    const formula = formulaOf(html, node);
    const separate = node.isBlock || node.tag === "br" || formula || hasClass(node, "todo-list__label__description");
    const inside = preformatted || node.tag === "pre";
    if (separate) flush(preformatted);
    if (formula) texts.push(formula);
    else for (const child of node.children) visit(child, inside);
    if (separate) flush(inside, inside || formula !== undefined);
    else if (node.tag !== "label") elements.push(node);
  };
  for (const child of root.children) visit(child, false);
  flush(false);
  return segments;
}

/** A pattern for `find` as typed, in which a space stands for any run of spaces. */
export function literalPattern(find: string): string {
  return find.split(/([ \u00a0]+)/).map((part, index) => {
    if (index % 2 === 0) return RegExp.escape(part);
    // Starting only where the spaces start keeps a long run of them from being scanned again and again.
    return `${index === 1 && /^[ \u00a0]/.test(find) ? "(?<! )" : ""} {${part.length},}`;
  }).join("");
}

/** `typed` is what was searched for, where each of its runs of spaces may have matched a longer one. */
export type Match = Range & { typed?: string };

/** The replacement with the matched text's spacing wherever it repeats the spacing of what was typed. */
function withSpacingOf(matched: string, typed: string, replacement: string): string {
  const [stored, words, newWords] = [matched, typed.replaceAll("\u00a0", " "), replacement].map(splitWords);
  if (stored!.length !== words!.length) return replacement;
  let [result, done] = ["", 0];
  for (const { from, to, newFrom, newTo } of diff(words!, newWords!)) {
    result += stored!.slice(done, from).join("") + newWords!.slice(newFrom, newTo).join("");
    done = to;
  }
  return result + stored!.slice(done).join("");
}

/** The word changes that turn a range of the segment into `replacement`. Offsets are in the segment's text. */
export function changedWords(segment: Segment, { start, end, typed }: Match, replacement: string): Splice[] {
  const matched = segment.mapped.text.slice(start, end);
  return diffWords(matched, typed && typed !== matched ? withSpacingOf(matched, typed, replacement) : replacement)
    .map((change) => withinWord(segment, { start: start + change.start, end: start + change.end, text: change.text }));
}

/** A word with markup inside it, such as H<sub>2</sub>O, keeps that markup through a small change. */
function withinWord({ mapped }: Segment, change: Splice): Splice {
  if (mapped.ranges(change.start, change.end).length < 2) return change;
  const [word, next] = [[...mapped.text.slice(change.start, change.end)], [...change.text]];
  const [head, tail] = commonEnds(word, next);
  if (word.includes(" ") || 2 * (head + tail) < Math.max(word.length, next.length)) return change;
  const start = change.start + word.slice(0, head).join("").length;
  const end = change.end - word.slice(word.length - tail).join("").length;
  return mapped.ranges(start, end).length > 1
    ? change
    : { start, end, text: next.slice(head, next.length - tail).join("") };
}

const elementsByEdge = new WeakMap<Segment, Map<number, Element>>();

/**
 * Turns a change in a segment's text into splices in the HTML. Words added at the edge of a link or of emphasis go
 * outside it, unless the whole match lies inside. In a reference link they would never show, because the editor
 * displays the note's title there.
 */
export function spliceInSegment(segment: Segment, match: Range, { start, end, text }: Splice): Splice[] {
  const { mapped, elements } = segment;
  const splices = mapped.replace(start, end, text, start === match.start && start < match.end ? "right" : "left");
  if (start < end || elements.length === 0) return splices;
  if (!elementsByEdge.has(segment)) {
    const filled = elements.filter(({ innerStart, innerEnd, unclosed }) => innerStart < innerEnd && !unclosed);
    elementsByEdge.set(segment, new Map(filled.flatMap((each) => [[each.innerStart, each], [each.innerEnd, each]])));
  }
  const stored = mapped.ranges(match.start, match.end);
  let at = splices[0]!.start;
  for (let place = at, element; (element = elementsByEdge.get(segment)!.get(place));) {
    place = place === element.innerStart ? element.start : element.end;
    const holdsMatch = stored.length > 0 &&
      stored.every(({ start, end }) => start >= element!.innerStart && end <= element!.innerEnd);
    if (!holdsMatch) at = place;
  }
  return [{ start: at, end: at, text }];
}

/** Replaces a match with text that shows as typed. Words that stay keep their bytes, and so their formatting. */
export function replaceInSegment(segment: Segment, match: Match, replacement: string): Splice[] {
  return changedWords(segment, match, replacement).flatMap(({ start, end, text }) => {
    let html = escapeHtml(text);
    if (!segment.preformatted) html = html.replace(/ (?= )|\u00a0/g, "&nbsp;").replaceAll("\n", "<br>");
    return spliceInSegment(segment, match, { start, end, text: html });
  });
}
