import type { Range } from "../splice.ts";
import { type Element, missingEndTags } from "../tree.ts";
import type { Piece } from "./pieces.ts";

export type Kind =
  | "root"
  /** Inline content, without the element around it. */
  | "run"
  /** A `<p>`, or the `<figure>` that the editor puts around an image on a line of its own. */
  | "paragraph"
  | "heading"
  | "quote"
  | "list"
  | "item"
  /** A to-do's label: its checkbox and its first line. */
  | "task"
  | "code"
  | "table"
  | "rows"
  | "row"
  | "cell"
  | "footnotes"
  | "footnote"
  /** Without content; `head` is all there is to show. */
  | "rule"
  /** An included note or attachment, or a link preview's card. */
  | "include"
  | "verbatim"
  /** An element that is shown as its HTML tags around Markdown. */
  | "raw";

/**
 * One block of the Markdown view, with its range in the HTML. Two blocks "read the same" if the view shows them alike.
 * What lies between a block's children is never shown: white space, empty paragraphs and stray end tags.
 */
export interface Block extends Range {
  kind: Kind;
  /** The part of the block's own markup that the view shows: a heading level, a language, a tick or a start tag. */
  head: string;
  /** Blocks with the same key read the same. */
  key: number;
  /** The whole HTML that the offsets are in. */
  html: string;
  innerStart: number;
  innerEnd: number;
  children: Block[];
  /** The inline content of a run. */
  pieces: Piece[];
  /** The text of a code block. */
  code: string;
  element: Element | undefined;
  /** The caption of a table. It lies outside the table's inner range. */
  caption?: Block;
  /** Set on a stored block that is put among newly rendered ones: the range of its placeholder in their HTML. */
  placeholder?: Range;
  /** The block's range in the view. Set by `writeMarkdown`. */
  from: number;
  to: number;
}

/** Gives equal numbers to equal descriptions, across all the documents of one edit. */
export class Keys {
  readonly #known = new Map<string, number>();

  of(description: string): number {
    let key = this.#known.get(description);
    if (key === undefined) this.#known.set(description, key = this.#known.size);
    return key;
  }

  /** A paragraph reads the same with and without its `<p>`. */
  ofBlock({ kind, head, children, pieces, code, caption }: Block): number {
    if (kind === "paragraph") return children[0]!.key;
    let description = `${kind} ${head}${caption?.key ?? ""}\n${code}`;
    for (const { key } of pieces) description += key[0] === "\0" ? `${key}\x01` : key;
    for (const { key } of children) description += ` ${key}`;
    return this.of(description);
  }
}

export const bytesOf = ({ html, start, end }: Block): string => html.slice(start, end);
export const openingOf = ({ html, start, innerStart }: Block): string => html.slice(start, innerStart);
export const closingOf = ({ html, innerEnd, end }: Block): string => html.slice(innerEnd, end);

/** The HTML before each child, and after the last. A run counts as its own only child. */
export function gapsOf(block: Block): string[] {
  if (block.kind === "run") return ["", ""];
  const ranges = block.children.map((child) => child.placeholder ?? child);
  const starts = [block.innerStart, ...ranges.map(({ end }) => end)];
  return starts.map((start, index) => block.html.slice(start, ranges[index]?.start ?? block.innerEnd));
}

export const keysOf = <Key>(items: { key: Key }[]): Key[] => items.map(({ key }) => key);

/** The end tags that the source leaves out at the end of the block. They must be written before anything new. */
export function endTagsOf(block: Block): string {
  if (block.kind !== "run" && block.element) return missingEndTags(block.element);
  const unclosed = block.pieces.filter(({ type, end }) => type !== "open" && end === block.end).at(-1)?.element;
  return block.kind === "run" ? missingEndTags(unclosed) : block.children.slice(-1).map(endTagsOf).join("");
}

/** The inline content of a run or paragraph. */
export function runOf(block: Block | undefined): Block | undefined {
  return block?.kind === "paragraph" ? block.children[0] : block?.kind === "run" ? block : undefined;
}

export function* descendants(block: Block): Generator<Block> {
  for (const stack = [block]; stack.length;) {
    const next = stack.pop()!;
    yield next;
    for (let index = next.children.length - 1; index >= 0; index--) stack.push(next.children[index]!);
  }
}
