// Builds HTML that reads like the new blocks out of as many of the stored bytes as possible.
import { isHeadingTag } from "../tags.ts";
import { type Block, bytesOf, descendants, endTagsOf, runOf } from "../view/block.ts";
import { isLoneImage } from "../view/reader.ts";
import { align } from "./align.ts";
import { mergeCode, mergeRuns } from "./merge_inline.ts";

/** An added block waits until every removed one is known, since it may be one of those, moved. */
type Part = string | Block;

const openingOf = ({ html, start, innerStart }: Block) => html.slice(start, innerStart);
const closingOf = ({ html, innerEnd, end }: Block) => html.slice(innerEnd, end);
const contentOf = (block: Block) => block.kind === "run" ? [block] : block.children;

/** What is stored before each child, and after the last. */
function gapsOf(block: Block): string[] {
  if (block.kind === "run") return ["", ""];
  const places = block.children.map((child) => child.marker ?? child);
  const starts = [block.innerStart, ...places.map(({ end }) => end)];
  return starts.map((start, index) => block.html.slice(start, places[index]?.start ?? block.innerEnd));
}

const hasSpacer = (gap: string) => /<p[\s>]/i.test(gap);

const keepsTags = (old: Block, next: Block) =>
  (old.kind === next.kind && old.head === next.head) || (runOf(old) !== undefined && runOf(next) !== undefined);

/** The stored tags, changed as little as it takes to say what the new ones say. */
function tagsOf(old: Block, next: Block): [opening: string, closing: string] {
  const [opening, closing] = [openingOf(old), closingOf(old)];
  if (runOf(old) && runOf(next)) {
    return old.head === "figure" && !isLoneImage(runOf(next)) ? ["<p>", "</p>"] : [opening, closing];
  }
  if (old.kind === next.kind) {
    const lacksDescription = old.kind === "task" && old.children.length < next.children.length &&
      !/<\/span/i.test(closing);
    if (old.head === next.head && !lacksDescription) return [opening, closing];
    if (old.kind === "task" && !lacksDescription) return [withTick(opening, next.head === "x"), closing];
    if (old.kind === "heading") {
      return [opening.replace(/\d/, next.head), `</h${next.head}>`];
    }
  }
  return [openingOf(next), closingOf(next)];
}

