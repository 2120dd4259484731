import { firstIndex } from "../../lib/binary_search.ts";

/** A part of a page that is not ordinary Markdown. */
export interface Region {
  /** The body of a fenced block, a code span, or frontmatter or an HTML block. */
  kind: "fence" | "span" | "raw";
  start: number;
  end: number;
  /** True if every Markdown parser shows the region as code, so that nothing in it can run. */
  inert: boolean;
}

export interface Fence {
  /** The text before the backticks or tildes, with list markers turned into spaces. */
  indent: string;
  marks: string;
  info: string;
  /** The line starts like a numbered item. That does not always start a list, so this may not be a fence. */
  numbered: boolean;
}

const CONTAINERS = /^\ufeff?(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t])){0,200}/;
const UNDER_FOUR_SPACES = /^ {0,3}$/;
const BLANK = /^[ \t\r]*$/;
const CODE_SPAN = /``[^`](?:[^`]|`(?!`)){0,2000}``|`[^`]+`/g;
const SIMPLE_SPAN = /(?<=^|[ (])`[^`|]+`(?!`)|\[\[[^[\]`]*\]\]|\[[ x]\](?= )/g;
const HTML_ENDS: [start: RegExp, end: RegExp][] = [
  [/^<!--/, /-->/],
  [/^<\?/, /\?>/],
  [/^<!\[CDATA\[/, /\]\]>/],
  [/^<![a-z]/i, />/],
  [/^<(?:script|pre|style|textarea)/i, /<\/(?:script|pre|style|textarea)>/i],
  [/^<(?!!--)/, BLANK],
];

export function fenceOn(line: string): Fence | undefined {
  const before = CONTAINERS.exec(line)![0];
  const marks = /^(?:`{3,}|~{3,})/.exec(line.slice(before.length))?.[0];
  if (!marks) return undefined;
  const info = line.slice(before.length + marks.length);
  if (marks[0] === "`" && info.includes("`")) return undefined;
  return { indent: before.replace("\ufeff", "").replace(/[^\t>]/g, " "), marks, info, numbered: /\d/.test(before) };
}

/** The indent of `line` if its backticks or tildes can close `fence`, otherwise undefined. */
export function closingIndent(line: string, fence: Fence): string | undefined {
  const closer = /^([ \t>]*)(`{3,}|~{3,})[ \t]*\r?$/.exec(line);
  return closer?.[2]?.startsWith(fence.marks) ? closer[1] : undefined;
}

/** Each line without its line feed, and where it starts. */
export function* linesOf(text: string, from: number = 0): Generator<{ line: string; at: number }> {
  for (let at = from; at < text.length;) {
    const feed = text.indexOf("\n", at);
    const end = feed < 0 ? text.length : feed;
    yield { line: text.slice(at, end), at };
    at = end + 1;
  }
}

/** The page's frontmatter including both `---` lines, or an empty string. */
export function frontmatterOf(text: string): string {
  if (!/^\ufeff?---\r?\n/.test(text)) return "";
  const close = /\n---\r?(?:\n|$)/.exec(text);
  return close ? text.slice(0, close.index + close[0].length) : "";
}

/**
 * The regions of a page, in order. This is not a full Markdown parser: it handles the simple cases, and after the first
 * ambiguous fence it marks no region as inert.
 */
export function regionsOf(text: string): Region[] {
  const regions: Region[] = [];
  const frontmatterEnd = frontmatterOf(text).length;
  const htmlEnds = new Set<RegExp>();
  // False from the first point where Markdown parsers could disagree about what is code.
  let certain = !/\r(?!\n)/.test(text) && (frontmatterEnd > 0 || !/^\ufeff?---/.test(text));
  let plainParagraph = true;
  let afterBlank = true;
  let open: (Fence & { start: number; topLevel: boolean }) | undefined;
  const close = (end: number): void => {
    regions.push({ kind: "fence", start: open!.start, end, inert: certain && open!.topLevel });
    open = undefined;
  };

  for (const { line, at } of linesOf(text)) {
    if (open) {
      const indent = closingIndent(line, open);
      const tooDeep = open.indent === "" && indent !== undefined && /^ {4}|>/.test(indent);
      if (indent !== undefined && !tooDeep) {
        certain &&= indent === open.indent || (open.indent === "" && UNDER_FOUR_SPACES.test(indent));
        close(at);
        continue;
      }
      if (line.startsWith(open.indent) || line.trimEnd() === open.indent.trimEnd()) continue;
      certain = false;
      if (open.topLevel) continue;
      close(at);
    }

    // A footnote runs on over blank lines for as long as its lines are indented.
    if (afterBlank && /^ {0,3}\S/.test(line)) plainParagraph = true;
    afterBlank = BLANK.test(line);
    const content = line.slice(CONTAINERS.exec(line)![0].length);
    for (const [start, end] of HTML_ENDS) if (start.test(content)) htmlEnds.add(end);
    const fence = fenceOn(line);
    if (at < frontmatterEnd || htmlEnds.size > 0) {
      regions.push({ kind: "raw", start: at, end: at + line.length, inert: false });
      for (const end of htmlEnds) if (end.test(line)) htmlEnds.delete(end);
      certain &&= !fence;
      plainParagraph = false;
    } else if (fence) {
      certain &&= !fence.numbered;
      open = { ...fence, start: at + line.length, topLevel: /^\ufeff? {0,3}[`~]/.test(line) };
    } else {
      // A link, tag or escape that starts earlier in the paragraph can swallow a backtick.
      plainParagraph &&= !/[`[<$\\]/.test(line.replace(SIMPLE_SPAN, ""));
      for (const { 0: span, index } of line.includes("`") ? line.matchAll(CODE_SPAN) : []) {
        // Widgets such as the table of contents render a heading's text anew.
        const inert = certain && plainParagraph && !content.startsWith("#");
        regions.push({ kind: "span", start: at + index, end: at + index + span.length, inert });
      }
    }
  }
  if (open) close(text.length);
  return regions;
}

/** The range that contains `offset`. The ranges must be sorted and must not overlap. */
export function rangeAt<T extends { start: number; end: number }>(ranges: T[], offset: number): T | undefined {
  const range = ranges[firstIndex(ranges.length, (index) => ranges[index]!.end > offset)];
  return range && range.start <= offset ? range : undefined;
}
