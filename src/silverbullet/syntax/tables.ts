import { rangeAt, regionsOf } from "./regions.ts";

/** The indent and quote marks in front of a line. */
const CONTAINER = /^[ \t>]*/;
const DELIMITER_CELL = /^\s*:?-+:?\s*$/;

const contentOf = (line: string): string => line.replace(CONTAINER, "");

/** The line under a table's header. */
function isDelimiterRow(line: string): boolean {
  const row = contentOf(line).trim();
  return row.includes("|") && row.replace(/^\||\|$/g, "").split("|").every((cell) => DELIMITER_CELL.test(cell));
}

/** The bar in a link's alias, in code or after a backslash separates no cells. */
const hasCells = (line: string): boolean => line.replace(/\[\[[^[\]]*\]\]|`[^`]*`|\\\|/g, "").includes("|");

/** The last row of the table that `text` ends in, if it ends in one. */
function lastRowOf(text: string): string | undefined {
  const lines = text.split("\n");
  const rows = lines.slice(lines.findLastIndex((line) => !hasCells(line)) + 1);
  if (!rows.slice(1).some(isDelimiterRow) || rangeAt(regionsOf(text), text.length - 1)?.kind === "fence") {
    return undefined;
  }
  return rows.at(-1);
}

/**
 * What to put right after `text`, which ends in no whitespace, so that the rows at the start of `addition` continue its last
 * table. Undefined unless `text` ends in a table and `addition` starts with rows that have no header of their own.
 */
export function asTableContinuation(text: string, addition: string): string | undefined {
  const lines = addition.split("\n");
  lines.splice(0, lines.findIndex((line) => line.trim() !== ""));
  const [first = "", second = ""] = lines;
  const last = hasCells(first) && !isDelimiterRow(second) ? lastRowOf(text) : undefined;
  // Beside rows that open with a bar, a line that merely holds one is prose.
  if (last === undefined || (contentOf(last).startsWith("|") && !/^\||\|\s*$/.test(contentOf(first)))) return undefined;
  const container = CONTAINER.exec(last)![0];
  const rows = lines.splice(0, [...lines, ""].findIndex((line) => !hasCells(line)));
  return ["", ...rows.map((row) => container + contentOf(row)), ...lines].join("\n");
}
