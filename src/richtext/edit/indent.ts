// A `find` often leaves out the indent or the `>` that starts its line, and then so do the new lines of its replacement.
import type { Range } from "../splice.ts";

/** The start of a line of the view: what its quotes and lists put before it, then its own list marker. */
const OPENING = /^((?:[ >]|(?:[-+]|\d+[.)]) (?=>))*)((?:[-+]|\d+[.)]) )?/;
const ITEM = /^(?:[-+*]|\d+[.)]) /;
const ROW = /^ *(?:\||<\/?(?:t[rdh]|tbody|thead|tfoot|table|figure)[\s>])/;

/** The replacement for a match in the view, with its further lines kept in the quote or list of the match. */
export function indentedLike(view: string, { start, end }: Range, replacement: string): string {
  const [first, ...lines] = replacement.split("\n");
  if (lines.length === 0) return replacement;
  const lineStart = view.lastIndexOf("\n", start - 1) + 1;
  const [, outer, marker = ""] = OPENING.exec(view.slice(start && lineStart, lineStart + 2000))!;
  const beside = outer!.replace(/[^>]/g, " ");
  const inside = beside + " ".repeat(marker.length);
  if (inside === "") return replacement;

  const lacksPrefix = (line: string) => beside.includes(">") ? !/^ *>/.test(line) : !line.startsWith(" ");
  const sawPrefix = start < lineStart + beside.length || view.slice(start, end - 1).includes("\n");
  // Where the quote or list ends after the match, a blank line leads out of it.
  const nextLine = /\n+(.*)/.exec(view.slice(end - 1, end + 2000))?.[1] ?? "";
  const count = nextLine.startsWith(beside.trimEnd() || beside || " ") || !lines.includes("")
    ? lines.length
    : lines.indexOf("");
  const isRelative = !sawPrefix && beside !== "" && lines.slice(0, count).some((line) => line && lacksPrefix(line));
  const inTable = ROW.test(view.slice((start && lineStart) + inside.length, lineStart + 2000));
  const indented = lines.map((line, index) => {
    // The rest of the matched line follows the last line, and has its prefix only if the match ends with a line.
    if (index >= count || (line === "" && index === lines.length - 1 && view[end - 1] === "\n")) return line;
    if (inTable && ROW.test(line) && !line.startsWith(inside)) return inside + line.trimStart();
    if (!isRelative || (beside.includes(">") && !lacksPrefix(line))) return line;
    return (ITEM.test(line.trimStart()) || line[0] === " " ? beside : inside) + line;
  });
  return [first, ...indented].join("\n");
}

/**
 * Deleted lines go with their indent, which would otherwise push the next line in, and with their line break, since a
 * blank line would cut a table or a quote in two.
 */
export function asWholeLines(view: string, match: Range, isCode: (index: number) => boolean): Range {
  let start = match.start;
  while (view[start - 1] === " " || view[start - 1] === ">") start--;
  const end = view[match.end - 1] === "\n" ? match.end : match.end + 1;
  const isWhole = (view[start - 1] ?? "\n") === "\n" && view[end - 1] === "\n";
  // In code, an indent is part of the text. A match that opens with a line break joins two lines.
  const mayWiden = start === match.start || (view[match.start] !== "\n" && !isCode(match.start));
  return isWhole && mayWiden ? { start, end } : match;
}
