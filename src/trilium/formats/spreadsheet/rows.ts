import { quote, UserError } from "../../../lib/errors.ts";
import { cellName, moveReferences, type Reference } from "./references.ts";
import { cellsOf, pluginData, type Sheet, sheetsOf, unshareFormulas, valueOf, type Workbook } from "./workbook.ts";

/** Rows to insert and delete, numbered from 0 as they are before either. */
export interface RowChanges {
  /** For each new row, the row that it goes in front of. */
  inserted: number[];
  deleted: number[];
}

/** Where a row lies afterwards. For a deleted row, that is where the next one does. */
export function movedRow(row: number, { inserted, deleted }: RowChanges): number {
  return row + inserted.filter((at) => at <= row).length - deleted.filter((at) => at < row).length;
}

/** Filters, rules, pictures and defined names are tied to rows in ways that only Trilium's editor knows. */
function assertNothingAnchored(workbook: Workbook, sheet: Sheet): void {
  const id = workbook.sheetOrder.find((id) => workbook.sheets[id] === sheet)!;
  const anchored = pluginData(workbook, /./).find(({ name, data }) => {
    const own = /DEFINED_NAME/.test(name) ? data : (data as Record<string, unknown>)[id];
    return /[^\s[\]{},:]/.test(JSON.stringify(own ?? {}).replace(/"(?:data|order)":/g, ""));
  });
  if (!anchored) return;
  const what = anchored.name.replace(/^SHEET_|_PLUGIN$/g, "").replaceAll("_", " ").toLowerCase();
  throw new UserError(
    `Rows cannot be inserted or deleted in ${
      quote(sheet.name ?? "")
    }: its ${what} settings would not move with them. ` +
      "Empty a row's cells, or add rows at the end.",
  );
}

/** Inserts and deletes rows. Formulas on every sheet, merged cells and row heights follow. */
export function changeRows(workbook: Workbook, sheet: Sheet, changes: RowChanges, overwritten: Set<string>): void {
  if (changes.inserted.length + changes.deleted.length === 0) return;
  assertNothingAnchored(workbook, sheet);
  const deleted = new Set(changes.deleted);
  const first = (row: number): number => movedRow(row, changes);
  const last = (row: number): number => first(row) - Number(deleted.has(row));
  const isHeading = (row: number): boolean => {
    const values = Object.values(sheet.cellData?.[row] ?? {}).flatMap((cell) => valueOf(cell ?? {}) ?? []);
    return values.length > 0 && values.every((value) => typeof value === "string");
  };

  for (const owner of sheetsOf(workbook)) {
    const move = (row: number, name: string) => (reference: Reference): Reference => {
      const { from, to } = reference;
      const target = reference.sheet ?? owner.name;
      if (from.row === undefined || target?.toLowerCase() !== sheet.name?.toLowerCase()) return reference;
      const [top, bottom] = [from.row, to?.row ?? from.row].sort((a, b) => a - b) as [number, number];
      // A total takes in a row that is inserted right below the rows that it sums.
      const grows = to !== undefined && owner === sheet && row > bottom && (top < bottom || from.column === to.column);
      const end = last(bottom) + (grows ? changes.inserted.filter((at) => at === bottom + 1).length : 0);
      // So it does one between them and their heading.
      const isHeaded = grows && isHeading(top - 1) && !isHeading(top);
      const start = first(top) - (isHeaded ? changes.inserted.filter((at) => at === top).length : 0);
      if (end < start) {
        throw new UserError(`Row ${top + 1} cannot be deleted: the formula in ${name} refers to it. Change that too.`);
      }
      return { from: { ...from, row: start }, to: to && { ...to, row: end } };
    };
    unshareFormulas(owner);
    for (const placed of cellsOf(owner)) {
      const { row, cell, formula } = placed;
      if (!formula || (owner === sheet && (deleted.has(row) || overwritten.has(cellName(placed))))) continue;
      cell.f = moveReferences(formula, move(row, `${owner.name}!${cellName(placed)}`));
    }
  }

  const moved = <T>(byRow: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(byRow).flatMap(([row, each]) => deleted.has(+row) ? [] : [[first(+row), each]]));
  sheet.cellData &&= moved(sheet.cellData);
  sheet.rowData &&= moved(sheet.rowData);
  sheet.mergeData &&= sheet.mergeData
    .map((merge) => ({ ...merge, startRow: first(merge.startRow), endRow: last(merge.endRow) }))
    .filter(({ startRow, endRow }) => startRow <= endRow);
  sheet.rowCount &&= sheet.rowCount + changes.inserted.length;
}
