import type { Range } from "../splice.ts";
import { attribute, type Element, hasClass, type Node } from "../tree.ts";
import { type Block, runOf } from "./block.ts";
import { hasOnly, onlyElements } from "./raw.ts";
import type { Reader } from "./reader.ts";
import { flagOf } from "./styling.ts";

/** "" for a cell without attributes, and undefined for one that Markdown cannot express. */
function alignmentOf(cell: Element): string | undefined {
  if (hasOnly(cell)) return flagOf(cell) ?? "";
  return hasOnly(cell, "style")
    ? /^text-align: ?(left|center|right);?$/.exec(attribute(cell, "style")!)?.[1]
    : undefined;
}

const isText = (node: Node) => node.type !== "element" || !node.isBlock || (node.tag === "p" && hasOnly(node));
const spanOf = (elements: Element[]): Range => ({ start: elements[0]!.start, end: elements.at(-1)!.end });

const isEmptyHeader = (html: string, { tag, innerStart, innerEnd }: Element) =>
  tag === "thead" && /^(?:<\/?(?:t[rhd]|p)(?:\s[^<>]*)?>|\s|&nbsp;)*$/i.test(html.slice(innerStart, innerEnd));

interface Parts {
  table: Element;
  caption?: Element;
  /** The row groups, or the rows of a table that has none. */
  sections: Element[];
}

function partsOf(html: string, outer: Element): Parts | undefined {
  const isFigure = outer.tag === "figure";
  const isPlain = flagOf(outer) === undefined ? attribute(outer, "class") === "table" : hasClass(outer, "table");
  if (isFigure && (!isPlain || !hasOnly(outer, "class"))) return;
  const [table, below, ...others] = isFigure ? onlyElements(html, outer) ?? [] : [outer];
  if (table?.tag !== "table" || !hasOnly(table) || others.length || (below && below.tag !== "figcaption")) return;
  const sections = onlyElements(html, table) ?? [];
  let caption = below;
  while (sections[0]) {
    if (sections[0].tag === "caption" && !caption) caption = sections[0];
    else if (sections[0].tag !== "colgroup" || flagOf(sections[0]) === undefined) break;
    sections.shift();
  }
  const isRegular =
    /^(?:(?:tr )+|(?:thead )?(?:tbody )*(?:tfoot )?)$/.test(sections.map(({ tag }) => `${tag} `).join("")) &&
    sections.length > 0 && sections.every((section) => hasOnly(section));
  if (caption && (!hasOnly(caption) || caption.unclosed || !caption.children.every(isText))) return;
  return isRegular ? { table, caption, sections } : undefined;
}

/** A table that Markdown can express: a grid of one-line cells. Only its first row reads as a header. */
export function readTable(reader: Reader, outer: Element): Block | undefined {
  const { html } = reader;
  const parts = partsOf(html, outer);
  if (!parts) return;
  const { table, sections } = parts;
  // In the view, an empty header row means that the table has none.
  if (sections.length > 1 && isEmptyHeader(html, sections[0]!)) sections.shift();
  const isBare = sections[0]!.tag === "tr";
  const groups = isBare ? [sections] : sections.map((section) => onlyElements(html, section) ?? []);
  const rows = groups.flat();
  const grid = rows.map((row) => row.tag === "tr" && hasOnly(row) && onlyElements(html, row) || []);
  const columns = grid[0]?.map(alignmentOf) ?? [];
  const fits = (cell: Element, index: number) =>
    /^t[dh]$/.test(cell.tag) && alignmentOf(cell) === columns[index] && cell.children.every(isText);
  if (columns.length === 0 || columns.includes(undefined)) return;
  if (!grid.every((cells) => cells.length === columns.length && cells.every(fits))) return;

  const cellOf = (cell: Element, index?: number) =>
    reader.block("cell", index === undefined ? "" : columns[index]!, cell, reader.blocks(cell.children));
  const blocks = rows.map((row, index) => reader.block("row", "", row, grid[index]!.map(cellOf)));
  const caption = parts.caption && cellOf(parts.caption);
  if (blocks.some((row) => row.children.some((cell) => cell.children.length > 1))) return;
  if (caption && caption.children.length > 1) return;

  const isAllHeaders = (cells: Element[]) => cells.every(({ tag }) => tag === "th");
  const hasHeader = sections[0]!.tag === "thead" ||
    (rows.length > 1 && isAllHeaders(grid[0]!) && !isAllHeaders(grid[1]!));
  if (hasHeader && !blocks[0]!.children.some((cell) => runOf(cell.children[0]))) return;
  const split = Number(hasHeader);
  const wanted = ([["th", 0, split], ["td", split, rows.length]] as const).filter(([, from, to]) => from < to);
  // Where the stored row groups differ from those of Markdown, their tags lie in the gaps between rows.
  const isOneToOne = !isBare && wanted.length === groups.length && groups[0]!.length === wanted[0]![2];
  const children = wanted.map(([head, from, to], index) =>
    reader.block("rows", head, isOneToOne ? sections[index]! : spanOf(rows.slice(from, to)), blocks.slice(from, to))
  );
  const inner = isOneToOne || isBare ? { start: sections[0]!.start, end: table.innerEnd } : spanOf(rows);
  return reader.block("table", "", outer, children, inner, { caption: caption?.children.length ? caption : undefined });
}
