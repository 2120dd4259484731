// Builds HTML that reads like the new blocks from as many of the stored bytes as possible.
//
// Throughout, `old` is a stored block and `next` is the newly rendered block that it should become. A gap is the HTML
// between two blocks, which the view does not show. A spacer is an empty paragraph in a gap.
import { once } from "../../lib/once.ts";
import { type Block, bytesOf, endTagsOf, gapsOf, runOf } from "../view/block.ts";
import { addedBlockWriter } from "./added_blocks.ts";
import { align } from "./align.ts";
import { mergeCode, mergeRuns } from "./merge_inline.ts";
import { mergeTags } from "./merge_tags.ts";

interface Merge {
  /** Finished HTML, and added blocks. Those are written last, because each may turn out to be a removed block, moved. */
  output: (string | Block)[];
  removed: Block[];
  /** New blocks to write as they were rendered, with nothing taken from the stored ones. */
  fresh: ReadonlySet<Block>;
  /** The cells of added rows that stand in a column of header cells. */
  headerCells: Set<Block>;
}

export function mergeBlocks(root: Block, newRoot: Block, fresh: ReadonlySet<Block>): string {
  const merge: Merge = { output: [], removed: [], fresh, headerCells: new Set() };
  mergeBlock(merge, root, newRoot);
  const writeAdded = addedBlockWriter(merge.removed, fresh, merge.headerCells);
  return merge.output.map((item) => typeof item === "string" ? item : writeAdded(item)).join("");
}

/** Whether `next` is written whole instead of being merged: it is fresh, or is itself a stored block. */
const replacesWhole = ({ fresh }: Merge, next: Block) => fresh.has(next) || next.placeholder !== undefined;

/** Writes `old`, changed to read like `next`. Returns the end tags that the written HTML leaves out. */
function mergeBlock(merge: Merge, old: Block, next: Block): string {
  const { output } = merge;
  if (old.key === next.key && !merge.fresh.has(next)) {
    output.push(bytesOf(old));
    return endTagsOf(old);
  }
  if (replacesWhole(merge, next)) {
    output.push(next);
    merge.removed.push(old);
    return "";
  }
  if (old.kind === "run" && next.kind === "run") {
    output.push(mergeRuns(old, next));
    return endTagsOf(old);
  }

  const [opening, closing] = mergeTags(old, next);
  output.push(opening);
  let missingInside = "";
  if (old.kind === "code") output.push(mergeCode(old, next));
  else if (old.kind === "include" || old.kind === "verbatim") {
    output.push(next.html.slice(next.innerStart, next.innerEnd));
  } else missingInside = new ChildMerger(merge, old, next).run();
  output.push(closing);

  if (closing) return "";
  if (old.kind === "code") return endTagsOf(old);
  const isUnclosed = old.kind !== "run" && opening && old.element?.unclosed;
  return isUnclosed ? `${missingInside}</${old.element!.tag}>` : missingInside;
}

const childrenOf = (block: Block) => block.kind === "run" ? [block] : block.children;

const hasSpacer = (gap: string) => /<p[\s>]/i.test(gap);

/** Column widths, and row groups that Markdown has no syntax for. */
const holdsTableParts = (gap: string) => /<\/?(?:colgroup|thead|tbody|tfoot)/i.test(gap);

/** A spacer without an end tag would swallow the text after it. */
const closeSpacer = (gap: string) => /<p>(?![^]*<\/p>)/i.test(gap.slice(-100)) ? `${gap}</p>` : gap;

const keepsTags = (old: Block, next: Block) =>
  (old.kind === next.kind && old.head === next.head) || (runOf(old) !== undefined && runOf(next) !== undefined);

/** Whether merging these two gives text without an element around it. */
function mergesToBareText(old: Block, next: Block): boolean {
  if (old.kind === "run") return runOf(next) !== undefined;
  return next.kind === "run" && old.kind !== "paragraph";
}

