import { isDateFormat } from "numfmt";
import { patternOf } from "./cell_text.ts";
import { partsOf } from "./references.ts";
import { type Cell, type Sheet, styleOf, type Workbook } from "./workbook.ts";

// A date is a number with a format. A formula that gives a date needs that format too, or it shows 46083.

const CELL = String.raw`\$?[A-Z]{1,3}\$?\d+`;
const DATE_CALL = String.raw`(?:DATE|EDATE|EOMONTH|WORKDAY|TODAY)\((?:[^()]|\([^()]*\))*\)`;
/** A cell or a date function, maybe with days added or taken away. */
const SHIFTED = new RegExp(String.raw`^=(?:(${CELL})|${DATE_CALL})((?:[+-](?:\d+|${CELL}))*)$`, "i");

/** Gives a date's format to a formula that has no format and plainly gives a date. */
export function formatAsDate(workbook: Workbook, sheet: Sheet, cell: Cell): void {
  const [isShifted, start, shift = ""] = SHIFTED.exec(cell.f?.replaceAll(" ", "") ?? "") ?? [];
  if (!isShifted || patternOf(workbook, cell)) return;
  const datePatternsIn = (part: string): string[] =>
    partsOf(part).references.flatMap(({ from }) =>
      patternOf(workbook, sheet.cellData?.[from.row!]?.[from.column!] ?? {}) ?? []
    )
      .filter((pattern) => isDateFormat(pattern));
  const pattern = start ? datePatternsIn(start)[0] : "yyyy-mm-dd";
  // A date less another is a number of days.
  if (pattern && datePatternsIn(shift).length === 0) cell.s = { ...styleOf(workbook, cell), n: { pattern } };
}
