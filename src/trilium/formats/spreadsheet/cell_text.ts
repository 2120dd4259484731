import {
  format,
  getFormatInfo,
  isDateFormat,
  isTextFormat,
  isValidFormat,
  parseDate,
  parseNumber,
  parseTime,
} from "numfmt";
import { quote, UserError } from "../../../lib/errors.ts";
import {
  type Cell,
  CellType,
  type PlacedCell,
  setValue,
  styleOf,
  type Value,
  valueOf,
  type Workbook,
} from "./workbook.ts";

// A cell as it is shown and typed. What is shown can be typed again with the same meaning, whatever the cell's format.

/** Between a formula and its result. */
const RESULT = " → ";
const ISO_DATE = /^\d{4}-\d\d-\d\d(?: \d\d?:\d\d(?::\d\d)?)?$/;
const TIME = /^\d+:\d\d(?::\d\d)?$/;
/** Codes and phone numbers, which would lose a zero, a plus or their last digits. */
const NOT_A_QUANTITY = /^(?:0\d|\+\d|\d{16,}$|\d+e\d+$)/i;

/** How a table in Markdown marks its headings and totals. */
const BOLD = /^\*\*(?!\s)((?:(?!\*\*).)+)\*\*$/;

type Typed = { value: Value; pattern?: string };

/** The format that shows a number as it was typed, where that is not the plain one. */
function patternLike(text: string): string | undefined {
  const [, before, whole, decimals = "", after] = /^\P{Sc}*?(\p{Sc} ?)?-?([\d,]+)(\.\d+)?( ?[\p{Sc}%])?/u.exec(text) ??
    [];
  const digits = (whole?.includes(",") ? "#,##0" : "0") + decimals.replace(/\d/g, "0");
  if (after?.includes("%")) return `${digits}%`;
  if (before || after) return before ? `"${before}"${digits}` : `${digits}"${after}"`;
  return whole?.includes(",") ? digits : undefined;
}

function parseTyped(text: string): Typed {
  if (text.startsWith("'")) return { value: text.slice(1) };
  if (/^(?:true|false)$/i.test(text)) return { value: text.toLowerCase() === "true" };
  const time = ["", "hh:mm", "hh:mm:ss"][text.split(":").length - 1];
  const date = ISO_DATE.test(text) && parseDate(text);
  if (date) return { value: date.value, pattern: `yyyy-mm-dd ${time}`.trim() };
  const duration = TIME.test(text) && parseTime(text);
  if (duration) return { value: duration.value, pattern: time!.replace("hh", "[h]") };
  // A comma that does not part thousands may be a decimal comma.
  const isAmbiguous = NOT_A_QUANTITY.test(text) || /,(?!\d{3}(?!\d))|\d\s\d|\.\d+,|^\D*0,|^\(/.test(text);
  const number = isAmbiguous ? undefined : parseNumber(text)?.value;
  if (number === undefined) return { value: text };
  // A percentage is divided by 100, which is not exact.
  return { value: text.includes("%") ? Number(number.toPrecision(15)) : number, pattern: patternLike(text) };
}

export function patternOf(workbook: Workbook, cell: Cell): string | undefined {
  const pattern = styleOf(workbook, cell)?.n?.pattern;
  return pattern && isValidFormat(pattern) ? pattern : undefined;
}

function numberText(value: number, pattern: string | undefined): string {
  if (pattern && isDateFormat(pattern) && value >= 0) {
    const time = Math.round(value * 86_400) % 60 === 0 ? "hh:mm" : "hh:mm:ss";
    if (getFormatInfo(pattern).type === "time") return format(time.replace("hh", "[h]"), value);
    return format(Number.isInteger(value) ? "yyyy-mm-dd" : `yyyy-mm-dd ${time}`, value);
  }
  const formatted = pattern && format(pattern, value, { nbsp: false }).trim();
  const plain = Number(value.toPrecision(15));
  // A format that rounds would hide the value.
  if (formatted && parseTyped(formatted).value === plain) return formatted;
  return pattern?.includes("%") ? `${Number((value * 100).toPrecision(15))}%` : String(plain);
}

/** A formula is followed by its result. Text that would be typed as something else starts with `'`. */
export function cellText(workbook: Workbook, { cell, formula }: PlacedCell): string {
  const value = valueOf(cell) ?? "";
  const pattern = patternOf(workbook, cell);
  const shown = typeof value === "number"
    ? numberText(value, pattern)
    : typeof value === "boolean"
    ? String(value).toUpperCase()
    : value.trim();
  if (formula) return shown === "" ? formula : formula + RESULT + shown;
  const needsMark = typeof value === "string" &&
    (shown.startsWith("=") || BOLD.test(shown) || parseTyped(shown).value !== shown);
  return needsMark ? `'${shown}` : shown;
}

/** What was typed, without the result that a read shows behind a formula. */
export function withoutResult(text: string): string {
  return text.startsWith("=") ? /^(?:"[^"]*"?|[^"→])*/.exec(text)![0].trim() : text;
}

function assertBalanced(formula: string, where: string): void {
  const bare = formula.replace(/"[^"]*"|'[^']*'/g, "");
  if (!bare.includes('"') && bare.split("(").length === bare.split(")").length) return;
  throw new UserError(`${where}: the formula ${quote(formula)} has an unclosed bracket or quote.`);
}

/** The cell with `text` typed into it. It keeps its style; `where` names it in errors. */
export function typedCell(workbook: Workbook, old: Cell, text: string, where: string): Cell {
  const bold = BOLD.exec(text)?.[1];
  if (bold) return typedCell(workbook, { ...old, s: { ...styleOf(workbook, old), bl: 1 } }, withoutResult(bold), where);
  const { v: _v, t: _t, f: _f, si: _si, p, ...cell } = old;
  if (Object.keys(p?.drawings ?? {}).length > 0) {
    throw new UserError(`${where} holds a picture, which typing would remove. Change it in Trilium.`);
  }
  if (text === "") return cell;
  if (p?.body?.customRanges?.some(({ properties }) => properties?.url)) {
    throw new UserError(`${where} holds a link, which typing would remove. To remove it, empty the cell first.`);
  }
  if (text.startsWith("=") && text.length > 1) {
    assertBalanced(text, where);
    return { ...cell, f: text };
  }
  const own = patternOf(workbook, old);
  const { value, pattern }: Typed = own && isTextFormat(own) ? { value: text.replace(/^'/, "") } : parseTyped(text);
  if (value === text && typeof valueOf(old) === "number" && /^\+?\p{Sc}?\s*[\d\s.,/-]*\d\s*[\p{Sc}%]?$/u.test(text)) {
    throw new UserError(
      `${where} holds a number or date, and ${
        quote(text)
      } would be text. Write it like 1234.5 or 2026-05-01, or put ' ` +
        "in front for text.",
    );
  }
  setValue(cell, value);
  // Or the editor would take it for a number again.
  if (typeof value === "string" && typeof parseTyped(value).value === "number") cell.t = CellType.forcedText;
  if (pattern && (!own || isDateFormat(own) !== isDateFormat(pattern))) {
    cell.s = { ...styleOf(workbook, old), n: { pattern } };
  }
  return cell;
}
