import { z } from "zod";

// A spreadsheet as Trilium's editor, Univer, stores it. Only the fields that we use are named; the others are kept.

const Cell = z.looseObject({
  /** The value, or a formula's last result. */
  v: z.union([z.string(), z.number(), z.boolean()]).nullish(),
  /** The value's kind: see `CellType`. */
  t: z.number().nullish(),
  /** A formula, with its `=`. */
  f: z.string().nullish(),
  /** Cells that were filled from one formula share this id, and only the first of them has `f`. */
  si: z.string().nullish(),
  /** A style, or the id of one in `workbook.styles`. */
  s: z.union([z.string(), z.looseObject({})]).nullish(),
  /** Rich text. */
  p: z.looseObject({ body: z.looseObject({ dataStream: z.string().optional() }).nullish() }).nullish(),
});

const Index = z.string().regex(/^\d+$/);

const Sheet = z.looseObject({
  id: z.string().optional(),
  name: z.string().optional(),
  rowCount: z.number().optional(),
  columnCount: z.number().optional(),
  /** By row, then by column, both from 0. */
  cellData: z.record(Index, z.record(Index, Cell.nullable()).nullable()).optional(),
});

export const SpreadsheetJson = z.looseObject({
  workbook: z.looseObject({ sheetOrder: z.array(z.string()), sheets: z.record(z.string(), Sheet) }),
});

export type Cell = z.output<typeof Cell>;
export type Sheet = z.output<typeof Sheet>;
export type Workbook = z.output<typeof SpreadsheetJson>["workbook"];

export const CellType = { text: 1, number: 2, boolean: 3, forcedText: 4 } as const;

export function sheetsOf({ sheetOrder, sheets }: Workbook): Sheet[] {
  return sheetOrder.filter((id) => Object.hasOwn(sheets, id)).map((id) => sheets[id]!);
}

export type PlacedCell = { row: number; column: number; cell: Cell };

/** Row by row, from left to right. */
export function cellsOf({ cellData = {} }: Sheet): PlacedCell[] {
  return Object.entries(cellData).flatMap(([row, cells]) =>
    Object.entries(cells ?? {}).flatMap(([column, cell]) => cell ? { row: +row, column: +column, cell } : [])
  );
}

/** What a formula that refers to the cell gets. Undefined for an empty cell. */
export function valueOf({ v, t, p }: Cell): string | number | boolean | undefined {
  const rich = p?.body?.dataStream?.replace(/\r\n$/, "").replaceAll("\r", "\n").replace(/[^\P{Cc}\n\t]/gu, "");
  if (rich) return rich;
  if (v === null || v === undefined) return undefined;
  if (t === CellType.boolean) return v === 1 || v === true || /^(?:1|true)$/i.test(String(v));
  if (t === CellType.number) return v === "" || Number.isNaN(Number(v)) ? v : Number(v);
  return t === CellType.text || t === CellType.forcedText ? String(v) : v;
}
