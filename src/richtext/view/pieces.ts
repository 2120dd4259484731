// Inline content as a flat list of what the view shows, each piece with its place in the stored HTML.
import { decodeHTML } from "entities";
import type { Range } from "../splice.ts";
import { HIGHLIGHT_STYLE, isNoteHref, isScriptHref, VERBATIM_TAGS, VOID_TAGS } from "../syntax.ts";
import { attribute, type Element, type Node } from "../tree.ts";
import { formulaOf } from "../visible.ts";
import { previewOf } from "./embeds.ts";
import { hasOnly, startTag, verbatim } from "./raw.ts";
import { flagOf, isPastedSpan } from "./styling.ts";

type Pair = "strong" | "em" | "del" | "mark" | "link" | "code" | "math" | "display" | "raw";
type Atom = "br" | "image" | "footnote" | "preview" | "raw";

export interface Piece extends Range {
  type: "text" | "space" | "open" | "close" | "atom";
  form?: Pair | Atom;
  /** Pieces with the same key read the same. The key of a text piece is its text. */
  key: string;
  element?: Element;
  /** White space that collapses into this piece, and is deleted with it. */
  absorbed?: Range[];
}

/** Starts the key of every piece that is markup. */
const MARKUP = "\0";

/** The tags of bold, italic, struck and highlighted text, which this code calls marks. */
const MARKS = new Map<string, Pair>([
  ["strong", "strong"],
  ["b", "strong"],
  ["em", "em"],
  ["i", "em"],
  ["del", "del"],
  ["s", "del"],
  ["strike", "del"],
  ["mark", "mark"],
]);

export const isMark = ({ form }: Piece): boolean =>
  form === "strong" || form === "em" || form === "del" || form === "mark";

function markOf(element: Element): Pair | undefined {
  if (element.tag !== "span") return hasOnly(element) ? MARKS.get(element.tag) : undefined;
  const isHighlight = flagOf(element) === "highlight" || attribute(element, "style") === HIGHLIGHT_STYLE;
  return isHighlight && hasOnly(element, "style") ? "mark" : undefined;
}

