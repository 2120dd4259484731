import { type Element, missingEndTags, type Range } from "../tree.ts";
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
  | "include"
  | "verbatim"
  /** An element that is shown as its HTML tags around Markdown. */
  | "raw";

/**
 * A unit of the view and its place in the HTML. What lies between a block's children is never shown: white space, empty
 * paragraphs and stray end tags.
 */
export interface Block extends Range {
  kind: Kind;
  /** What the view says about the markup around the content: a level, a language, a tick, a start tag. */
  head: string;
  /** Blocks with the same key read the same. */
  key: number;
  /** The whole HTML that the offsets are in. */
  html: string;
  innerStart: number;
  innerEnd: number;
  children: Block[];
  /** Of a run. */
  pieces: Piece[];
  /** Of a code block. */
  code: string;
  element: Element | undefined;
  /** Of a stored block among newly rendered ones: the place that it takes in their HTML. */
  marker?: Range;
  /** Its place in the view, once that is written. */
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
  ofBlock({ kind, head, children, pieces, code }: Block): number {
    if (kind === "paragraph") return children[0]!.key;
    let description = `${kind} ${head}\n${code}`;
    for (const { key } of pieces) description += key[0] === "\0" ? `${key}\x01` : key;
    for (const { key } of children) description += ` ${key}`;
    return this.of(description);
  }
}

export const bytesOf = ({ html, start, end }: Block): string => html.slice(start, end);

/** What must follow the block's bytes before anything new can. */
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
