import { diff } from "../diff.ts";
import { checkSize } from "../limits.ts";
import { cleanText, lineEndingOf } from "../source.ts";

/** `text`, which has LF line endings, with the BOM and the line endings of the stored note. */
export function storeAs(stored: string, text: string): string {
  const bom = stored.startsWith("\uFEFF") ? "\uFEFF" : "";
  if (!stored.includes("\r\n")) return checkSize(bom + text);
  const linesOf = (content: string) => content.split(/(?<=\n)/);
  const ending = lineEndingOf(stored);
  const [lines, newLines] = [linesOf(stored.slice(bom.length)), linesOf(text)];
  let [result, kept] = [bom, 0];
  for (const { from, to, newFrom, newTo } of diff(linesOf(cleanText(stored)), newLines)) {
    result += lines.slice(kept, from).join("");
    newLines.slice(newFrom, newTo).forEach((line, index) => {
      const replaced = from + index < to ? /\r?\n$/.exec(lines[from + index]!)?.[0] : undefined;
      result += line.replace("\n", replaced ?? ending);
    });
    kept = to;
  }
  return checkSize(result + lines.slice(kept).join(""));
}
