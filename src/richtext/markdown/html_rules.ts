// HTML in Markdown. CommonMark takes anything shaped like a tag for one, so `Array<string>` would vanish from the page.
// Here a tag counts only if it is closed, or is one that needs no closing, and Markdown goes on working between tags.
import type { StateBlock, StateInline } from "markdown-it";
import { firstIndex } from "../../lib/binary_search.ts";
import { BLOCK_TAGS, OPTIONAL_END_TAGS, VERBATIM_TAGS, VOID_TAGS } from "../syntax.ts";

const TAG = /<(\/?)([a-z][\w:.-]*)((?:\s+[^\s"'<>/=]+(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>`]+))?){0,200})\s*(\/?)>/iy;

const FORMULA = /^<span class="math-tex">\\[([]/;

interface TypedTag {
  name: string;
  closing: boolean;
  /** The tag needs no end tag: `<br>`, `<img src="…">`, `<input/>`. */
  complete: boolean;
  end: number;
}

function tagAt(text: string, at: number): TypedTag | undefined {
  TAG.lastIndex = at;
  const [, slash, typed, attributes, selfClosing] = TAG.exec(text) ?? [];
  if (!typed) return;
  const name = typed.toLowerCase();
  const complete = !slash && (VOID_TAGS.has(name) || name === "svg") &&
    (selfClosing !== "" || (name !== "svg" && (attributes!.includes("=") || /^(?:br|hr|wbr)$/.test(name))));
  return { name, closing: slash !== "", complete, end: TAG.lastIndex };
}

/** The names of the tags that the text both opens and closes. */
export function closedTags(text: string): Set<string> {
  const names = (pattern: RegExp) => new Set(text.matchAll(pattern).map(([, name]) => name!.toLowerCase()));
  const closed = names(/(?<!\\)<\/([a-z][\w:.-]*)\s*>/gi);
  return closed.size ? closed.intersection(names(/<([a-z][\w:.-]*)/gi)) : closed;
}

/** Where each piece of HTML in an inline text starts and ends. */
function findHtml(text: string, accepts: (tag: TypedTag) => boolean, codeSpans = true): Map<number, number> {
  const found = new Map<number, number>();
  const open = new Map<string, [start: number, end: number][]>();
  const lastIndexes = new Map<string, number>();
  /** Like `text.indexOf`, but does not rescan the text for an ending that it lacks. */
  const indexOf = (end: string, from: number) => {
    if (!lastIndexes.has(end)) lastIndexes.set(end, text.lastIndexOf(end));
    return lastIndexes.get(end)! < from ? -1 : text.indexOf(end, from);
  };
  const tickRuns = Map.groupBy(text.matchAll(/`+/g), ([run]) => run);
  const next = /\\[^]|`+|\]\(<[^<>\n]*>|</g;
  for (let match; (match = next.exec(text));) {
    const { 0: token, index } = match;
    if (token[0] === "`" && codeSpans) {
      // Tags in a code span are text.
      const runs = tickRuns.get(token) ?? [];
      const closer = runs[firstIndex(runs.length, (i) => runs[i]!.index > index)];
      if (closer) next.lastIndex = closer.index + token.length;
    }
    if (token !== "<") continue;
    const tag = tagAt(text, index);
    const opaque = tag && !tag.closing && !tag.complete &&
      (VERBATIM_TAGS.has(tag.name) || tag.name === "pre" || FORMULA.test(text.slice(index, tag.end + 2)));
    const ending = text.startsWith("<!--", index) ? "-->" : opaque ? `</${tag.name}>` : undefined;
    const end = ending ? indexOf(ending, index + 2) : -1;
    if (end >= 0) found.set(index, next.lastIndex = end + ending!.length);
    if (!tag || end >= 0) continue;
    if (tag.complete || accepts(tag)) found.set(index, next.lastIndex = tag.end);
    else if (!tag.closing) {
      if (!open.has(tag.name)) open.set(tag.name, []);
      if (!VOID_TAGS.has(tag.name)) open.get(tag.name)!.push([index, tag.end]);
      next.lastIndex = tag.end;
    } else {
      const start = open.get(tag.name)?.pop();
      if (start) found.set(...start).set(index, tag.end);
    }
  }
  return found;
}

/** In a block of HTML, an element may be closed in a later block. */
const acceptsInBlock = (closed: Set<string>) => ({ name }: TypedTag) => closed.has(name) || OPTIONAL_END_TAGS.has(name);

/** Restores the line breaks of a comment, a script or a `<pre>`, which the view shows on one line. */
const withLineBreaks = (html: string) => tagAt(html, 0)?.end === html.length ? html : html.replaceAll("&#10;", "\n");

/** Renders the Markdown between the block tags of a block of HTML, so that a `$` or `*` never pairs up across cells. */
export function renderHtmlBlock(text: string, closed: Set<string>, render: (markdown: string) => string): string {
  let [html, done] = ["", 0];
  const between = (end: number) => {
    const markdown = text.slice(done, end);
    return markdown.trim() ? render(markdown) : markdown;
  };
  for (const [start, end] of [...findHtml(text, acceptsInBlock(closed), false)].sort(([a], [b]) => a - b)) {
    if (!BLOCK_TAGS.has(tagAt(text, start)?.name ?? "")) continue;
    html += between(start) + withLineBreaks(text.slice(start, end));
    done = end;
  }
  return html + between(text.length);
}

const htmlIn = new WeakMap<StateInline, Map<number, number>>();

export function inlineHtml(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== "<") return false;
  if (!htmlIn.has(state)) {
    const closed = state.env.closedTags as Set<string>;
    htmlIn.set(state, findHtml(state.src, state.env.inHtmlBlock ? acceptsInBlock(closed) : () => false));
  }
  const end = htmlIn.get(state)!.get(state.pos);
  if (end === undefined || end > state.posMax) return false;
  if (!silent) {
    const html = state.push("html_inline", "", 0).content = withLineBreaks(state.src.slice(state.pos, end));
    if (/^<\/?a[\s>]/i.test(html)) state.linkLevel += html[1] === "/" ? -1 : 1;
  }
  state.pos = end;
  return true;
}

export function lineText(state: StateBlock, line: number): string {
  return state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]);
}

/** Starts at a block element's tag, or at any element's tag on a line of its own, and runs to a blank line. */
export function htmlBlock(state: StateBlock, startLine: number, endLine: number, silent: boolean): boolean {
  if (state.src[state.bMarks[startLine]! + state.tShift[startLine]!] !== "<") return false;
  if (state.sCount[startLine]! - state.blkIndent >= 4) return false;
  const first = lineText(state, startLine).trimEnd();
  const tag = tagAt(first, 0);
  if (!tag) return false;
  const closed = state.env.closedTags as Set<string>;
  const starts = BLOCK_TAGS.has(tag.name)
    ? tag.complete || closed.has(tag.name)
    : !silent && tag.end === first.length && closed.has(tag.name);
  if (!starts || silent) return starts;
  let line = startLine;
  for (let inPre = false; line < endLine; line++) {
    const empty = state.isEmpty(line);
    if (line > startLine && (empty ? !inPre : state.sCount[line]! < state.blkIndent)) break;
    for (const [, slash] of lineText(state, line).matchAll(/(?<!\\)<(\/?)(?:pre|style|textarea)[\s>]/g)) inPre = !slash;
  }
  const token = state.push("html_block", "", 0);
  token.content = state.getLines(startLine, line, state.blkIndent, false).trim();
  token.map = [startLine, state.line = line];
  return true;
}
