// An HTML tree in which every node is one unbroken range of the source, in source order. A browser's tree moves, clones
// and invents nodes to repair bad nesting, and such nodes cannot be edited by offset.
import { MAX_DEPTH, tooDeep } from "./limits.ts";
import type { Range } from "./splice.ts";
import { BLOCK_TAGS, isHeadingTag, RAW_TEXT_TAGS, TABLE_TAGS, VERBATIM_TAGS, VOID_TAGS } from "./syntax.ts";
import { type HtmlAttribute, type TagToken, tokenize } from "./tokens.ts";

export interface Element extends Range {
  type: "element";
  tag: string;
  attrs: HtmlAttribute[];
  innerStart: number;
  /** Equal to `end` when the source has no end tag. */
  innerEnd: number;
  children: Node[];
  /** A block element, or any element that holds one. */
  isBlock: boolean;
  /** It needs an end tag, and the source has none. */
  unclosed: boolean;
}

export interface Leaf extends Range {
  /** A stray is an end tag that closes nothing, or a doctype. */
  type: "text" | "comment" | "stray";
}

export type Node = Element | Leaf;

export const attribute = (element: Element, name: string): string | undefined =>
  element.attrs.find((attr) => attr.name === name)?.value;

export const hasClass = (element: Element, name: string): boolean =>
  attribute(element, "class")?.split(/\s+/).includes(name) ?? false;

export const childElements = ({ children }: Element): Element[] => children.filter((node) => node.type === "element");

/** A node and all that it holds, in source order. */
export function* nodesIn(top: Node): Generator<Node> {
  for (const stack = [top]; stack.length;) {
    const node = stack.pop()!;
    yield node;
    if (node.type === "element") { for (let i = node.children.length - 1; i >= 0; i--) stack.push(node.children[i]!); }
  }
}

export const elementsIn = (top: Node): Element[] => [...nodesIn(top).filter((node) => node.type === "element")];
export const textsIn = (top: Node): Node[] => [...nodesIn(top).filter(({ type }) => type === "text")];

const NO_ATTRIBUTES: HtmlAttribute[] = [];
const CELLS = ["td", "th", "caption"];
const SECTIONS = ["thead", "tbody", "tfoot"];
const ROW_GROUPS = [...CELLS, "tr", "colgroup", ...SECTIONS];

/** For a start tag: the open elements it ends, and the ones at which the search for them stops. */
const IMPLIED_ENDS = new Map<string, [ends: string[], stops: string[]]>([
  ["li", [["li"], ["ul", "ol", "menu", ...CELLS]]],
  ["a", [["a"], CELLS]],
  ["dd", [["dd", "dt"], ["dl", ...CELLS]]],
  ["dt", [["dd", "dt"], ["dl", ...CELLS]]],
  ["td", [CELLS, ["table"]]],
  ["th", [CELLS, ["table"]]],
  ["tr", [[...CELLS, "tr", "colgroup"], ["table"]]],
  ...SECTIONS.map((tag): [string, [string[], string[]]] => [tag, [ROW_GROUPS, ["table"]]]),
]);

class TreeBuilder {
  readonly root: Element;
  readonly #open: Element[];
  /** How many elements of each tag are open. Avoids searching the stack for tags that are not on it. */
  readonly #openCount = new Map<string, number>();
  #verbatimDepth = 0;
  #position: number;

  constructor(start: number, end: number) {
    this.root = newElement("", [], { start, end: start });
    this.root.innerEnd = this.root.end = end;
    this.#open = [this.root];
    this.#position = start;
  }

