import { attribute, type Element, type Node } from "../tree.ts";
import { type Block, runOf } from "./block.ts";
import { hasOnly, onlyElements } from "./raw.ts";
import type { Reader } from "./reader.ts";

/** "" for a cell without attributes, and undefined for one that Markdown cannot express. */
function alignmentOf(cell: Element): string | undefined {
  if (hasOnly(cell)) return "";
  return hasOnly(cell, "style")
    ? /^text-align: ?(left|center|right);?$/.exec(attribute(cell, "style")!)?.[1]
    : undefined;
}

const isText = (node: Node) => node.type !== "element" || !node.isBlock || (node.tag === "p" && hasOnly(node));

/** A table that Markdown can express: a grid of one-line cells, with at most one header row. */
export function readTable(reader: Reader, outer: Element): Block | undefined {
  const { html } = reader;
  const wrapped = outer.tag === "figure";
  if (wrapped && (attribute(outer, "class") !== "table" || !hasOnly(outer, "class"))) return;
  const [table, ...others] = wrapped ? onlyElements(html, outer) ?? [] : [outer];
  const sections = table?.tag === "table" && others.length === 0 && hasOnly(table) && onlyElements(html, table);
  if (!sections || !sections.every((section) => hasOnly(section))) return;
  const bare = sections.length > 0 && sections.every(({ tag }) => tag === "tr");
  if (!bare && !["thead", "tbody", "thead,tbody"].includes(sections.map(({ tag }) => tag).join())) return;

  const groups = (bare ? [table] : sections).map((group) => ({
    group,
    cellTag: group.tag === "thead" ? "th" : "td",
    rows: (onlyElements(html, group) ?? []).map((row) => ({ row, cells: onlyElements(html, row) ?? [] })),
  }));
  const columns = groups[0]!.rows[0]?.cells.map(alignmentOf) ?? [];
  const regular = columns.length > 0 && !columns.includes(undefined) &&
    groups.every(({ cellTag, rows }) =>
      (cellTag === "th" ? rows.length === 1 : rows.length > 0) &&
      rows.every(({ row, cells }) =>
        row.tag === "tr" && hasOnly(row) && cells.length === columns.length &&
        cells.every((cell, index) =>
          cell.tag === cellTag && alignmentOf(cell) === columns[index] && cell.children.every(isText)
        )
      )
    );
  if (!regular) return;

  const blocks = groups.map(({ group, cellTag, rows }) => {
    const cellOf = (cell: Element, index: number) =>
      reader.block("cell", `${cellTag} ${columns[index]}`, cell, reader.blocks(cell.children));
    const children = rows.map(({ row, cells }) => reader.block("row", "", row, cells.map(cellOf)));
    const range = bare ? { start: sections[0]!.start, end: sections.at(-1)!.end } : group;
    return reader.block("rows", cellTag, range, children);
  });
  if (blocks.some((group) => group.children.some((row) => row.children.some((cell) => cell.children.length > 1)))) {
    return;
  }
  // In the view, an empty header row means that the table has none.
  if (blocks[0]!.head === "th" && !blocks[0]!.children[0]!.children.some((cell) => runOf(cell.children[0]))) return;
  return reader.block("table", "", outer, blocks, table);
}
