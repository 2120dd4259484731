import type { Heading, View } from "../richtext/sections.ts";
import type { Extracted } from "./output.ts";

const NO_TEXT = "(No text on this page. It may be a scan: read_note with page shows it.)";
const MAX_HEADINGS = 10_000;

/** The Markdown headings of a part that starts at `offset`. */
function headingsIn(text: string, offset: number): Heading[] {
  const headings: Heading[] = [];
  const open: Heading[] = [];
  for (const match of text.matchAll(/^(#{1,6}) (.+)/gm).take(MAX_HEADINGS)) {
    const heading = {
      level: match[1]!.length,
      title: match[2]!,
      start: offset + match.index,
      end: offset + text.length,
    };
    while (open.length > 0 && open.at(-1)!.level >= heading.level) open.pop()!.end = heading.start;
    open.push(heading);
    headings.push(heading);
  }
  return headings;
}

/** A document as one text, each part below its mark in brackets. Marks and headings name its sections. */
export function viewOfDocument({ kind, parts }: Extracted): View {
  let text = "";
  const headings: Heading[] = [];
  for (const part of parts) {
    if (text) text += "\n\n";
    const start = text.length;
    if (part.mark) text += `[${part.mark}]\n`;
    const body = part.text || (kind === "pdf" ? NO_TEXT : "");
    if (part.mark) headings.push({ level: 1, title: part.mark, start, end: text.length + body.length });
    if (kind === "zipped" && headings.length < MAX_HEADINGS) headings.push(...headingsIn(body, text.length));
    text += body;
  }
  return { text, headings };
}
