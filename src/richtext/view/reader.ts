// Recognises the editor's markup. An element that does not fit its pattern exactly becomes a raw block.
import { readHtmlText } from "../mapped_text.ts";
import type { Range } from "../splice.ts";
import { ADMONITIONS, isHeadingTag, languageName, VOID_TAGS } from "../syntax.ts";
import { attribute, type Element, type Node, nodesIn, parseTree, textsIn } from "../tree.ts";
import type { Block, Keys, Kind } from "./block.ts";
import { includeOf, previewOf } from "./embeds.ts";
import { piecesOf } from "./pieces.ts";
import { hasOnly, onlyElements, startTag, verbatim } from "./raw.ts";
import { readFootnotes, readList } from "./read_lists.ts";
import { readTable } from "./read_table.ts";
import { flagOf, isPastedSpan } from "./styling.ts";

const NONE: never[] = [];

export class Reader {
  #footnotesSeen = false;

  constructor(readonly html: string, readonly keys: Keys) {}

  /** `inner` is the element whose content the children are, when that is not `outer` itself. */
  block(kind: Kind, head: string, outer: Element | Range, children: Block[], inner = outer, content?: Partial<Block>) {
    const block: Block = {
      kind,
      head,
      key: 0,
      html: this.html,
      start: outer.start,
      end: outer.end,
      innerStart: "innerStart" in inner ? inner.innerStart : inner.start,
      innerEnd: "innerEnd" in inner ? inner.innerEnd : inner.end,
      // Copied, because V8 over-allocates an array that grows.
      children: children.length > 0 ? children.slice() : NONE,
      pieces: content?.pieces?.slice() ?? NONE,
      code: content?.code ?? "",
      element: "tag" in outer ? outer : undefined,
      caption: content?.caption,
      from: 0,
      to: 0,
    };
    block.key = this.keys.ofBlock(block);
    return block;
  }

  blocks(nodes: Node[], topLevel = false): Block[] {
    const blocks: Block[] = [];
    let inline: Node[] = [];
    const flush = () => {
      const pieces = inline.length ? piecesOf(this.html, inline) : NONE;
      if (pieces.length) {
        const range = { start: inline[0]!.start, end: inline.at(-1)!.end };
        blocks.push(this.block("run", "", range, NONE, range, { pieces }));
      }
      inline = [];
    };
    for (const node of nodes) {
      if (node.type !== "element" || !node.isBlock) inline.push(node);
      else {
        flush();
        if (node.tag === "colgroup" && flagOf(node) !== undefined) continue;
        const block = this.#element(node, topLevel);
        if (block) blocks.push(block);
      }
    }
    flush();
    return blocks;
  }

  #element(element: Element, topLevel: boolean): Block | undefined {
    const { tag } = element;
    if (tag === "pre") {
      return this.#code(element) ?? this.block("verbatim", verbatim(this.html, element), element, NONE);
    }
    if (tag === "hr" && hasOnly(element)) return this.block("rule", "", element, NONE);
    if (VOID_TAGS.has(tag)) return this.block("verbatim", startTag(element), element, NONE);
    const footnotes = tag === "ol" && topLevel && !this.#footnotesSeen && readFootnotes(this, element);
    if (footnotes) {
      this.#footnotesSeen = true;
      return footnotes;
    }
    const special = tag === "ul" || tag === "ol"
      ? readList(this, element)
      : (tag === "table" || tag === "figure") && readTable(this, element);
    if (special) return special;

    const children = this.blocks(element.children);
    const className = hasOnly(element, "class") ? attribute(element, "class")?.trim() || "" : undefined;
    const inline = !element.children.some((node) => node.type === "element" && node.isBlock);
    if (tag === "p" && className === "") return children[0] && this.block("paragraph", "", element, children);
    if (isHeadingTag(tag) && className === "" && inline) return this.block("heading", tag[1]!, element, children);
    if (tag === "blockquote" && className === "") return this.block("quote", "", element, children);
    const admonition = tag === "aside" && ADMONITIONS.find((type) => className === `admonition ${type}`);
    if (admonition) return this.block("quote", admonition, element, children);
    if (tag === "figure" && className === "image" && inline && isLoneImage(children[0])) {
      return this.block("paragraph", "figure", element, children);
    }
    const include = (tag === "section" || tag === "figure") &&
      (includeOf(this.html, element) ?? previewOf(this.html, element, "card"));
    return include
      ? this.block("include", include, element, NONE)
      : this.block("raw", startTag(element), element, children);
  }

  #code(pre: Element): Block | undefined {
    const [only, ...others] = onlyElements(this.html, pre) ?? [];
    const inner = only?.tag === "code" && others.length === 0 ? only : pre;
    const className = attribute(inner, "class") || undefined;
    const mime = className && /^language-([\w+#.-]+)$/.exec(className)?.[1];
    if (!hasOnly(pre) || !hasOnly(inner, "class") || (className && !mime)) return;
    if (!nodesIn(inner).drop(1).every((node) => node.type === "element" ? isPastedSpan(node) : node.type === "text")) {
      return;
    }
    const code = readHtmlText(this.html, textsIn(inner), true).text;
    return this.block("code", languageName(mime), pre, NONE, inner, { code });
  }
}

export const isLoneImage = (run: Block | undefined): boolean =>
  run?.pieces.length === 1 && run.pieces[0]!.form === "image";

export function readBlocks(html: string, keys: Keys, tree: Element = parseTree(html)): Block {
  const reader = new Reader(html, keys);
  return reader.block("root", "", { start: 0, end: html.length }, reader.blocks(tree.children, true), tree);
}
