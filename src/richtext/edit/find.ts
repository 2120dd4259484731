// Ways to find a passage, from exact to forgiving. None uses a pattern made from the passage, which can be long.
import { decodeHTML } from "entities";
import { diffWords } from "../diff.ts";
import { MappedText } from "../mapped_text.ts";
import type { Splice } from "../splice.ts";
import type { Range } from "../tree.ts";

export function occurrences(text: string, find: string): Range[] {
  const found: Range[] = [];
  for (let start = text.indexOf(find); start >= 0; start = text.indexOf(find, start + find.length)) {
    found.push({ start, end: start + find.length });
  }
  return found;
}

/** `text` with each match of `pattern` read as something else. */
function project(text: string, pattern: RegExp, read: (found: string) => string): MappedText {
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

function extent(mapped: MappedText, { start, end }: Range): Range {
  const ranges = mapped.ranges(start, end);
  return { start: ranges[0]!.start, end: ranges.at(-1)!.end };
}

/** Any run of spaces matches any other, as they all read as one in the view. */
export function findIgnoringSpaces(text: string, find: string): Range[] {
  const sought = find.replace(/[ \u00a0]+/g, " ");
  if (!text.includes("  ")) return occurrences(text, sought);
  const mapped = project(text, / {2,}/g, () => " ");
  return occurrences(mapped.text, sought).map((range) => extent(mapped, range));
}

const INLINE_MARKUP = new RegExp(
  [
    /\\[!-/:-@[-`{-~]|&#?\w{1,30};/,
    /\[[ x]\](?!\()/,
    /[*`]+|~~|\[|\](?:\([^()\n]{0,2000}\)(?:\{\w+\})?)?|<\/?[a-z][^<>\n]{0,2000}>/,
    /(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u,
    /\n[\s>]*|\s{2,}|[\t\u00a0\u202f\u00ad\u200b‘’“”–—\u2011…]/,
  ].map(({ source }) => source).join("|"),
  "gu",
);

/** Typography as it is typed. */
const TYPED: Record<string, string> = {
  "‘": "'",
  "’": "'",
  "“": '"',
  "”": '"',
  "–": "-",
  "—": "-",
  "\u2011": "-",
  "…": "...",
};

function readLoosely(markdown: string): MappedText {
  return project(markdown, INLINE_MARKUP, (found) => {
    if (found[0] === "\\") return found[1]!;
    if (found[0] === "&") return decodeHTML(found).replace("\u00a0", " ");
    if (/^\s|^<br/.test(found)) return " ";
    return /^\[.\]$/.test(found) ? found : TYPED[found] ?? "";
  });
}

/**
 * For a passage that is half view and half visible text, such as a to-do without its bold, or two paragraphs: matches
 * it whatever its inline markup, line breaks and quotation marks, and changes only the words that the edit changes.
 */
export function findIgnoringMarkup(view: string, find: string, replace: string): (Range & { splices: Splice[] })[] {
  const sought = readLoosely(find);
  const core = sought.text.trim();
  if (!/[\p{L}\p{N}]/u.test(core)) return [];
  const lead = sought.text.indexOf(core);
  const mapped = readLoosely(view);
  const changes = diffWords(find, replace).map(({ start, end, text }) => {
    const offset = (at: number) => Math.max(0, Math.min(core.length, sought.offsetOf(at) - lead));
    return { from: offset(start), to: offset(end), text, removed: find.slice(start, end) };
  });
  // Markup that the edit changes has no certain counterpart in the view.
  const changesMarkup = changes.some(({ removed }) => /[*`~<\]]/.test(removed) && replace.trim() !== "");
  if (changesMarkup) return [];
  return occurrences(mapped.text, core).map((match) => ({
    ...extent(mapped, match),
    splices: changes.flatMap(({ from, to, text }) => {
      const [start, end] = [match.start + from, match.start + to];
      if (start === end) return mapped.replace(start, end, text, from === 0 ? "right" : "left");
      return [replaceAroundMarkup(view, mapped.ranges(start, end), text)];
    }),
  }));
}

const EMPTY_PAIR = /(\*\*|~~|[*_`])\n+\1|!?\[\n+\](?:\([^()]*\)(?:\{\w+\})?)?|<(\w+)[^<>]*>\n+<\/\2>/g;

/** Replaces the texts of a stretch of the view. Of the markup around and between them, what encloses nothing goes. */
function replaceAroundMarkup(view: string, texts: Range[], text: string): Splice {
  const [{ start }, { end }] = [texts[0]!, texts.at(-1)!];
  const before = text ? "" : /[*_`~[]*$/.exec(view.slice(Math.max(0, start - 10), start))![0];
  const after = /^(?:[*_`~]|\]\([^()\n]*\)(?:\{\w+\})?)*/.exec(view.slice(end, end + 2000))![0];
  const between = texts.slice(1).map((range, index) => view.slice(texts[index]!.end, range.start));
  let markup = [before, ...between, after].join("\n");
  for (let previous = ""; previous !== markup; markup = markup.replace(EMPTY_PAIR, "\n")) previous = markup;
  return { start: start - before.length, end: end + after.length, text: text + markup.replaceAll("\n", "") };
}
