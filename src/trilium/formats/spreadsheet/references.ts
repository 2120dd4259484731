// The references to cells in a formula: finding them, and moving them.

/** One end of a reference, from 0. `A:B` has no row and `1:2` no column. A fixed part is written with `$`. */
export interface Corner {
  row?: number;
  column?: number;
  isRowFixed?: boolean;
  isColumnFixed?: boolean;
}

export interface Reference {
  /** Absent for the formula's own sheet. */
  sheet?: string;
  from: Corner;
  /** Absent for a single cell. */
  to?: Corner;
}

const COLUMN = String.raw`\$?[A-Z]{1,3}`;
const ROW = String.raw`\$?\d{1,7}`;
const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.]*`;
const CELLS = `${COLUMN}${ROW}(?::${COLUMN}${ROW})?|${COLUMN}:${COLUMN}|${ROW}:${ROW}`;
/** Texts, errors and numbers are matched only so that nothing inside them is. */
const TOKEN = new RegExp(
  String.raw`"(?:[^"]|"")*"|#[A-Z/0]+[!?]?|(?<sheet>'(?:[^']|'')+'!|${NAME}!)?(?<cells>${CELLS})(?![\p{L}\p{N}_.(])` +
    String.raw`|\d[\d.]*(?:E[+-]?\d+)?|(?<name>${NAME}\(?)`,
  "giu",
);

export function columnName(column: number): string {
  return (column >= 26 ? columnName(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + column % 26);
}

export function columnIndex(name: string): number {
  return [...name.toUpperCase()].reduce((index, letter) => index * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

export function cellName({ row, column }: { row: number; column: number }): string {
  return `${columnName(column)}${row + 1}`;
}

function parseCorner(text: string): Corner {
  const [, columnMark, letters, rowMark, digits] = /^(?:(\$?)([A-Z]+))?(?:(\$?)(\d+))?$/i.exec(text)!;
  return {
    ...letters && { column: columnIndex(letters), isColumnFixed: columnMark === "$" },
    ...digits && { row: Number(digits) - 1, isRowFixed: rowMark === "$" },
  };
}

function writeCorner({ row, column, isRowFixed, isColumnFixed }: Corner): string {
  return (column === undefined ? "" : (isColumnFixed ? "$" : "") + columnName(column)) +
    (row === undefined ? "" : `${isRowFixed ? "$" : ""}${row + 1}`);
}

function parseReference(sheet: string | undefined, cells: string): Reference {
  const [from, to] = cells.split(":").map(parseCorner);
  return { sheet: sheet?.slice(0, -1).replace(/^'(.*)'$/s, "$1").replaceAll("''", "'"), from: from!, to };
}

/** `names` are those of functions, each with its `(`, and defined names, in upper case. */
export function partsOf(formula: string): { references: Reference[]; names: string[] } {
  const tokens = [...formula.matchAll(TOKEN)].map(({ groups }) => groups!);
  return {
    references: tokens.flatMap(({ sheet, cells }) => cells ? parseReference(sheet, cells) : []),
    names: tokens.flatMap(({ name }) => name?.toUpperCase() ?? []),
  };
}

/** The formula with each reference as `move` returns it. All else stays as it was typed. */
export function moveReferences(formula: string, move: (reference: Reference) => Reference): string {
  return formula.replace(TOKEN, (token, sheet: string | undefined, cells: string | undefined) => {
    if (!cells) return token;
    const { from, to } = move(parseReference(sheet, cells));
    const written = writeCorner(from) + (to ? `:${writeCorner(to)}` : "");
    return written === cells.toUpperCase() ? token : (sheet ?? "") + written;
  });
}

/** The formula as it reads when copied this far down and to the right. */
export function copiedFormula(formula: string, rows: number, columns: number): string {
  const copied = (corner: Corner): Corner => ({
    ...corner,
    ...corner.row !== undefined && !corner.isRowFixed && { row: corner.row + rows },
    ...corner.column !== undefined && !corner.isColumnFixed && { column: corner.column + columns },
  });
  return moveReferences(formula, ({ from, to }) => ({ from: copied(from), to: to && copied(to) }));
}

export function covers({ from, to = from }: Reference, row: number, column: number): boolean {
  const isWithin = (at: number, a?: number, b?: number): boolean =>
    a === undefined || (at >= Math.min(a, b!) && at <= Math.max(a, b!));
  return isWithin(row, from.row, to.row) && isWithin(column, from.column, to.column);
}
