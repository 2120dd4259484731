import type { NoteFormat } from "../format.ts";
import { jsonNote, readJson } from "../json.ts";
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

export const SPREADSHEET_NOTE: NoteFormat = { ...jsonNote("spreadsheet", SpreadsheetJson), searchText };
