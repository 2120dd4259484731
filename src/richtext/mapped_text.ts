import { decodeHTML } from "entities";
import { firstIndex } from "../lib/binary_search.ts";
import type { Range, Splice } from "./splice.ts";

/** A range of the source that became the `length` characters at offset `at` of the text. */
interface Span extends Range {
  at: number;
  length: number;
}

/** Text as a reader sees it, with a map from each character to its offsets in the stored source. */
export class MappedText {
  text = "";
  readonly #spans: Span[] = [];

  add(text: string, start: number, end: number): void {
    if (end === start) return;
    this.#spans.push({ at: this.text.length, length: text.length, start, end });
    this.text += text;
  }

  /** The stored ranges behind `text[from..to)`, with the collapsed white space that follows them. */
  ranges(from: number, to: number): Range[] {
    const spans = this.#spans;
    const ranges: Range[] = [];
    let index = firstIndex(spans.length, (i) => spans[i]!.at + spans[i]!.length > from);
    for (let span; from < to && (span = spans[index]) && span.at < to + (span.length ? 0 : 1); index++) {
      const literal = span.length === span.end - span.start;
      const start = literal ? span.start + Math.max(0, from - span.at) : span.start;
      const end = literal ? span.start + Math.min(span.length, to - span.at) : span.end;
      if (ranges.at(-1)?.end === start) ranges.at(-1)!.end = end;
      else ranges.push({ start, end });
    }
    return ranges;
  }

  /** The one stored range that covers a range of `text`, with any markup inside it. */
  extent({ start, end }: Range): Range {
    const ranges = this.ranges(start, end);
    return { start: ranges[0]!.start, end: ranges.at(-1)!.end };
  }

  /** The offset in `text` of a stored position. */
  offsetOf(position: number): number {
    const span = this.#spans[firstIndex(this.#spans.length, (i) => this.#spans[i]!.end > position)];
    return span ? span.at + Math.min(span.length, Math.max(0, position - span.start)) : this.text.length;
  }

  /** Puts `text` where `[from..to)` begins. A pure insertion joins the character on the given side. */
  replace(from: number, to: number, text: string, side: "left" | "right" = "left"): Splice[] {
    if (from < to) return this.ranges(from, to).map((range, index) => ({ ...range, text: index ? "" : text }));
    const left = from > 0 && (side === "left" || from === this.text.length);
    const at = left ? this.ranges(from - 1, from)[0]!.end : this.ranges(from, from + 1)[0]!.start;
    return [{ start: at, end: at, text }];
  }
}

const ENTITY = String.raw`&(?:#\d+|#[xX][\da-fA-F]+|[a-zA-Z][a-zA-Z\d]{0,31});?`;
const IN_PROSE = new RegExp(String.raw`${ENTITY}|[ \t\n\f\r]{2,}|[\t\n\f\r\u00a0]|^ `, "g");
const IN_CODE = new RegExp(String.raw`${ENTITY}|\r\n?|\u00a0`, "g");

/**
 * Reads text nodes as one text: entities decoded and no-break spaces as spaces. Outside preformatted text, white space
 * is collapsed as a browser would, and dropped at both ends.
 */
export function readHtmlText(html: string, nodes: Range[], preformatted: boolean): MappedText {
  const mapped = new MappedText();
  let last = "";
  const add = (text: string, start: number, end: number) => {
    mapped.add(text.replaceAll("\u00a0", " "), start, end);
    last = text.at(-1) ?? last;
  };
  for (const { start, end } of preformatted ? nodes : trimEnd(html, nodes)) {
    const raw = html.slice(start, end);
    let done = 0;
    for (const { 0: found, index } of raw.matchAll(preformatted ? IN_CODE : IN_PROSE)) {
      let text = found[0] === "&" ? decodeHTML(found) : found === "\u00a0" ? found : preformatted ? "\n" : " ";
      if (found[0] === "&" && text === found) continue;
      add(raw.slice(done, index), start + done, start + index);
      done = index + found.length;
      if (found[0] === "&") {
        // `&ampx` is an entity without its semicolon, then a letter.
        const rest = /^&[a-z]/i.test(found) && /^[^]([\da-z]*;?)$/i.exec(text)?.[1];
        if (rest && found.endsWith(rest)) done -= rest.length, text = text[0]!;
        if (!preformatted && /^[\t\n\f\r]$/.test(text)) text = " ";
      }
      // A line break after a no-break space is the source's layout, not a second space.
      const collapses = last === "" || last === " " || (last === "\u00a0" && found.includes("\n"));
      add(!preformatted && text === " " && collapses ? "" : text, start + index, start + done);
    }
    add(raw.slice(done), start + done, end);
  }
  return mapped;
}

function trimEnd(html: string, nodes: Range[]): Range[] {
  for (let index = nodes.length - 1; index >= 0; index--) {
    let { start, end } = nodes[index]!;
    while (end > start && " \t\n\f\r".includes(html[end - 1]!)) end--;
    if (end > start) return [...nodes.slice(0, index), { start, end }];
  }
  return [];
}

/** Reads `text` with each match of `pattern` replaced by what `read` returns for it. */
export function readReplacing(text: string, pattern: RegExp, read: (found: string) => string): MappedText {
  const mapped = new MappedText();
  let done = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    mapped.add(text.slice(done, index), done, index);
    done = index + found.length;
    const reading = read(found);
    if (reading) mapped.add(reading, index, done);
  }
  mapped.add(text.slice(done), done, text.length);
  return mapped;
}
