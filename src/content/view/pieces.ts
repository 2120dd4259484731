// Inline content as a flat list of what the view shows, each piece with its place in the stored HTML.
import { decodeHTML } from "entities";
import { readHtmlText } from "../mapped_text.ts";
import { isNoteHref, isScriptHref } from "../syntax.ts";
import { VERBATIM_TAGS, VOID_TAGS } from "../tags.ts";
import { attribute, type Element, type Node, type Range } from "../tree.ts";
import { formulaOf } from "../visible.ts";
import { hasOnly, startTag, verbatim } from "./raw.ts";

type Pair = "strong" | "em" | "del" | "link" | "code" | "math" | "display" | "raw";
type Atom = "br" | "image" | "footnote" | "raw";

export interface Piece extends Range {
  type: "text" | "space" | "open" | "close" | "atom";
  form?: Pair | Atom;
  /** Pieces with the same key read the same. Of a text, it is the text. */
  key: string;
  element?: Element;
  /** White space that collapses into this piece, and goes when it goes. */
  absorbed?: Range[];
}

/** Starts the key of every piece that is markup. */
export const MARKUP = "\0";

const MARKS = new Map<string, Pair>([
  ["strong", "strong"],
  ["b", "strong"],
  ["em", "em"],
  ["i", "em"],
  ["del", "del"],
  ["s", "del"],
  ["strike", "del"],
]);

export const isMark = ({ form }: Piece): boolean => form === "strong" || form === "em" || form === "del";

const SPACES = /[ \t\n\f\r\u00a0]{2,}|[\t\n\f\r\u00a0]/g;
const isSpace = (char: string) => " \t\n\f\r\u00a0".includes(char);

/** `80x60` for a sized image, "" for an unsized one, and nothing for one that Markdown cannot express. */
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
  const movable = (piece?: Piece) => piece !== undefined && (isMark(piece) || piece.form === "link");
  const piece = (type: Piece["type"], key: string, start: number, end: number, form?: Pair | Atom, element?: Element) =>
    ({ type, key, start, end, form, element, absorbed: undefined }) as Piece;

  const space = (start: number, end: number) => {
    let at = pieces.length;
    while (pieces[at - 1]?.type === "open" && movable(pieces[at - 1])) at--;
    const previous = pieces[at - 1];
    if (previous?.type === "space" || previous?.form === "br") (previous.absorbed ??= []).push({ start, end });
    else if (previous) pieces.splice(at, 0, piece("space", " ", start, end));
  };

  const text = (range: Range, keepEdges = false) => {
    const raw = html.slice(range.start, range.end);
    const decoded = raw.includes("&") ? decodeHTML(raw) : raw;
    let [from, to] = [0, decoded.length];
    while (!keepEdges && from < to && isSpace(decoded[from]!)) from++;
    while (!keepEdges && from < to && isSpace(decoded[to - 1]!)) to--;
    if (from === to) return from ? space(range.start, range.end) : undefined;
    let [start, end] = [range.start + from, range.end - (decoded.length - to)];
    if (
      raw[start - range.start] !== decoded[from] || raw.slice(0, from).includes("&") ||
      /[;&]/.test(raw.slice(end - range.start - 1))
    ) {
      const mapped = readHtmlText(html, [range], true);
      [start, end] = [range.start, range.end];
      let [first, last] = [0, mapped.text.length];
      while (from > 0 && isSpace(mapped.text[first]!)) first++;
      while (to < decoded.length && isSpace(mapped.text[last - 1]!)) last--;
      if (first > 0) start = mapped.ranges(0, first)[0]!.end;
      if (last < mapped.text.length) end = mapped.ranges(last, mapped.text.length)[0]!.start;
    }
    if (start > range.start) space(range.start, start);
    pieces.push(piece("text", decoded.slice(from, to).replace(SPACES, " "), start, end));
    if (end < range.end) space(end, range.end);
  };

  const pair = (element: Element, form: Pair, key: string, inner: Range, content: () => void) => {
    const open = piece("open", MARKUP + key, element.start, inner.start, form, element);
    pieces.push(open);
    content();
    if (pieces.at(-1) === open && isMark(open)) return void pieces.pop();
    const close = piece(
      "close",
      `${MARKUP}/${form === "raw" ? element.tag : form}`,
      inner.end,
      element.end,
      form,
      element,
    );
    pieces.splice(pieces.at(-1)!.type === "space" && movable(open) ? -1 : pieces.length, 0, close);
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
    const size = tag === "img" ? imageSize(node) : undefined;
    if (size !== undefined) return atom(node, "image", `image${size}${MARKUP}${valuesOf(node, "src", "alt", "title")}`);
    if (VOID_TAGS.has(tag)) return atom(node, "raw", startTag(node));
    const label = attribute(node, "data-footnote-reference") !== undefined && footnoteLabel(node);
    if (label) return atom(node, "footnote", `[^${label}]`);
    const formula = hasOnly(node, "class") && formulaOf(html, node);
    if (formula) {
      const form = formula.display ? "display" : "math";
      const inner = { start: formula.start, end: formula.end };
      while (inner.start < inner.end && isSpace(html[inner.start]!)) inner.start++;
      while (inner.start < inner.end && isSpace(html[inner.end - 1]!)) inner.end--;
      return pair(node, form, form, inner, () => text(inner, true));
    }
    const inner = { start: node.innerStart, end: node.innerEnd };
    if (tag === "code" && hasOnly(node) && children.length === 1 && children[0]!.type === "text") {
      return pair(node, "code", "code", inner, () => text(inner, true));
    }
    const content = () => children.forEach(visit);
    if (isLink(node)) return pair(node, "link", `link${valuesOf(node, "href", "title", "class")}`, inner, content);
    const mark = hasOnly(node) && MARKS.get(tag);
    pair(node, mark || "raw", mark || startTag(node), inner, content);
  };

  nodes.forEach(visit);
  if (pieces.at(-1)?.type === "space") pieces.pop();
  return pieces;
}

export function plainText(pieces: Piece[]): string {
  return pieces.map(({ key, form }) => form === "br" ? " " : key.startsWith(MARKUP) ? "" : key).join("").trim();
}
