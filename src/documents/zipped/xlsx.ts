import { format, getFormatDateInfo, getFormatFromId, isDateFormat, isPercentFormat, isValidFormat } from "numfmt";
import { UserError } from "../../lib/errors.ts";
import { type Archive, type Attributes, prefixed, relationshipsOf, targetsOf } from "./archive.ts";
import type { Flow } from "./flow.ts";

type ShowNumber = (value: number) => string;

/** Excel's own limit. */
const MAX_CELL_CHARS = 32_767;
const MAX_STRINGS = 2_000_000;
/** Workbooks from old Macs count their days from 1904. */
const DAYS_1900_TO_1904 = 1_462;
/** Japanese pronunciation guides, which repeat a cell's text. */
const SKIPPED = ["rPh", "extLst"];

/** Excel keeps 15 digits. More would show the noise of binary fractions. */
const showPlain: ShowNumber = (value) => String(Number(value.toPrecision(15)));

/** Dates are stored as numbers and shown in ISO form, since 1/2/24 is ambiguous. Other numbers are not rounded. */
function showerOf(pattern: string | undefined, dayOffset: number): ShowNumber {
  if (!pattern || pattern.length > 255 || !isValidFormat(pattern)) return showPlain;
  if (isPercentFormat(pattern)) return (value) => `${showPlain(value * 100)}%`;
  // Leading zeros belong to postcodes and part numbers.
  if (/^00+$/.test(pattern)) return (value) => showPlain(value).padStart(value < 0 ? 0 : pattern.length, "0");
  if (!isDateFormat(pattern)) return showPlain;
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const time = hours || minutes || seconds ? `:mm${seconds ? ":ss" : ""}` : "";
  if (!(year || month || day)) return (value) => format(`[h]${time}`, value);
  return (value) => format(`yyyy-mm-dd${time && ` hh${time}`}`, value + dayOffset);
}

/** How to show a number, by the index of its cell's style. */
function readNumberStyles(archive: Archive, path: string | undefined, dayOffset: number): ShowNumber[] {
  if (!path || !archive.has(path)) return [];
  const patterns = new Map(archive.list(path, "numFmt").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const showers = new Map<string, ShowNumber>();
  const styles: ShowNumber[] = [];
  archive.read(path, {
    skip: ["cellStyleXfs"],
    open(name, { numFmtId: id = "0" }): void {
      if (name !== "xf" || styles.length > 65_536) return;
      const pattern = (): string => patterns.get(id) ?? getFormatFromId(Number(id));
      styles.push(showers.getOrInsertComputed(id, () => showerOf(pattern(), dayOffset)));
    },
  });
  return styles;
}

/** Excel writes characters that XML cannot hold as _x000D_. */
function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(parseInt(code, 16))).replaceAll("\r", "");
}

/** Calls `take` with the text of each element of this name. */
function readTexts(
  archive: Archive,
  path: string,
  element: string,
  take: (text: string, of: Attributes) => void,
): void {
  let [text, isInText, owner] = ["", false, {}];
  archive.read(path, {
    skip: SKIPPED,
    open(name, attributes): void {
      if (name === element) [text, owner] = ["", attributes];
      isInText = name === "t";
    },
    text: (more) => void (isInText && text.length < MAX_CELL_CHARS && (text += more)),
    close(name): void {
      isInText = false;
      if (name === element) take(unescaped(text), owner);
    },
  });
}

/** "C7" gives 2. */
function columnOf(reference: string = ""): number {
  return [.../^[A-Z]{0,3}/.exec(reference)![0]].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function readSheet(archive: Archive, path: string, flow: Flow, strings: string[], styles: ShowNumber[]): void {
  let cell: Attributes = {};
  let [value, formula, element] = ["", "", ""];
  const shown = (): string => {
    // A file that a program wrote may hold formulas that were never calculated.
    if (value === "") return formula && cell.t !== "str" ? `=${formula}` : "";
    if (cell.t === "s") return strings[Number(value)] ?? "";
    if (cell.t === "b") return value === "1" ? "TRUE" : "FALSE";
    const isNumber = (cell.t ?? "n") === "n" && Number.isFinite(Number(value));
    return isNumber ? (styles[Number(cell.s ?? 0)] ?? showPlain)(Number(value)) : unescaped(value);
  };
  flow.openTable();
  archive.read(path, {
    skip: SKIPPED,
    open(name, attributes): void {
      element = name;
      if (name === "c") [cell, value, formula] = [attributes, "", ""];
    },
    text(text): void {
      if (value.length + formula.length > MAX_CELL_CHARS) return;
      if (element === "v" || element === "t") value += text;
      else if (element === "f") formula += text;
    },
    close(name): void {
      element = "";
      if (name === "row") flow.endRow();
      if (name !== "c") return;
      flow.skipToColumn(columnOf(cell.r));
      flow.text(shown());
      flow.endCell();
    },
  });
  flow.closeTable();
}

export function readXlsx(archive: Archive, main: string, flow: Flow): void {
  const related = relationshipsOf(archive, main);
  const strings: string[] = [];
  for (const path of targetsOf(related, "sharedStrings").filter((path) => archive.has(path))) {
    readTexts(archive, path, "si", (text) => {
      if (strings.push(text) > MAX_STRINGS) throw new UserError("the workbook is too large: it has too many texts");
    });
  }
  const isFrom1904 = archive.list(main, "workbookPr").some(({ date1904 }) => date1904 === "1" || date1904 === "true");
  const styles = readNumberStyles(archive, targetsOf(related, "styles")[0], isFrom1904 ? DAYS_1900_TO_1904 : 0);
  for (const sheet of archive.list(main, "sheet")) {
    const { type, target } = related.get(prefixed(sheet, "id") ?? "") ?? {};
    if (type !== "worksheet" || !target) continue;
    flow.startPart(`sheet ${sheet.name}`);
    readSheet(archive, target, flow, strings, styles);
    for (const path of targetsOf(relationshipsOf(archive, target), "comments").filter((path) => archive.has(path))) {
      readTexts(archive, path, "comment", (text, { ref }) => {
        flow.label(`Comment on ${ref}: `);
        flow.text(text);
        flow.endParagraph();
      });
    }
  }
}
