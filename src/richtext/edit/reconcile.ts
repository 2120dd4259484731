// Turns an edited view back into HTML: renders what changed, merges it into the stored bytes, and checks the result.
import { decodeHTML } from "entities";
import { UserError } from "../../lib/errors.ts";
import { checkSize, checkTags } from "../limits.ts";
import type { Footnote } from "../markdown/editor_markup.ts";
import { unlinkedAddressesIn } from "../markdown/prose_rules.ts";
import { type Context, MarkdownDocument } from "../markdown/render.ts";
import { attribute, type Node } from "../tree.ts";
import type { Block } from "../view/block.ts";
import type { ParsedNote } from "../view/note.ts";
import { footnoteLabel } from "../view/pieces.ts";
import { readBlocks } from "../view/reader.ts";
import { writeMarkdown } from "../view/writer.ts";
import { formulaOf } from "../visible.ts";
import { assertNoBrokenSyntax } from "./broken_syntax.ts";
import { restoreHiddenData } from "./hidden_data.ts";
import { assertKeepsUntouched } from "./losses.ts";
import { mergeBlocks } from "./merge_blocks.ts";
import { changeNarrowed } from "./narrow.ts";
import { markUnchanged, restoreMisread, restoreUnchanged } from "./unchanged.ts";

const MAX_ATTEMPTS = 12;

export function contextOf(note: ParsedNote): Context {
  const footnotes = new Map<string, Footnote>();
  const formulas = new Set<string>();
  let hasH1 = false;
  const visit = (node: Node) => {
    if (node.type !== "element") return;
    const label = footnoteLabel(node);
    if (label) footnotes.set(label, { index: Number(label), id: attribute(node, "data-footnote-id")! });
    hasH1 ||= node.tag === "h1";
    const formula = formulaOf(note.html, node);
    if (formula) formulas.add(decodeHTML(note.html.slice(formula.start, formula.end)).replace(/\s+/g, " ").trim());
    node.children.forEach(visit);
  };
  visit(note.tree);
  // What the note also has as text between dollar signs must stay text.
  for (const text of formulas.size ? note.html.split("$").slice(1, -1) : []) formulas.delete(decodeHTML(text));
  return { footnotes, hasH1, formulas, unlinkedAddresses: unlinkedAddressesIn(note.view) };
}

/** The wanted blocks, from the outermost to the smallest, around the first place where the result reads differently. */
function pathToMismatch(result: Block, wanted: Block): Block[] {
  const index = wanted.children.findIndex((child, index) => child.key !== result.children[index]?.key);
  const [got, child] = [result.children[index], wanted.children[index] ?? wanted.children.at(-1)];
  if (!child) return [];
  return [child, ...got?.kind === child.kind ? pathToMismatch(got, child) : []];
}

/** Merges, then parses the result. While that differs from `wanted`, retries with one more block rendered afresh. */
function mergeChecked({ root, keys }: ParsedNote, wanted: Block): Block {
  const fresh = new Set<Block>();
  while (fresh.size < MAX_ATTEMPTS) {
    const result = readBlocks(checkSize(mergeBlocks(root, wanted, fresh)), keys);
    if (result.key === wanted.key) return result;
    const block = pathToMismatch(result, wanted).findLast((block) => !fresh.has(block));
    if (!block) break;
    fresh.add(block);
  }
  throw cannotMerge();
}

function cannotMerge(): UserError {
  return new UserError(
    "This change could not be made without altering other parts of the note. " +
      "Close any HTML tag that the new text opens, or make the change in smaller edits.",
  );
}

/** Whether every line that the edit left alone is still there in the result. */
function keepsLines(before: string, edited: string, result: string): boolean {
  const linesOf = (text: string) => text.replace(/^[ >\d.)+-]+/gm, "").split("\n");
  const [old, now] = [new Set(linesOf(before)), new Set(linesOf(result))];
  return linesOf(edited).every((line) => line === "" || now.has(line) || !old.has(line));
}

/** Returns HTML whose view is `markdown`. It differs from the note's HTML only where the views differ. */
export function reconcile(note: ParsedNote, markdown: string): string {
  if (markdown.trim() === note.view.trim()) return note.html;
  const text = checkSize(markdown).replaceAll("\0", "\uFFFD");
  const context = contextOf(note);
  return changeNarrowed(note, text, (part, partText) => renderAndMerge(part, partText, context)) ??
    renderAndMerge(note, text, context);
}

function renderAndMerge(note: ParsedNote, markdown: string, context: Context): string {
  const { root, keys, view } = note;
  checkTags(markdown, note.html);
  const document = new MarkdownDocument(markdown, context);
  const nodes = markUnchanged(document, note);
  const wanted = readBlocks(document.render(nodes), keys);
  const placeholders = nodes.filter(({ type }) => type === "html").length;
  if (restoreUnchanged(wanted, root.children, keys) !== placeholders) throw cannotMerge();
  const result = mergeChecked(note, wanted);
  const resultView = writeMarkdown(result);
  const misread = !keepsLines(view, markdown, resultView);
  if (misread) restoreMisread(wanted, root, readBlocks(new MarkdownDocument(view, context).render(), keys), keys);
  assertNoBrokenSyntax(root, wanted, view, markdown);
  const final = misread ? mergeChecked(note, wanted) : result;
  const html = restoreHiddenData(note.html, note.tree, final.html);
  assertKeepsUntouched(note, markdown, { html, view: misread ? writeMarkdown(final) : resultView });
  return html;
}
