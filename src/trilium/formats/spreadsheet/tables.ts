import { quote, UserError } from "../../../lib/errors.ts";
import { findSection, type Heading, type View } from "../../../richtext/sections.ts";
import { readJson } from "../json.ts";
import { oneLine, type Rendering } from "../rendered.ts";
import { gridOf, lettersOf, numberedRow, parseTable, placed, type Row, tableOf, writeRows } from "./grid.ts";
import { type Sheet, sheetsOf, SpreadsheetJson, type Workbook } from "./workbook.ts";

// A workbook as a heading and a table for each sheet.

const EMPTY = '{"version":1,"workbook":{"sheetOrder":[],"sheets":{}}}';

const titleOf = (sheet: Sheet): string => oneLine(sheet.name ?? "");

function viewOf(workbook: Workbook): View {
  let text = "";
  const headings = sheetsOf(workbook).map((sheet): Heading => {
    const start = text.length;
    text += `## ${titleOf(sheet)}\n\n${tableOf(gridOf(workbook, sheet))}\n\n`;
    return { level: 2, title: titleOf(sheet), start, end: text.length - 2 };
  });
  return { text: text.trimEnd(), headings };
}

/** Written text, by sheet. What stands above the first heading has no name. */
function splitSheets(text: string): { name?: string; table: string }[] {
  const [top = "", ...rest] = text.split(/^ *#{1,6} (.*)$/m);
  const named = rest.flatMap((name, at) => at % 2 === 0 ? { name: name.trim(), table: rest[at + 1]! } : []);
  return [...top.trim() || named.length === 0 ? [{ table: top }] : [], ...named];
}

function sheetNamed(workbook: Workbook, name: string): Sheet | undefined {
  return sheetsOf(workbook).find((sheet) => titleOf(sheet).toLowerCase() === name.toLowerCase());
}

function addSheet(workbook: Workbook, name: string): Sheet {
  if (!/^[^:\\/?*[\]]{1,31}$/.test(name)) {
    throw new UserError(`${quote(name)} cannot name a sheet: use up to 31 characters, and none of : \\ / ? * [ ].`);
  }
  const id = crypto.randomUUID().slice(-12);
  workbook.sheetOrder.push(id);
  return workbook.sheets[id] = { id, name, cellData: {} };
}

/** A table without a header of letters starts at A1. */
function writeTable(workbook: Workbook, sheet: Sheet, text: string): void {
  const table = parseTable(text);
  const columns = lettersOf(table[0]);
  if (columns) writeRows(workbook, sheet, table.slice(1).map((cells) => numberedRow(cells, columns)), "delete");
  else writeRows(workbook, sheet, table.map((cells, row) => ({ row, texts: placed(cells, []) })), "empty");
}

function appendTable(workbook: Workbook, sheet: Sheet, text: string): void {
  const grid = gridOf(workbook, sheet);
  const table = parseTable(text);
  const columns = lettersOf(table[0]);
  const added = table.slice(columns ? 1 : 0).map((cells, at): Row => {
    // Without a header, a first cell is a row's number only if it is the next one, or empty, in a row of that width.
    const isNumbered = grid.height > 0 && cells.length > grid.columns.length &&
      ["", String(grid.height + at + 1)].includes(cells[0]!);
    if (columns || isNumbered) return numberedRow(cells, columns ?? grid.columns);
    return { texts: placed(cells, grid.columns) };
  });
  writeRows(workbook, sheet, [...[...grid.rows].map(([row, texts]) => ({ row, texts })), ...added], "delete");
}

export function render(content: string): Rendering | undefined {
  const json = readJson(SpreadsheetJson, content.trim() || EMPTY);
  if (!json) return undefined;
  const view = viewOf(json.workbook);

  /** Hands each written table to `write`, with its sheet: the one that it names, the section's, or the only one. */
  function edit(text: string, section: string | undefined, write: typeof writeTable, isWhole = false): string {
    const copy = structuredClone(json!);
    const { workbook } = copy;
    const sheets = sheetsOf(workbook);
    const unnamed = (): Sheet => {
      if (section) return sheets[view.headings.indexOf(findSection(view, section))]!;
      if (sheets.length <= 1) return sheets[0] ?? addSheet(workbook, "Sheet1");
      throw new UserError(`Name the sheet as section: ${sheets.map((sheet) => quote(titleOf(sheet))).join(", ")}.`);
    };
    const parts = splitSheets(text).map(({ name, table }) => (
      { table, sheet: name === undefined ? unnamed() : sheetNamed(workbook, name) ?? addSheet(workbook, name) }
    ));
    const dropped = isWhole && sheets.find((sheet) => !parts.some((part) => part.sheet === sheet));
    if (dropped) {
      throw new UserError(`Keep the heading of ${quote(titleOf(dropped))}: a sheet is renamed or removed in Trilium.`);
    }
    if (new Set(parts.map(({ sheet }) => sheet)).size < parts.length) throw new UserError("A sheet occurs twice.");
    const tableNow = (sheet: Sheet): string => tableOf(gridOf(workbook, sheet));
    const read = new Map(parts.map(({ sheet }) => [sheet, tableNow(sheet)]));
    for (const { sheet, table } of parts.filter(({ sheet, table }) => table.trim() !== read.get(sheet))) {
      // The written table would put back formulas that have just followed another sheet's rows.
      if (write === writeTable && read.get(sheet) !== tableNow(sheet)) {
        throw new UserError(
          `Moving rows changes formulas in ${quote(titleOf(sheet))}. Edit that sheet in a second call.`,
        );
      }
      write(workbook, sheet, table);
    }
    return JSON.stringify(copy);
  }

  return {
    view,
    store: (text) => edit(text, undefined, writeTable, true),
    append: (text, section) => edit(text, section, appendTable),
    rewrite: (text, section) => edit(text, section, writeTable, !section),
  };
}
