import { type DomElement, type DomNode, tagOf } from "./dom.ts";
import type { Flow, Part } from "./flow.ts";
import { numericAttributes } from "./links.ts";

/** The table in the editor's markup, or undefined for one that only frames a single cell. */
export function writeTable(table: DomElement, write: (nodes: DomNode[]) => Flow): Part[] | undefined {
  const rows = table.children.flatMap((child) => tagOf(child) === "tr" ? [child] : child.children)
    .filter((row) => tagOf(row) === "tr" && cellsOf(row).length > 0);
  if (rows.flatMap(cellsOf).length <= 1) return undefined;
  const firstBodyRow = Math.max(0, rows.findIndex((row) => !isHeader(row)));
  const section = (tag: string, own: DomElement[]): Part[] =>
    own.length === 0 ? [] : [
      `<${tag}>`,
      ...own.flatMap((row) => [
        "<tr>",
        ...cellsOf(row).flatMap((cell) => [
          `<${tagOf(cell)}${numericAttributes(cell, "colspan", "rowspan")}>`,
          ...write(cell.childNodes).finish({ bare: true }),
          `</${tagOf(cell)}>`,
        ]),
        "</tr>",
      ]),
      `</${tag}>`,
    ];
  const caption = write(table.children.filter((child) => tagOf(child) === "caption")).finishAsLine();
  return [
    '<figure class="table"><table>',
    ...section("thead", rows.slice(0, firstBodyRow)),
    ...section("tbody", rows.slice(firstBodyRow)),
    "</table>",
    ...caption.length > 0 ? ["<figcaption>", ...caption, "</figcaption>"] : [],
    "</figure>",
  ];
}

function cellsOf(row: DomElement): DomElement[] {
  return row.children.filter((cell) => /^t[dh]$/.test(tagOf(cell)));
}

function isHeader(row: DomElement): boolean {
  return tagOf(row.parentElement!) === "thead" || cellsOf(row).every((cell) => tagOf(cell) === "th");
}
