// The last check of every edit. It compares the note before and after, and relies on none of the code that made the change.
import { firstIndex } from "../../lib/binary_search.ts";
import { quote, UserError } from "../../lib/errors.ts";
import { commonEnds } from "../diff.ts";
import type { Range } from "../splice.ts";
import { type Element, elementsIn, type Node, parseTree } from "../tree.ts";
import type { Block } from "../view/block.ts";
import type { ParsedNote } from "../view/note.ts";
import { isHiddenData } from "../view/raw.ts";
import { flagOf } from "../view/styling.ts";
import { isFormatting } from "./prune.ts";

function countEach(items: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

function assertKept(needed: string[], present: () => string[]): void {
  if (needed.length === 0) return;
  const counts = countEach(present());
  const lost = countEach(needed).entries().find(([item, count]) => (counts.get(item) ?? 0) < count);
  if (!lost) return;
  throw new UserError(
    `This change would also lose ${quote(lost[0])}, in a part of the note that it does not mention. ` +
      "Close any tag, comment or fence that the new text opens, or make the change in smaller edits.",
  );
}

/** The tags that Markdown stands for. A change nearby may rightly add or remove them. */
const MARKDOWN_TAGS =
  /^(?:p|h\d|[uo]l|li|blockquote|pre|code|table|t(?:head|body|foot|[rdh])|figure|[bh]r|[bis]|strong|em|del|strike|label|input|span|)$/;

/** What must not vanish of an element: itself, what it refers to, and the attributes that the view does not show. */
function inventoryOf(element: Element): string[] {
  const isStyled = flagOf(element) !== undefined;
  const attrs = element.attrs.filter((attr) =>
    isHiddenData(attr)
      ? attr.name !== "data-list-item-id"
      : /^(?:href|src|data-(?:url|note-id|attachment-id))$/.test(attr.name) || (isStyled && attr.name === "style")
  );
  const items = attrs.map(({ name, value }) => `${name}="${value}"`);
  return MARKDOWN_TAGS.test(element.tag) ? items : [`<${element.tag}>`, ...items];
}

/** Tags are left out, since one such as `<br>` is spelled in Markdown or in HTML depending on its neighbours. */
const wordsOf = (text: string) => text.replace(/<\/?[a-z]+>/g, " ").match(/\p{L}[\p{L}\p{N}]*/gu) ?? [];
const withoutMarkers = (line: string) => line.replace(/^(?:[ >]|[-+] |\d+[.)] )+/, "");

/** The lines of `view` that `edited` no longer has, or has fewer times, with their places in `view`. */
function compareLines(view: string, edited: string): { touched: Range[]; untouched: string[] } {
  const lines = view.split("\n");
  const [before, after] = [lines, edited.split("\n")].map((all) => countEach(all.map(withoutMarkers)));
  const [touched, untouched] = [[] as Range[], [] as string[]];
  let start = 0;
  for (const line of lines) {
    const text = withoutMarkers(line);
    const isBlank = /^[ >]*$/.test(line);
    if (isBlank || (after!.get(text) ?? 0) >= before!.get(text)!) untouched.push(text);
    else touched.push({ start, end: start + line.length });
    start += line.length + 1;
  }
  return { touched, untouched };
}

/** The stored ranges of the outermost blocks that no touched line lies in. */
function untouchedRanges(root: Block, touched: Range[]): Range[] {
  const ranges: Range[] = [];
  const visit = (block: Block): void => {
    const { kind, from, to, children } = block;
    const next = touched[firstIndex(touched.length, (i) => touched[i]!.end >= from)];
    // A list may be joined with its neighbour, and a group of rows has no place in the view.
    const isWhole = kind !== "root" && kind !== "list" && kind !== "rows";
    if (isWhole && from < to && !(next && next.start < to)) ranges.push(block);
    else children.forEach(visit);
  };
  visit(root);
  return ranges;
}

/** Refuses a result that lacks a word, element, reference or hidden attribute of the lines that the edit left alone. */
export function assertKeepsUntouched(note: ParsedNote, edited: string, result: { html: string; view: string }): void {
  const { touched, untouched } = compareLines(note.view, edited);
  const resultLines = countEach(result.view.split("\n").map(withoutMarkers));
  const isIntact = countEach(untouched).entries().every(([line, count]) => !line || resultLines.get(line)! >= count);
  if (!isIntact) assertKept(wordsOf(untouched.join("\n")), () => wordsOf(result.view));
  // A block whose bytes are all there needs no closer look.
  let searchFrom = 0;
  const ranges = untouchedRanges(note.root, touched);
  const areCopied = ranges.every(({ start, end }) => {
    const at = result.html.indexOf(note.html.slice(start, end), searchFrom);
    searchFrom = at + end - start;
    return at >= 0;
  });
  if (areCopied) return;
  const isUntouched = ({ start }: Node) =>
    (ranges[firstIndex(ranges.length, (i) => ranges[i]!.end > start)]?.start ?? Infinity) <= start;
  assertKept(
    elementsIn(note.tree).filter(isUntouched).flatMap(inventoryOf),
    () => elementsIn(parseTree(result.html)).flatMap(inventoryOf),
  );
}

/** Refuses a result in which removing emptied formatting took text or any other element with it. */
export function assertOnlyFormattingGone(spliced: string, pruned: string): void {
  if (spliced === pruned) return;
  const [before, after] = [spliced, pruned].map((html) =>
    elementsIn(parseTree(html)).filter((each) => each.tag && each.tag !== "input" && !isFormatting(each))
      .map(({ tag }) => `<${tag}>`)
  );
  assertKept(before!, () => after!);
  const [words, wordsLeft] = [spliced, pruned].map((html) => html.replace(/<[^<>]*>|&nbsp;|[\s\\()[\]]/g, ""));
  if (words !== wordsLeft) assertKept([words!.slice(commonEnds(words!, wordsLeft!)[0]).slice(0, 30)], () => []);
}
