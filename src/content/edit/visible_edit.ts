// An edit whose `find` is visible text. The words that change are spliced into the HTML, so the rest keep their markup.
import { firstIndex } from "../diff.ts";
import { newEnv, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import { type Splice, spliceHtml } from "../splice.ts";
import { isHeadingTag, VERBATIM_TAGS, VOID_TAGS } from "../tags.ts";
import { type Element, hasClass, type Node, parseTree, type Range } from "../tree.ts";
import { escapeLineStart } from "../view/escape.ts";
import { Note } from "../view/note.ts";
import { changedWords, type Passage, replaceInPassage } from "../visible.ts";
import { reconcile } from "./reconcile.ts";

export interface VisibleMatch extends Range {
  passage: Passage;
}

// Noncharacters, which Unicode sets aside for a program's own use.
const GAP = "\uFDD0";
const [SLOT, SLOT_END] = ["\uFDD1", "\uFDD2"];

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

/** Applies splices in text, and removes the links, emphasis, paragraphs and list items that they leave empty. */
export function applySplices(html: string, splices: Splice[]): string {
  if (html.includes(GAP) || splices.every(({ text }) => text.trim())) return spliceHtml(html, splices);
  const marked = spliceHtml(
    html,
    splices.map((splice) => ({ ...splice, text: splice.text.trim() ? splice.text : splice.text + GAP })),
  );
  const removals: Splice[] = [];
  /** "blank" if the node shows nothing, and "emptied" if an edit made it so. */
  const visit = (node: Node): "blank" | "emptied" | "content" => {
    const raw = node.type === "text" ? marked.slice(node.start, node.end) : "";
    if (node.type === "text") {
      return /^(?:[\s\uFDD0]|&nbsp;|\\[()[\]])*$/.test(raw.slice(0, 2000)) && raw.length < 2000
        ? raw.includes(GAP) ? "emptied" : "blank"
        : "content";
    }
    if (node.type !== "element") return "blank";
    if (node.tag === "input") return "blank";
    if (VOID_TAGS.has(node.tag) || VERBATIM_TAGS.has(node.tag) || hasClass(node, "include-note")) return "content";
    const states = node.children.map(visit);
    if (states.includes("content") || /^(?:td|th|pre)$/.test(node.tag)) {
      node.children.forEach((child, index) => {
        if (states[index] !== "emptied" || child.type !== "element" || !isRemovable(child, node)) return;
        const spaced = !child.isBlock &&
          /\s|&nbsp;/.test(marked.slice(child.start, child.end).replace(/<[^<>]*>/g, ""));
        removals.push({ start: child.start, end: child.end, text: spaced ? " " : "" });
      });
      return "content";
    }
    return states.includes("emptied") ? "emptied" : "blank";
  };
  const root = parseTree(marked);
  if (visit(root) === "emptied") return "";
  for (const { index } of marked.matchAll(/\uFDD0/g)) removals.push({ start: index, end: index + 1, text: "" });
  return spliceHtml(marked, removals);
}

function isRemovable(element: Element, parent: Element): boolean {
  if (parent.tag === "pre" || hasClass(element, "todo-list__label") || hasClass(element, "footnote-content")) {
    return false;
  }
  return !element.isBlock || isHeadingTag(element.tag) ||
    /^(?:p|li|ul|ol|blockquote|aside|figcaption)$/.test(element.tag);
}

const ALIASES = new Map([["b", "strong"], ["i", "em"], ["del", "s"]]);

/** For a replacement with Markdown in it: holds a place for each changed part, and fills it in the view. */
export function replaceWithMarkdown(note: Note, matches: VisibleMatch[], replacement: string): string {
  const brought = new Set(tokensOf(replacement).map(({ tag }) => tag));
  const slots: string[] = [];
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
    for (const { start, end, text } of changedWords(passage, match, replacement)) {
      const slot = text && `${SLOT}${slots.push(text) - 1}${SLOT_END}`;
      const edge = start < end
        ? undefined
        : start === match.start
        ? whole.start
        : start === match.end
        ? whole.end
        : undefined;
      if (edge !== undefined) splices.push({ start: edge, end: edge, text: slot });
      else splices.push(...passage.mapped.replace(start, end, slot));
    }
  }
  const held = new Note(applySplices(note.html, splices));
  return reconcile(held, held.view.replace(/\uFDD1(\d+)\uFDD2/g, (found, index) => slots[Number(index)] ?? found));
}
