import { quote, UserError } from "../../../lib/errors.ts";
import { fromOneLine, oneLine, tableRow, tableRule } from "../rendered.ts";
import { cellText, typedCell, withoutResult } from "./cell_text.ts";
import { formatAsDate } from "./dates.ts";
import { cellName, columnIndex, columnName } from "./references.ts";
import { changeRows, movedRow, type RowChanges } from "./rows.ts";
import { cellsOf, type Sheet, unshareFormulas, type Workbook } from "./workbook.ts";

// One sheet as a table, with column letters as its header and row numbers as its first column.

/** `| - | - |` is a row of data. */
const TABLE_RULE = /^(?=.*(?:--|[|:]-|-:))[\s|:-]+$/;
const MAX_ROWS = 1_048_576;
const MAX_COLUMNS = 16_384;
/** The size that the editor gives a sheet that states none. It shows no cell beyond a sheet's size. */
const DEFAULT_SIZE = { rows: 1_000, columns: 20 };

/** The text of each cell that is not empty, by row and column. */
export interface Grid {
  rows: Map<number, Map<number, string>>;
  columns: number[];
  /** One past the last row. */
  height: number;
}

/** A written row. One without a number is new. */
export type Row = { row?: number; texts: Map<number, string> };

export function gridOf(workbook: Workbook, sheet: Sheet): Grid {
  const rows: Grid["rows"] = new Map();
  const used = new Set<number>();
  for (const placed of cellsOf(sheet)) {
    const text = fromOneLine(oneLine(cellText(workbook, placed)));
    if (text === "") continue;
    rows.set(placed.row, (rows.get(placed.row) ?? new Map()).set(placed.column, text));
    used.add(placed.column);
  }
  // Empty columns are shown too, up to Z.
  const width = Math.max(0, ...[...used].filter((column) => column < 26)) + 1;
  const columns = [...used.union(new Set(Array(width).keys()))].sort((a, b) => a - b);
  return { rows, columns, height: ([...rows.keys()].at(-1) ?? -1) + 1 };
}

export function tableOf({ rows, columns }: Grid): string {
  return [
    tableRow(["", ...columns.map(columnName)]),
    tableRule(columns.length + 1),
    ...[...rows].map(([row, texts]) =>
      tableRow([String(row + 1), ...columns.map((at) => oneLine(texts.get(at) ?? ""))])
    ),
  ].join("\n");
}

/** The cells of each row of a pipe table. */
export function parseTable(text: string): string[][] {
  const lines = text.split("\n").map((line) => line.trim()).filter(Boolean);
  const stray = lines.find((line) => !line.includes("|"));
  if (stray !== undefined) {
    throw new UserError(
      `A spreadsheet takes table rows, such as \`| Tea | 3 |\`, and ${quote(stray)} is not one. ` +
        "CSV is not converted: keep it as a file note, which can be read, or write its rows as a table.",
    );
  }
  return lines.filter((line, at) => !(at === 1 && TABLE_RULE.test(line))).map((line) =>
    line.replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) => fromOneLine(cell.replaceAll("\\|", "|")))
  );
}

/** The columns that a header of letters names. Undefined for a row of data. */
export function lettersOf([corner, ...letters]: string[] = []): number[] | undefined {
  const columns = letters.map(columnIndex);
  const isHeader = corner === "" && letters.length > 0 && letters.every((name) => /^[A-Z]{1,3}$/.test(name)) &&
    columns[0] === 0 && columns.every((column, at) => at === 0 || column > columns[at - 1]!);
  return isHeader ? columns : undefined;
}

/** Cells beyond the last of `columns` go into those after it. */
export function placed(cells: string[], columns: number[]): Row["texts"] {
  const last = columns.at(-1) ?? -1;
  return new Map(cells.map((text, at) => [columns[at] ?? last + at - columns.length + 1, text]));
}

/** A row below a header of letters. */
export function numberedRow([first = "", ...cells]: string[], columns: number[]): Row {
  if (!/^\d*$/.test(first)) return { texts: placed([first, ...cells], columns) };
  if (cells.length < columns.length || /^0+$/.test(first)) {
    throw new UserError(
      `The row ${quote(tableRow([first, ...cells]))} needs its number, or an empty cell if it is new, and then ` +
        `${columns.length} cells.`,
    );
  }
  return { row: first ? Number(first) - 1 : undefined, texts: placed(cells, columns) };
}