function withTick(label: string, done: boolean): string {
  if (!done) return label.replace(/\s+checked(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))?(?=[\s/>])/gi, "");
  return label.replace(/<input(?:\s+type\s*=\s*(?:"[^"]*"|'[^']*'|\w+))?/i, '$& checked="checked"');
}

class Merger {
  readonly #parts: Part[] = [];
  readonly #removed: Block[] = [];

  constructor(readonly fresh: ReadonlySet<Block>) {}

  /** Returns the end tags that the block still lacks. */
  merge(old: Block, next: Block): string {
    if (old.key === next.key && !this.fresh.has(next)) return this.#parts.push(bytesOf(old)), endTagsOf(old);
    if (this.fresh.has(next) || next.marker) {
      this.#parts.push(next);
      this.#removed.push(old);
      return "";
    }
    if (old.kind === "run" && next.kind === "run") return this.#parts.push(mergeRuns(old, next)), endTagsOf(old);
    const [opening, closing] = tagsOf(old, next);
    this.#parts.push(opening);
    let lacking = "";
    if (old.kind === "code") this.#parts.push(mergeCode(old, next));
    else if (!["include", "verbatim"].includes(old.kind)) lacking = this.#children(old, next);
    else this.#parts.push(next.html.slice(next.innerStart, next.innerEnd));
    this.#parts.push(closing);
    if (closing) return "";
    const isOpen = old.kind !== "run" && opening && old.element?.unclosed;
    return old.kind === "code" ? endTagsOf(old) : lacking + (isOpen ? `</${old.element!.tag}>` : "");
  }

  #children(parent: Block, newParent: Block): string {
    const [gaps, newGaps] = [gapsOf(parent), gapsOf(newParent)];
    const steps = align(contentOf(parent), contentOf(newParent));
    const parts = this.#parts;
    // The `&nbsp;` that holds an empty cell, item or note open goes when content comes.
    if (parent.kind !== "run" && parent.children.length === 0) {
      gaps[0] = gaps[0]!.replace(/^(?:\s|&nbsp;|<\/?p>)*$/, "");
    }
    let [index, newIndex] = [0, 0];
    let lacking = "";
    let afterRemoval = false;
    let afterBareText = false;
    for (const { old, next } of steps) {
      if (!old && parent.kind === "root" && index === gaps.length - 1 && gaps[index]) {
        parts.push(lacking + closed(gaps[index]!));
        gaps[index] = lacking = "";
      }
      const gap = old ? gaps[index++]! : "";
      if (!next) {
        // An empty paragraph between two removed blocks goes with them.
        if (!afterRemoval && index > 1 && hasSpacer(gap)) parts.push(lacking + closed(gap)), lacking = "";
        this.#removed.push(old!);
        afterRemoval = true;
        continue;
      }
      const newGap = newGaps[newIndex++]!;
      // An element without an end tag was ended by the markup that followed it, and needs one once that changes.
      if (afterRemoval || !old || !keepsTags(old, next)) parts.push(lacking);
      parts.push(gap, hasSpacer(newGap) && !hasSpacer(gaps[old ? index - 1 : index]!) ? newGap : "");
      const bare = old && !this.fresh.has(next) && !next.marker
        ? old.kind === "run" ? runOf(next) !== undefined : next.kind === "run" && old.kind !== "paragraph"
        : next.kind === "run";
      // Two bare texts side by side would become one.
      const wrap: boolean = bare && afterBareText;
      if (wrap) parts.push("<p>");
      if (old) lacking = this.merge(old, next);
      else parts.push(next), lacking = "";
      if (wrap) parts.push(`${lacking}</p>`), lacking = "";
      afterBareText = bare && !wrap;
      afterRemoval = false;
    }
    const [gap, newGap] = [gaps[index]!, newGaps[newIndex]!];
    const emptied = newIndex === 0 && index > 0;
    parts.push(emptied ? newGap : hasSpacer(newGap) && !hasSpacer(gap) ? lacking + newGap + gap : gap);
    return gap.includes("<") ? "" : lacking;
  }

  get html(): string {
    const removed = new Map<string, Block[]>();
    const idOf = (block: Block) => `${block.kind} ${block.key}`;
    if (this.#parts.some((part) => typeof part !== "string")) {
      for (const block of this.#removed.flatMap((block) => [...descendants(block)]).reverse()) {
        if (!removed.has(idOf(block))) removed.set(idOf(block), []);
        removed.get(idOf(block))!.push(block);
      }
    }
    const used = new Set<Block>();
    const write = (block: Block): string => {
      const moved = this.fresh.has(block) ? undefined : removed.get(idOf(block))?.pop();
      if (moved && ![...descendants(moved)].some((inner) => used.has(inner))) {
        for (const inner of descendants(moved)) used.add(inner);
        return bytesOf(moved) + endTagsOf(moved);
      }
      // A copy. Two list items or headings must not share an id.
      if (block.marker) return withoutIds(block) + endTagsOf(block);
      if (block.children.length === 0) return bytesOf(block) + endTagsOf(block);
      const gaps = gapsOf(block);
      const inner = block.children.map((child, index) => gaps[index] + write(child)).join("") + gaps.at(-1);
      return openingOf(block) + inner +
        (closingOf(block) || (block.element?.unclosed ? `</${block.element.tag}>` : ""));
    };
    return this.#parts.map((part) => typeof part === "string" ? part : write(part)).join("");
  }
}

/** An empty paragraph that is never closed would take in the text after it. */
const closed = (gap: string) => /<p>(?![^]*<\/p>)/i.test(gap.slice(-100)) ? `${gap}</p>` : gap;

function withoutIds(block: Block): string {
  const html = bytesOf(block).replace(/(<li[^<>]*?)\s+data-list-item-id="[^"]*"/g, "$1");
  return isHeadingTag(block.element?.tag ?? "") ? html.replace(/^(<h[^<>]*?)\s+id="[^"]*"/, "$1") : html;
}

/** The blocks in `fresh` are written as they were rendered, with nothing taken from the stored ones. */
export function mergeBlocks(root: Block, newRoot: Block, fresh: ReadonlySet<Block>): string {
  const merger = new Merger(fresh);
  merger.merge(root, newRoot);
  return merger.html;
}
