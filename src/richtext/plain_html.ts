import { escapeHtml } from "../lib/text.ts";
import { checkSize, checkTags } from "./limits.ts";
import { cleanText } from "./source.ts";

/** A browser would collapse these spaces, and the editor drops tabs. */
const keepSpaces = (line: string) => line.replaceAll("\t", "    ").replace(/^ | (?= |$)|\u00a0/g, "&nbsp;");

/** Plain text as HTML that shows the same characters, with a paragraph for each run of lines. */
export function plainTextToHtml(text: string): string {
  const clean = cleanText(checkSize(text)).replaceAll("\r", "\n").replaceAll("\0", "\uFFFD");
  checkTags(clean.replace(/[^\n]+/g, "."));
  const paragraphs = clean.split(/\n(?:[ \t]*\n)+/).map((lines) => lines.replace(/^\n|\n$/g, "")).filter((lines) =>
    lines.trim()
  );
  return checkSize(
    paragraphs.map((lines) => `<p>${escapeHtml(lines).split("\n").map(keepSpaces).join("<br>")}</p>`).join(""),
  );
}
