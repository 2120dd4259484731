import type { MarkdownNode } from "../markdown/render.ts";
import { type Block, descendants } from "../view/block.ts";
import type { ParsedNote } from "../view/note.ts";

/** `rows` goes in at the offset `at` of the view. `rest` is what the text has after its rows. */
type Continuation = { at: number; rows: string; rest: string };

const isTable = ({ kind, element }: Block) => kind === "table" || (kind === "raw" && element!.tag === "table");

/** The table that a block is, or ends with. */
function lastTableOf(block: Block): Block | undefined {
  if (isTable(block)) return block;
  const last = block.children.findLast(({ element }) => element?.tag !== "figcaption");
  return last && lastTableOf(last);
}

function toHtmlRow(line: string): string {
  const cells = line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/);
  return `<tr>${cells.map((cell) => `<td>${cell.trim() || "&nbsp;"}</td>`).join("")}</tr>`;
}

/**
 * Where `text` opens with pipe rows or `<tr>` rows and a table ends at the offset `end` of the view, says how they continue
 * it. `first` is the first block of `text`.
 */
export function continueTable(
  note: ParsedNote,
  end: number,
  text: string,
  first?: MarkdownNode,
): Continuation | undefined {
  const pipes = first?.type === "paragraph" ? /^\|.*(?:\n *\|.*)*/.exec(text)?.[0] : undefined;
  const typed = pipes ?? /^(?:<tr[\s>][^]*?<\/tr>\s*)+/i.exec(text)?.[0].trimEnd();
  const previous = typed && descendants(note.root).find(({ kind, to }) => to === end && kind !== "root");
  const table = previous && lastTableOf(previous);
  if (!table) return;
  const { view } = note;
  const at = table.kind === "table" ? table.to : view.lastIndexOf("</tr>", table.to) + "</tr>".length;
  if (at < table.from) return;
  const prefix = /^[ >]*/.exec(view.slice(view.lastIndexOf("\n", at - 1) + 1, at))![0];
  const lines = typed.split("\n").filter((line) => line.trim());
  const rows = lines.map((line) => `\n${prefix}${pipes && table.kind !== "table" ? toHtmlRow(line) : line.trim()}`);
  return { at, rows: rows.join(""), rest: text.slice(typed.length) };
}