/** Gives each written row its final number. A new row follows the one above it, and is inserted unless it is at the end. */
function planRows(grid: Grid, written: Row[], deleted: number[]): { changes: RowChanges; targets: number[] } {
  const end = written.reduce((end, { row = -1 }) => Math.max(end, row + 1), grid.height);
  const changes: RowChanges = { inserted: [], deleted };
  let [next, waiting] = [0, 0];
  const places = written.map(({ row }) => {
    if (row !== undefined) [next, waiting] = [row + 1, 0];
    else if (next < end) changes.inserted.push(next);
    return { row, next, nth: row === undefined ? waiting++ : 0 };
  });
  const targets = places.map(({ row, next, nth }) =>
    row !== undefined ? movedRow(row, changes) : (next === 0 ? 0 : movedRow(next - 1, changes) + 1) + nth
  );
  return { changes, targets };
}

/**
 * Makes the sheet show `written`. Only cells whose text differs are touched. A row that is left out is deleted, or with
 * `leftOut: "empty"` emptied. Written formulas refer to rows as they lie afterwards.
 */
export function writeRows(workbook: Workbook, sheet: Sheet, written: Row[], leftOut: "delete" | "empty"): void {
  const grid = gridOf(workbook, sheet);
  const numbers = new Set<number>();
  for (const { row } of written) {
    if (row === undefined) continue;
    if (numbers.has(row)) throw new UserError(`Row ${row + 1} occurs twice. Leave a new row's number empty.`);
    numbers.add(row);
  }
  const kept = [...numbers].filter((row) => grid.rows.has(row));
  if (kept.some((row, at) => row < (kept[at - 1] ?? 0))) {
    throw new UserError("A row stays where its number says. To reorder rows, move their cells and leave the numbers.");
  }
  const missing = [...grid.rows.keys()].filter((row) => !numbers.has(row));
  const rows = leftOut === "delete" ? written : [...written, ...missing.map((row): Row => ({ row, texts: new Map() }))];
  const { changes, targets } = planRows(grid, rows, leftOut === "delete" ? missing : []);

  const edits = rows.flatMap(({ row, texts }, at) => {
    const shown = grid.rows.get(row ?? -1) ?? new Map<number, string>();
    return [...new Set([...shown.keys(), ...texts.keys()])].map((column) => (
      { row, target: targets[at]!, column, was: shown.get(column) ?? "", text: texts.get(column) ?? "" }
    )).filter(({ was, text }) => was !== text);
  });
  const typed = edits.filter(({ was, text }) => withoutResult(was) !== withoutResult(text));
  const result = typed.length === 0 && edits.find(({ text }) => text !== withoutResult(text));
  if (result && changes.inserted.length + changes.deleted.length === 0) {
    const name = cellName({ row: result.target, column: result.column });
    throw new UserError(`${name} is a formula's result. Change the formula or its inputs.`);
  }

  const names = typed.flatMap(({ row, column }) => row === undefined ? [] : cellName({ row, column }));
  changeRows(workbook, sheet, changes, new Set(names));
  if (typed.some(({ was }) => was.startsWith("="))) unshareFormulas(sheet);
  for (const { target: row, column, text } of typed) {
    const where = `${sheet.name}!${cellName({ row, column })}`;
    if (row >= MAX_ROWS || column >= MAX_COLUMNS) throw new UserError(`${where} lies beyond the largest sheet.`);
    const cells = (sheet.cellData ??= {})[row] ??= {};
    cells[column] = typedCell(workbook, cells[column] ?? {}, withoutResult(text), where);
    if (Object.keys(cells[column]).length === 0) delete cells[column];
    if (row >= (sheet.rowCount ?? DEFAULT_SIZE.rows)) sheet.rowCount = row + 1;
    if (column >= (sheet.columnCount ?? DEFAULT_SIZE.columns)) sheet.columnCount = column + 1;
  }
  for (const { target, column } of typed) formatAsDate(workbook, sheet, sheet.cellData![target]![column] ?? {});
}