  get #top(): Element {
    return this.#open[this.#open.length - 1]!;
  }

  leaf(type: Leaf["type"], { start, end }: Range): void {
    this.#textUntil(start);
    this.#top.children.push({ type, start, end });
    this.#position = end;
  }

  startTag(token: TagToken): void {
    const { name: tag, attributes, selfClosing } = token;
    this.#textUntil(token.start);
    const isBlock = this.#verbatimDepth === 0 && BLOCK_TAGS.has(tag);
    if (isBlock) {
      this.#endImplied(["p"], [], token.start);
      if (isHeadingTag(tag) && isHeadingTag(this.#top.tag)) this.#closeFrom(this.#open.length - 1, token.start);
    }
    const implied = this.#verbatimDepth === 0 && IMPLIED_ENDS.get(tag);
    if (implied) this.#endImplied(...implied, token.start);
    const element = newElement(tag, attributes, token);
    element.isBlock = isBlock;
    // An inline element that holds a block counts as a block.
    for (let i = this.#open.length - 1; isBlock && i > 0 && !this.#open[i]!.isBlock; i--) this.#open[i]!.isBlock = true;
    this.#top.children.push(element);
    this.#position = token.end;
    const foreign = tag === "svg" || tag === "math" || this.#verbatimDepth > 0;
    if (VOID_TAGS.has(tag) || (selfClosing && foreign && !RAW_TEXT_TAGS.has(tag))) return;
    if (this.#open.length > MAX_DEPTH) throw tooDeep();
    this.#open.push(element);
    this.#count(tag, 1);
  }

  endTag(token: TagToken): void {
    const tag = token.name;
    const isHeading = isHeadingTag(tag);
    for (let i = isHeading || this.#openCount.get(tag) ? this.#open.length - 1 : 0; i > 0; i--) {
      const element = this.#open[i]!;
      if (element.tag === tag || (isHeading && isHeadingTag(element.tag))) {
        this.#textUntil(token.start);
        this.#closeFrom(i, token.start);
        element.unclosed = false;
        this.#position = element.end = token.end;
        return;
      }
      if (element.tag === "table" || (TABLE_TAGS.has(element.tag) && !TABLE_TAGS.has(tag))) break;
      if (tag === "li" && (element.tag === "ul" || element.tag === "ol")) break;
    }
    this.leaf("stray", token);
  }

  finish(): Element {
    this.#textUntil(this.root.end);
    this.#closeFrom(1, this.root.end);
    return this.root;
  }

  #textUntil(end: number): void {
    if (end > this.#position) this.#top.children.push({ type: "text", start: this.#position, end });
    this.#position = end;
  }

  #endImplied(ends: string[], stops: string[], at: number): void {
    if (!ends.some((tag) => this.#openCount.get(tag))) return;
    for (let i = this.#open.length - 1; i > 0 && !stops.includes(this.#open[i]!.tag); i--) {
      if (ends.includes(this.#open[i]!.tag)) this.#closeFrom(i, at);
    }
  }

  #closeFrom(depth: number, at: number): void {
    while (this.#open.length > depth) {
      const element = this.#open.pop()!;
      element.innerEnd = element.end = at;
      element.unclosed = true;
      // V8 over-allocates an array that grows. Copying it frees most of a large tree's memory.
      element.children = element.children.slice();
      this.#count(element.tag, -1);
    }
  }

  #count(tag: string, change: number): void {
    this.#openCount.set(tag, (this.#openCount.get(tag) ?? 0) + change);
    if (VERBATIM_TAGS.has(tag)) this.#verbatimDepth += change;
  }
}

function newElement(tag: string, attrs: HtmlAttribute[], { start, end }: Range): Element {
  return {
    type: "element",
    tag,
    attrs: attrs.length > 0 ? attrs : NO_ATTRIBUTES,
    start,
    innerStart: end,
    innerEnd: end,
    end,
    children: [],
    isBlock: false,
    unclosed: false,
  };
}

/** Parses a note's HTML into a nameless root element. A leading BOM is outside the root. */
export function parseTree(html: string): Element {
  const builder = new TreeBuilder(html.startsWith("\uFEFF") ? 1 : 0, html.length);
  for (const token of tokenize(html, RAW_TEXT_TAGS)) {
    if (token.type === "start") builder.startTag(token);
    else if (token.type === "end") builder.endTag(token);
    else builder.leaf(token.type === "comment" ? "comment" : "stray", token);
  }
  return builder.finish();
}

/** The end tags that the source leaves out at the end of this node. */
export function missingEndTags(node: Node | undefined): string {
  return node?.type === "element" && node.unclosed ? `${missingEndTags(node.children.at(-1))}</${node.tag}>` : "";
}
