/** Starts a heading's line in the text that `htmlToText` makes. No one types it, so code is never taken for a heading. */
export const HEADING_MARK = "\u0002";

/** Starts a line that names the page, slide or sheet which follows. Such a line is not searched. */
export const PLACE_MARK = "\u0003";

export const withoutPlaces = (text: string): string =>
  text.includes(PLACE_MARK) ? text.split("\n").filter((line) => !line.startsWith(PLACE_MARK)).join("\n") : text;

/** In the format `lines`, each line is one block. Code and the output of `htmlToText` have that format. */
export type TextFormat = "lines" | "markdown";

/** The lines `from` up to but not including `to`, counted from 0. */
export interface Block {
  from: number;
  to: number;
  /** The nearest heading above, or the block's own text if it is one. */
  heading?: string;
  isHeading?: boolean;
  /** The page, slide or sheet of a file. */
  place?: string;
}

export function blocksOf(lines: readonly string[], format: TextFormat): Iterable<Block> {
  return format === "markdown" ? markdownBlocks(lines) : lineBlocks(lines);
}

function* lineBlocks(lines: readonly string[]): Generator<Block> {
  let heading: string | undefined;
  let place: string | undefined;
  for (const [from, line] of lines.entries()) {
    const isHeading = line.startsWith(HEADING_MARK);
    if (isHeading) heading = line.slice(1);
    if (line.startsWith(PLACE_MARK)) place = line.slice(1);
    else if (line.trim()) yield { from, to: from + 1, heading, isHeading, place };
  }
}

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const ATX_HEADING = /^ {0,3}#{1,6}[ \t]/;
const UNDERLINE = /^ {0,3}(?:=+|-{2,})\s*$/;
const STARTS_BLOCK = /^\s*(?:$|[-*+]\s|\d+[.)]\s|[>|]|#{1,6}\s|```|~~~|---|===)/;

function* markdownBlocks(lines: readonly string[]): Generator<Block> {
  const frontMatterEnd = lines[0]?.trim() === "---" ? lines.findIndex((line, at) => at && line.trim() === "---") : -1;
  let heading: string | undefined;
  let fence: string | undefined;
  for (let from = 0, to = 1; from < lines.length; from = to++) {
    const line = lines[from]!.replace(/^\ufeff/, "");
    if (!line.trim()) continue;
    const mark = FENCE.exec(line)?.[1];
    let isHeading = false;
    if (from <= frontMatterEnd) {
      if (from === 0 || from === frontMatterEnd) continue;
    } else if (fence) {
      if (mark?.startsWith(fence) && line.trim() === mark) fence = undefined;
    } else if (mark) {
      fence = mark;
    } else if (ATX_HEADING.test(line)) {
      isHeading = true;
      heading = line.replace(ATX_HEADING, "").trim().replace(/\s#+$/, "").trimEnd();
    } else if (!STARTS_BLOCK.test(line) && UNDERLINE.test(lines[to] ?? "")) {
      isHeading = true;
      heading = line.trim();
    } else {
      // A paragraph may be wrapped by hand, and its sentences then run over several lines.
      while (to < lines.length && !STARTS_BLOCK.test(lines[to]!)) to++;
    }
    yield { from, to, heading, isHeading };
  }
}