/** Merges the children of two blocks from first to last, and keeps the stored gaps between them. */
class ChildMerger {
  readonly #oldGaps: string[];
  readonly #newGaps: string[];
  /** How many old and new children are done, which is also the index of the gap before the next one. */
  #oldDone = 0;
  #newDone = 0;
  /** Left out by the last child written. The stored markup after it implied them, so they are due once that changes. */
  #missingEndTags = "";
  #afterRemoval = false;
  #afterBareText = false;
  readonly #headerColumns = once(() => {
    const rows = this.oldParent.children;
    return [...rows[0]?.children.keys() ?? []].filter((index) =>
      rows.every((row) => row.children[index]?.element?.tag === "th")
    );
  });

  constructor(readonly merge: Merge, readonly oldParent: Block, readonly newParent: Block) {
    this.#oldGaps = gapsOf(oldParent);
    this.#newGaps = gapsOf(newParent);
    // The editor puts `&nbsp;` in an empty cell, item or note. Real content replaces it.
    if (childrenOf(oldParent).length === 0 && /^(?:\s|&nbsp;|<\/?p>)*$/.test(this.#oldGaps[0]!)) this.#oldGaps[0] = "";
  }

  /** Returns the end tags that the last child leaves out. */
  run(): string {
    for (const { old, next } of align(childrenOf(this.oldParent), childrenOf(this.newParent))) {
      if (old && next) this.#update(old, next);
      else if (old) this.#remove(old);
      else this.#add(next!);
      this.#afterRemoval = !next;
    }
    const oldGap = this.#oldGaps[this.#oldDone]!;
    const newGap = this.#newGaps[this.#newDone]!;
    const isEmptied = this.#newDone === 0 && this.#oldDone > 0;
    if (isEmptied) this.#write(newGap);
    else if (hasSpacer(newGap) && !hasSpacer(oldGap)) this.#write(this.#missingEndTags, newGap, oldGap);
    else this.#write(oldGap);
    return oldGap.includes("<") ? "" : this.#missingEndTags;
  }

  #update(old: Block, next: Block): void {
    const oldGap = this.#oldGaps[this.#oldDone++]!;
    if (this.#afterRemoval || !keepsTags(old, next)) this.#closePrevious();
    this.#write(oldGap);
    this.#writeNewSpacer(oldGap);
    const isBareText = replacesWhole(this.merge, next) ? next.kind === "run" : mergesToBareText(old, next);
    this.#writeChild(old, next, isBareText);
  }

  #remove(old: Block): void {
    const isFirst = this.#oldDone === 0;
    const oldGap = this.#oldGaps[this.#oldDone++]!;
    // A spacer after a block that stays is kept. One between two removed blocks goes with them.
    if ((!isFirst && !this.#afterRemoval && hasSpacer(oldGap)) || holdsTableParts(oldGap)) {
      this.#closePrevious();
      this.#write(closeSpacer(oldGap));
    }
    this.merge.removed.push(old);
  }

  #add(next: Block): void {
    // The editor drops a header column unless every row has its cell.
    for (const index of next.kind === "row" ? this.#headerColumns() : []) {
      this.merge.headerCells.add(next.children[index]!);
    }
    this.#closePrevious();
    // At the end of the note, new blocks go after everything that is stored, spacers included.
    if (this.oldParent.kind === "root" && this.#oldDone === this.oldParent.children.length) {
      this.#write(closeSpacer(this.#oldGaps[this.#oldDone]!));
      this.#oldGaps[this.#oldDone] = "";
    }
    this.#writeNewSpacer(this.#oldGaps[this.#oldDone]!);
    this.#writeChild(undefined, next, next.kind === "run");
  }

  /** Writes the gap before the next new child, if it brings a spacer that the stored gap lacks. */
  #writeNewSpacer(oldGap: string): void {
    const newGap = this.#newGaps[this.#newDone++]!;
    if (hasSpacer(newGap) && !hasSpacer(oldGap)) this.#write(newGap);
  }

  #writeChild(old: Block | undefined, next: Block, isBareText: boolean): void {
    // Two bare texts side by side would become one.
    const needsParagraph = isBareText && this.#afterBareText;
    if (needsParagraph) this.#write("<p>");
    if (old) this.#missingEndTags = mergeBlock(this.merge, old, next);
    else this.#write(next);
    if (needsParagraph) {
      this.#closePrevious();
      this.#write("</p>");
    }
    this.#afterBareText = isBareText && !needsParagraph;
  }

  #closePrevious(): void {
    this.#write(this.#missingEndTags);
    this.#missingEndTags = "";
  }

  #write(...items: (string | Block)[]): void {
    this.merge.output.push(...items);
  }
}
