import { UserError } from "../../../lib/errors.ts";
import type { NoteFormat } from "../format.ts";
import { jsonNote, readJson } from "../json.ts";
import { openRendered } from "../rendered.ts";
import { loadTables, RECALCULATION_JOB } from "./lazy.ts";
import { cellsOf, sheetsOf, SpreadsheetJson, valueOf } from "./workbook.ts";

/** Each sheet's name, and then a line for each row. */
function searchText(content: string): string {
  const workbook = readJson(SpreadsheetJson, content)?.workbook;
  return (workbook ? sheetsOf(workbook) : []).flatMap((sheet) => [
    sheet.name ?? "",
    ...Map.groupBy(cellsOf(sheet), ({ row }) => row).values()
      .map((cells) => cells.flatMap(({ cell }) => valueOf(cell) ?? []).join(" | ").replaceAll("\n", " ")),
  ]).filter(Boolean).join("\n");
}

function hasFormulas(content: string): boolean {
  const workbook = readJson(SpreadsheetJson, content)?.workbook;
  return workbook !== undefined && sheetsOf(workbook).some((sheet) => cellsOf(sheet).some(({ formula }) => formula));
}

/** Read and edited as a table for each sheet. */
export const SPREADSHEET_NOTE: NoteFormat = {
  ...jsonNote("spreadsheet", SpreadsheetJson),
  open: async (content) => openRendered(content, (await loadTables()).render),
  fromText: async (text) => (await loadTables()).render("")!.store(text),
  hint: "Edit the tables like text; results after → are recomputed. A row with an empty number is inserted, and a " +
    "removed line deletes its row. append_to_note adds rows such as | Tea | 3 |.",
  hasPreview: true,
  isDrawn: true,
  async recalculate(change, run) {
    try {
      return hasFormulas(change.after) ? await run(RECALCULATION_JOB, change) : change.after;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`The formulas cannot be recomputed: ${error.message}. Trilium's own editor may manage.`);
    }
  },
  searchText,
};
