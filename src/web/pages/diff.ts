import { html } from "hono/html";
import { counted } from "../../lib/text.ts";
import type { Html } from "./layout.ts";

const MAX_LINE_LENGTH = 2_000;

/** Renders the journal's diff, whose lines start with `-`, `+` or spaces. */
export function diffBlock(diff: string, maxLines: number): Html {
  const lines = diff.split("\n").map((line) =>
    line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line
  );
  const signAt = (index: number): string | undefined => lines[index]?.[0];
  /** Whether exactly the line at `index` is replaced by exactly the next. */
  const startsPair = (index: number): boolean =>
    signAt(index) === "-" && signAt(index + 1) === "+" && signAt(index - 1) !== "-" && signAt(index + 2) !== "+";
  const rows = lines.slice(0, maxLines).map((line, index) => {
    const partner = startsPair(index) ? lines[index + 1] : startsPair(index - 1) ? lines[index - 1] : undefined;
    const text = partner ? html`${line[0]}${marked(line.slice(1), partner.slice(1))}` : line;
    return line[0] === "-"
      ? html`<del>${text}</del>`
      : line[0] === "+"
      ? html`<ins>${text}</ins>`
      : html`<span>${text}</span>`;
  });
  if (lines.length > maxLines) rows.push(html`<span>… and ${counted(lines.length - maxLines, "more line")}</span>`);
  // deno-fmt-ignore
  return html`<pre class="diff">${rows}</pre>`;
}

/** Highlights the words between the start and the end that the two lines share. */
function marked(line: string, partner: string): Html {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}]+|./gsu) ?? [];
  const [own, other] = [wordsOf(line), wordsOf(partner)];
  const shortest = Math.min(own.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && own[start] === other[start]) start++;
  while (start + end < shortest && own.at(-1 - end) === other.at(-1 - end)) end++;
  const part = (from: number, to?: number): string => own.slice(from, to).join("");
  // deno-fmt-ignore
  return html`${part(0, start)}<mark>${part(start, own.length - end)}</mark>${part(own.length - end)}`;
}
