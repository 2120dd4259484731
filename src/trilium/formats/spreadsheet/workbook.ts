import { z } from "zod";
import { readJson } from "../json.ts";
import { copiedFormula } from "./references.ts";

// A spreadsheet as Trilium's editor, Univer, stores it. Only the fields that we use are named; the others are kept.

/** `n` is the number format. */
const Style = z.looseObject({ n: z.looseObject({ pattern: z.string().nullish() }).nullish() });

const RichText = z.looseObject({
  dataStream: z.string().optional(),
  /** A link is a range with a `url`. */
  customRanges: z.array(z.looseObject({ properties: z.looseObject({}).nullish() })).nullish(),
});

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
  s: z.union([z.string(), Style]).nullish(),
  /** Rich text. */
  p: z.looseObject({ body: RichText.nullish() }).nullish(),
});

const Index = z.string().regex(/^\d+$/);

const Sheet = z.looseObject({
  id: z.string().optional(),
  name: z.string().optional(),
  rowCount: z.number().optional(),
  columnCount: z.number().optional(),
  mergeData: z.array(z.looseObject({ startRow: z.number(), endRow: z.number() })).optional(),
  /** Heights and the like, by row. */
  rowData: z.record(Index, z.unknown()).optional(),
  /** By row, then by column, both from 0. */
  cellData: z.record(Index, z.record(Index, Cell.nullable()).nullable()).optional(),
});

export const SpreadsheetJson = z.looseObject({
  workbook: z.looseObject({
    sheetOrder: z.array(z.string()),
    sheets: z.record(z.string(), Sheet),
    styles: z.record(z.string(), Style.nullable()).optional(),
    /** What the editor's plug-ins store, such as filters and defined names, each as JSON text. */
    resources: z.array(z.looseObject({ name: z.string(), data: z.string() })).optional(),
  }),
});

export type Cell = z.output<typeof Cell>;
export type Sheet = z.output<typeof Sheet>;
export type Workbook = z.output<typeof SpreadsheetJson>["workbook"];

export type Value = string | number | boolean;

export const CellType = { text: 1, number: 2, boolean: 3, forcedText: 4 } as const;

export function sheetsOf({ sheetOrder, sheets }: Workbook): Sheet[] {
  return sheetOrder.filter((id) => Object.hasOwn(sheets, id)).map((id) => sheets[id]!);
}

/** `formula` is the cell's own, or the one that it shares. */
export type PlacedCell = { row: number; column: number; cell: Cell; formula?: string };

/** Row by row, from left to right. */
export function cellsOf({ cellData = {} }: Sheet): PlacedCell[] {
  const placed: PlacedCell[] = Object.entries(cellData).flatMap(([row, cells]) =>
    Object.entries(cells ?? {}).flatMap(([column, cell]) => cell ? { row: +row, column: +column, cell } : [])
  );
  const shared = new Map(placed.filter(({ cell }) => cell.si && cell.f).map((first) => [first.cell.si, first]));
  for (const each of placed) {
    const { f, si } = each.cell;
    const first = f || !si ? undefined : shared.get(si);
    each.formula = first
      ? copiedFormula(first.cell.f!, each.row - first.row, each.column - first.column)
      : f || undefined;
  }
  return placed;
}

/** Gives each cell that shares a formula its own copy, so that one of them can change or move. */
export function unshareFormulas(sheet: Sheet): void {
  for (const { cell, formula } of cellsOf(sheet)) {
    if (!cell.si || !formula) continue;
    cell.f = formula;
    delete cell.si;
  }
}

export function styleOf({ styles }: Workbook, { s }: Cell): z.output<typeof Style> | undefined {
  return (typeof s === "string" ? styles?.[s] : s) ?? undefined;
}

/** The parsed data of the plug-ins whose name matches. */
export function pluginData({ resources = [] }: Workbook, name: RegExp): { name: string; data: object }[] {
  return resources.filter((each) => name.test(each.name))
    .map(({ name, data }) => ({ name, data: readJson(z.looseObject({}), data) ?? {} }));
}

export function setValue(cell: Cell, value: Value): void {
  cell.v = typeof value === "boolean" ? Number(value) : value;
  cell.t = CellType[typeof value === "string" ? "text" : typeof value === "number" ? "number" : "boolean"];
}

/** What a formula that refers to the cell gets. Undefined for an empty cell. */
export function valueOf({ v, t, p }: Cell): Value | undefined {
  const rich = p?.body?.dataStream?.replace(/\r\n$/, "").replaceAll("\r", "\n").replace(/[^\P{Cc}\n\t]/gu, "");
  if (rich) return rich;
  if (v === null || v === undefined) return undefined;
  if (t === CellType.boolean) return v === 1 || v === true || /^(?:1|true)$/i.test(String(v));
  if (t === CellType.number) return v === "" || Number.isNaN(Number(v)) ? v : Number(v);
  return t === CellType.text || t === CellType.forcedText ? String(v) : v;
}