const SPACES = /[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g;
const SPACE_ENTITY = /^&(?:nbsp|#0*(?:9|10|13|32|160)|#x0*(?:9|a|d|20|a0));$/i;

/** The range without the spaces at its ends, however they are written. */
function trim(html: string, { start, end }: Range): Range {
  const isSpace = (at: number) => " \t\n\f\r\u00a0".includes(html[at]!);
  const spaceLength = (entity: string) => SPACE_ENTITY.test(entity) ? entity.length : 0;
  for (let step = 1; step > 0 && start < end; start += step) {
    const ahead = html[start] === "&" ? html.slice(start, Math.min(end, start + 10)) : "";
    step = isSpace(start) ? 1 : ahead ? spaceLength(ahead.slice(0, ahead.indexOf(";") + 1)) : 0;
  }
  for (let step = 1; step > 0 && start < end; end -= step) {
    const behind = html[end - 1] === ";" ? html.slice(Math.max(start, end - 10), end) : "";
    step = isSpace(end - 1) ? 1 : behind ? spaceLength(behind.slice(behind.lastIndexOf("&"))) : 0;
  }
  return { start, end };
}

/** `80x60` for a sized image, "" for an unsized one, and undefined for one that Markdown cannot express. */
export function imageSize(image: Element): string | undefined {
  const [src, width, height, style] = ["src", "width", "height", "style"].map((name) => attribute(image, name));
  if (!src || isScriptHref(src) || !hasOnly(image, "src", "alt", "title", "width", "height", "style")) return;
  if (style && style.replace(/[\s;]/g, "") !== `aspect-ratio:${width}/${height}`) return;
  if (width === undefined && height === undefined) return "";
  return /^\d+x\d+$/.test(`${width}x${height}`) ? `${width}x${height}` : undefined;
}

/** The number of a footnote's mark or entry. */
export function footnoteLabel(element: Element): string | undefined {
  const label = attribute(element, "data-footnote-index");
  return label && /^\d{1,6}$/.test(label) && attribute(element, "data-footnote-id") ? label : undefined;
}

function isLink(element: Element): boolean {
  const href = attribute(element, "href");
  if (element.tag !== "a" || !href || isScriptHref(href)) return false;
  const reference = attribute(element, "class") === "reference-link" && isNoteHref(href);
  return hasOnly(element, "href", "title", reference ? "class" : "");
}

const valuesOf = (element: Element, ...names: string[]) =>
  names.map((name) => attribute(element, name) ?? "").join(MARKUP);

/**
 * Markdown cannot begin or end emphasis with a space, so such spaces are listed outside it. Spaces at the ends of a line
 * and empty emphasis are not listed at all.
 */
export function piecesOf(html: string, nodes: Node[]): Piece[] {
  const pieces: Piece[] = [];
  const keepsSpacesOutside = (piece?: Piece) => piece !== undefined && (isMark(piece) || piece.form === "link");
  const piece = (type: Piece["type"], key: string, start: number, end: number, form?: Pair | Atom, element?: Element) =>
    ({ type, key, start, end, form, element, absorbed: undefined }) as Piece;

  const space = (start: number, end: number) => {
    let at = pieces.length;
    while (pieces[at - 1]?.type === "open" && keepsSpacesOutside(pieces[at - 1])) at--;
    const previous = pieces[at - 1];
    if (previous?.type === "space" || previous?.form === "br") (previous.absorbed ??= []).push({ start, end });
    else if (previous) pieces.splice(at, 0, piece("space", " ", start, end));
  };

  const words = ({ start, end }: Range) => {
    const raw = html.slice(start, end);
    if (raw) pieces.push(piece("text", (raw.includes("&") ? decodeHTML(raw) : raw).replace(SPACES, " "), start, end));
  };

  const text = (range: Range) => {
    const inner = trim(html, range);
    if (inner.start > range.start) space(range.start, inner.start);
    words(inner);
    if (inner.end < range.end) space(inner.end, range.end);
  };

  const pair = (element: Element, form: Pair, key: string, inner: Range, content: () => void) => {
    const open = piece("open", MARKUP + key, element.start, inner.start, form, element);
    pieces.push(open);
    content();
    if (pieces.at(-1) === open && isMark(open)) return void pieces.pop();
    const closeKey = `${MARKUP}/${form === "raw" ? element.tag : form}`;
    const close = piece("close", closeKey, inner.end, element.end, form, element);
    pieces.splice(pieces.at(-1)!.type === "space" && keepsSpacesOutside(open) ? -1 : pieces.length, 0, close);
  };

  const atom = (node: Node, form: Atom, key: string) => {
    const added = piece("atom", MARKUP + key, node.start, node.end, form, node.type === "element" ? node : undefined);
    if (form === "br" && pieces.at(-1)?.type === "space") added.absorbed = [pieces.pop()!];
    pieces.push(added);
  };

  const visit = (node: Node): void => {
    if (node.type === "text") return text(node);
    if (node.type === "comment") return atom(node, "raw", verbatim(html, node));
    if (node.type !== "element") return;
    const { tag, children } = node;
    if (VERBATIM_TAGS.has(tag)) return atom(node, "raw", verbatim(html, node));
    if (tag === "br" && hasOnly(node)) return atom(node, "br", "<br>");
    if (isPastedSpan(node)) return children.forEach(visit);
    const mention = tag === "span" && previewOf(html, node, "mention");
    if (mention) return atom(node, "preview", mention);
    const size = tag === "img" ? imageSize(node) : undefined;
    if (size !== undefined) return atom(node, "image", `image${size}${MARKUP}${valuesOf(node, "src", "alt", "title")}`);
    if (VOID_TAGS.has(tag)) return atom(node, "raw", startTag(node));
    const label = attribute(node, "data-footnote-reference") !== undefined && footnoteLabel(node);
    if (label) return atom(node, "footnote", `[^${label}]`);
    const formula = hasOnly(node, "class") && formulaOf(html, node);
    if (formula) {
      const form = formula.display ? "display" : "math";
      const inner = trim(html, formula);
      return pair(node, form, form, inner, () => words(inner));
    }
    const inner = { start: node.innerStart, end: node.innerEnd };
    if (tag === "code" && hasOnly(node) && children.length === 1 && children[0]!.type === "text") {
      return pair(node, "code", "code", inner, () => words(inner));
    }
    const content = () => children.forEach(visit);
    if (isLink(node)) return pair(node, "link", `link${valuesOf(node, "href", "title", "class")}`, inner, content);
    const mark = markOf(node);
    pair(node, mark || "raw", mark || startTag(node), inner, content);
  };

  nodes.forEach(visit);
  if (pieces.at(-1)?.type === "space") pieces.pop();
  return pieces;
}

export function plainText(pieces: Piece[]): string {
  return pieces.map(({ key, form }) => form === "br" ? " " : key.startsWith(MARKUP) ? "" : key).join("").trim();
}
