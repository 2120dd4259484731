// Ways to find text, from exact to forgiving. None builds a regular expression from the text, which can be long.
import { decodeHTML } from "entities";
import { diffWords } from "../diff.ts";
import { type MappedText, readReplacing } from "../mapped_text.ts";
import type { Range, Splice } from "../splice.ts";

/** What to find, and whether every match is wanted or there should be just one. */
export interface Search {
  find: string;
  all?: boolean;
}

/** Matches do not overlap, except that without `all` an overlap counts: `no no` is in `no no no` twice. */
export function occurrences(text: string, { find, all }: Search): Range[] {
  const starts: number[] = [];
  for (let start = text.indexOf(find); start >= 0; start = text.indexOf(find, start + find.length)) starts.push(start);
  // One overlap is enough to make the match ambiguous, and counting them all could take quadratic time.
  const overlap = !all && starts.length === 1 ? text.indexOf(find, starts[0]! + 1) : -1;
  if (overlap >= 0) starts.push(overlap);
  return starts.map((start) => ({ start, end: start + find.length }));
}

/** Any run of spaces matches any other, as they all read as one in the view. */
export function findIgnoringSpaces(text: string, { find, all }: Search): Range[] {
  const sought = { find: find.replace(/[ \u00a0]+/g, " "), all };
  if (!text.includes("  ")) return occurrences(text, sought);
  const mapped = readReplacing(text, / {2,}/g, () => " ");
  return occurrences(mapped.text, sought).map((range) => mapped.extent(range));
}

const INLINE_MARKUP = new RegExp(
  [
    /\\[!-/:-@[-`{-~]|&#?\w{1,30};/,
    /\[[ x/?-]\](?!\()/,
    /[*`]+|~~|==|\[|\](?:\([^()\n]{0,2000}\)(?:\{\w+\})?)?|<\/?[a-z][^<>\n]{0,2000}>/,
    /(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u,
    /\n[\s>]*|\s{2,}|[\t\u00a0\u202f\u00ad\u200b‘’“”–—\u2011…]/,
  ].map(({ source }) => source).join("|"),
  "gu",
);

/** What people type for each typographic character. */
const ASCII_FORMS: Record<string, string> = {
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
  return readReplacing(markdown, INLINE_MARKUP, (found) => {
    if (found[0] === "\\") return found[1]!;
    if (found[0] === "&") return decodeHTML(found).replace("\u00a0", " ");
    if (/^\s|^<br/.test(found)) return " ";
    return /^\[.\]$/.test(found) ? found : ASCII_FORMS[found] ?? "";
  });
}

type SplicedMatch = Range & { splices: Splice[] };

/**
 * For a `find` that mixes Markdown and visible text, such as a to-do without its bold, or two paragraphs. Ignores
 * inline markup, line breaks and the style of quotation marks, and changes only the words that the edit changes.
 */
export function findIgnoringMarkup(view: string, { find, all }: Search, replace: string): SplicedMatch[] {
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
  return occurrences(mapped.text, { find: core, all }).map((match) => ({
    ...mapped.extent(match),
    splices: changes.flatMap(({ from, to, text }) => {
      const [start, end] = [match.start + from, match.start + to];
      if (start === end) return mapped.replace(start, end, text, from === 0 ? "right" : "left");
      return [replaceAroundMarkup(view, mapped.ranges(start, end), text)];
    }),
  }));
}

const EMPTY_PAIR = /(\*\*|~~|==|[*_`])\n+\1|!?\[\n+\](?:\([^()]*\)(?:\{\w+\})?)?|<(\w+)[^<>]*>\n+<\/\2>/g;

/** Replaces `texts` in the view with `text`. Keeps the markup around and between them, unless it is left empty. */
function replaceAroundMarkup(view: string, texts: Range[], text: string): Splice {
  const [{ start }, { end }] = [texts[0]!, texts.at(-1)!];
  const before = text ? "" : /[*_`~[]*$/.exec(view.slice(Math.max(0, start - 10), start))![0];
  const after = /^(?:[*_`~]|\]\([^()\n]*\)(?:\{\w+\})?)*/.exec(view.slice(end, end + 2000))![0];
  const between = texts.slice(1).map((range, index) => view.slice(texts[index]!.end, range.start));
  let markup = [before, ...between, after].join("\n");
  for (let previous = ""; previous !== markup; markup = markup.replace(EMPTY_PAIR, "\n")) previous = markup;
  return { start: start - before.length, end: end + after.length, text: text + markup.replaceAll("\n", "") };
}
