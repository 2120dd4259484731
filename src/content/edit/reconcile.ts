// The one way from an edited view back to HTML: render what changed, merge it into the stored bytes, and check.
import { UserError } from "../../core/errors.ts";
import { checkSize } from "../limits.ts";
import type { Footnote } from "../markdown/editor_markup.ts";
import { type Branch, type Context, MarkdownDocument } from "../markdown/render.ts";
import { attribute, type Node } from "../tree.ts";
import type { Block, Keys } from "../view/block.ts";
import type { Note } from "../view/note.ts";
import { footnoteLabel } from "../view/pieces.ts";
import { readBlocks } from "../view/reader.ts";
import { mergeBlocks } from "./merge_blocks.ts";

const KEPT = /^<hr data-unchanged="(\d+)">$/;
const MAX_ATTEMPTS = 12;

export function contextOf(note: Note): Context {
  const footnotes = new Map<string, Footnote>();
  let hasH1 = false;
  const visit = (node: Node) => {
    if (node.type !== "element") return;
    const label = footnoteLabel(node);
    if (label) footnotes.set(label, { index: Number(label), id: attribute(node, "data-footnote-id")! });
    hasH1 ||= node.tag === "h1";
    node.children.forEach(visit);
  };
  visit(note.tree);
  return { footnotes, hasH1 };
}

/**
 * Puts a marker in the place of each top-level block whose Markdown is unchanged. Such a block is not rendered, which
 * saves the time, and keeps it safe even where its HTML is too broken to come back from Markdown the same.
 */
function markUnchanged({ text, branches }: MarkdownDocument, note: Note): Branch[] {
  const { view, root: { children: blocks } } = note;
  const firstLine = (source: string, from: number) => source.slice(from, from + 200).split("\n", 1)[0]!;
  const byFirstLine = Map.groupBy(blocks.keys(), (index) => firstLine(view, blocks[index]!.from));
  const lineStarts = [0, ...text.matchAll(/\n/g).map(({ index }) => index + 1), text.length];
  const endOf = ({ token }: Branch) => {
    let end = lineStarts[token.map![1]]!;
    while (end > 0 && " \n".includes(text[end - 1]!)) end--;
    return end;
  };
  const byEnd = new Map(branches.map((branch, index) => [endOf(branch), index]));
  const marked: Branch[] = [];
  for (let at = 0, expected = 0; at < branches.length; at++) {
    const branch = branches[at]!;
    const start = lineStarts[branch.token.map![0]]!;
    const lastBranch = (index: number) => {
      const block = blocks[index];
      const last = block && block.kind !== "footnotes" ? byEnd.get(start + block.to - block.from) : undefined;
      return last !== undefined && text.startsWith(view.slice(block!.from, block!.to), start) ? last : undefined;
    };
    const index = lastBranch(expected) !== undefined
      ? expected
      : byFirstLine.get(firstLine(text, start))?.slice(0, 20).find((index) => lastBranch(index) !== undefined);
    if (index === undefined) marked.push(branch);
    else {
      marked.push({ ...branch, type: "html", text: `<hr data-unchanged="${index}">` });
      at = lastBranch(index)!;
      expected = index + 1;
    }
  }
  return marked;
}

/** Replaces the markers with the stored blocks. Returns how many it found. */
function restoreUnchanged(block: Block, stored: Block[], keys: Keys): number {
  let count = 0;
  block.children.forEach((child, index) => {
    const marker = child.kind === "verbatim" && KEPT.exec(child.head);
    const original = marker && stored[Number(marker[1])];
    if (original) block.children[index] = { ...original, marker: child }, count++;
    else count += restoreUnchanged(child, stored, keys);
  });
  if (count > 0) block.key = keys.ofBlock(block);
  return count;
}

/** The wanted blocks, from the outermost to the smallest, around the first place where the result reads differently. */
function pathToFault(result: Block, wanted: Block): Block[] {
  const index = wanted.children.findIndex((child, index) => child.key !== result.children[index]?.key);
  const [got, child] = [result.children[index], wanted.children[index] ?? wanted.children.at(-1)];
  if (!child) return [];
  return [child, ...got?.kind === child.kind ? pathToFault(got, child) : []];
}

/** HTML that reads as `markdown`, and differs from the note's only where the two read differently. */
export function reconcile(note: Note, markdown: string): string {
  if (markdown.trim() === note.view.trim()) return note.html;
  const { root, keys } = note;
  const document = new MarkdownDocument(checkSize(markdown).replaceAll("\0", "\uFFFD"), contextOf(note));
  const branches = markUnchanged(document, note);
  const wanted = readBlocks(document.render(branches), keys);
  const found = restoreUnchanged(wanted, root.children, keys);
  const fresh = new Set<Block>();
  for (
    let attempt = 0;
    attempt < MAX_ATTEMPTS && found === branches.filter(({ type }) => type === "html").length;
    attempt++
  ) {
    const html = mergeBlocks(root, wanted, fresh);
    const result = readBlocks(checkSize(html), keys);
    if (result.key === wanted.key) return html;
    // The stored markup is too broken to take the change: render the smallest block around it anew.
    const block = pathToFault(result, wanted).findLast((block) => !fresh.has(block));
    if (!block) break;
    fresh.add(block);
  }
  throw new UserError(
    "This change could not be made without altering other parts of the note, so nothing was changed. " +
      "Close any HTML tag that the new text opens, or make the change in smaller edits.",
  );
}
