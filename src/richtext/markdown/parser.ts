// markdown-it, with rules for maths, footnotes and HTML.
import MarkdownIt, { type StateBlock, type StateInline, type Token } from "markdown-it";
import { MAX_DEPTH, tooDeep } from "../limits.ts";
import { isDisplayFormula, isInlineFormula, isScriptHref, isWordCharacter } from "../syntax.ts";
import { definitionRule } from "./definitions.ts";
import { closedTags, htmlBlock, inlineHtml, lineText } from "./html_rules.ts";
import { bareAddress, dunderName, highlight, windowsPath } from "./prose_rules.ts";

export interface Env {
  [key: string | symbol]: unknown;
  closedTags: Set<string>;
  /** The labels that `[^label]` can refer to. */
  footnoteLabels: Set<string>;
  /** Addresses that the note has as text. They stay text. */
  unlinkedAddresses?: ReadonlySet<string>;
  inHtmlBlock: boolean;
  /** Formulas already in the note. They stay formulas even if an edit puts a letter next to their `$`. */
  formulas?: ReadonlySet<string>;
}

function inlineMath(state: StateInline, silent: boolean): boolean {
  const { src, pos } = state;
  if (src[pos] !== "$") return false;
  const delimiter = src[pos + 1] === "$" ? "$$" : "$";
  const end = src.indexOf(delimiter, pos + delimiter.length);
  if (end < 0 || end + delimiter.length > state.posMax) return false;
  const tex = src.slice(pos + delimiter.length, end);
  const isFormula = delimiter === "$$" ? isDisplayFormula(tex) : isInlineFormula(tex) &&
    ((!isWordCharacter(src[pos - 1]) && !isWordCharacter(src[end + 1])) || (state.env as Env).formulas?.has(tex));
  if (!isFormula) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { content: tex.trim(), markup: delimiter });
  state.pos = end + delimiter.length;
  return true;
}

const LATEX = /\\\(((?:[^\\\n]|\\[^()\n]){1,2000})\\\)|^\\\[((?:[^\\\n]|\\[^[\]\n]){1,2000})\\\]$/my;

/** Many models write `\(a^2\)` and `\[a^2\]`. Around plain words these are escaped brackets. */
function latexMath(state: StateInline, silent: boolean): boolean {
  if (state.src[LATEX.lastIndex = state.pos] !== "\\") return false;
  const [, inline, display] = LATEX.exec(state.src) ?? [];
  const tex = (inline ?? display)?.trim();
  if (!tex || LATEX.lastIndex > state.posMax || !/\\[a-z]|[=^]|(?<!\\)_|^[a-z]$/i.test(tex)) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { content: tex, markup: inline ? "$" : "$$" });
  state.pos = LATEX.lastIndex;
  return true;
}

/** `$$`, or `\[` and `\]`, on lines of their own, so that a line of the formula can start with `-` or `+`. */
function mathBlock(state: StateBlock, startLine: number, endLine: number, silent: boolean): boolean {
  const fenceAt = (line: number) =>
    "$\\".includes(state.src[state.bMarks[line]! + state.tShift[line]!]!) && lineText(state, line).trimEnd();
  const opening = fenceAt(startLine);
  if (opening !== "$$" && opening !== "\\[") return false;
  const isFence = (line: number) => fenceAt(line) === opening.replace("[", "]");
  let line = startLine + 1;
  while (line < endLine && !isFence(line) && fenceAt(line) !== opening && !state.isEmpty(line)) line++;
  if (line >= endLine || line === startLine + 1 || !isFence(line)) return false;
  if (silent) return true;
  const token = state.push("math_block", "", 0);
  token.content = state.getLines(startLine + 1, line, state.blkIndent, false).trim();
  token.map = [startLine, state.line = line + 1];
  return true;
}

const FOOTNOTE = /\[\^([^\s[\]]{1,60})\](:?)/y;

function footnoteMark(state: StateInline, silent: boolean): boolean {
  // In silent mode the parser is looking for the end of a link's text, and would take the mark for a nested link.
  if (silent || state.src[state.pos] !== "[") return false;
  FOOTNOTE.lastIndex = state.pos;
  const label = FOOTNOTE.exec(state.src)?.[1];
  if (!label || !(state.env as Env).footnoteLabels.has(label)) return false;
  state.push("footnote_mark", "", 0).info = label;
  state.pos += label.length + 3;
  return true;
}

function footnoteEntry(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const start = FOOTNOTE.lastIndex = state.bMarks[line]! + state.tShift[line]!;
  const [marker, label, colon] = state.src[start] === "[" && FOOTNOTE.exec(state.src) || [];
  if (!colon || state.sCount[line]! >= 4) return false;
  if (silent) return true;
  (state.env as Env).footnoteLabels.add(label!);
  const open = state.push("footnote_open", "", 1);
  open.info = label!;
  // The rest of the line is parsed as if it were indented like the entry's further lines.
  const saved = [state.tShift[line]!, state.sCount[line]!, state.blkIndent] as const;
  const content = state.skipSpaces(start + marker!.length);
  const lineStart = state.bMarks[line]!;
  state.bMarks[line] = content;
  state.tShift[line] = 0;
  state.sCount[line] = state.blkIndent = 4;
  state.line = line + 1;
  state.md.block.tokenize(state, line, endLine);
  state.bMarks[line] = lineStart;
  [state.tShift[line], state.sCount[line], state.blkIndent] = saved;
  open.map = [line, state.line];
  state.push("footnote_close", "", -1);
  return true;
}

// Past maxNesting markdown-it silently drops the rest of the text, so the depth is checked here first.
const md = new MarkdownIt({ maxNesting: MAX_DEPTH + 10 });
md.normalizeLink = md.normalizeLinkText = (url) => url;
md.validateLink = (url) => !isScriptHref(url);
md.block.ruler.before("table", "depth", (state) => {
  if (state.level > MAX_DEPTH) throw tooDeep();
  return false;
});
const alt = ["paragraph", "reference", "blockquote"];
md.block.ruler.disable("html_block");
md.block.ruler.before("table", "html", htmlBlock, { alt });
md.block.ruler.before("table", "footnote", footnoteEntry, { alt });
md.block.ruler.after("fence", "math", mathBlock, { alt });
md.inline.ruler.at("html_inline", inlineHtml);
md.inline.ruler.after("escape", "math", inlineMath);
md.inline.ruler.before("escape", "latex", latexMath);
md.inline.ruler.before("latex", "path", windowsPath);
md.inline.ruler.before("emphasis", "dunder", dunderName);
md.inline.ruler.before("link", "highlight", highlight);
md.inline.ruler.before("link", "address", bareAddress);
md.inline.ruler.before("link", "footnote", footnoteMark);

/** One of markdown-it's own rules, for a rule of ours to wrap. Disables the others, so pass a spare parser's ruler. */
function builtInRule<Rule>(
  ruler: { enableOnly(name: string): void; getRules(chain: string): Rule[] },
  name: string,
): Rule {
  ruler.enableOnly(name);
  return ruler.getRules("")[0]!;
}

// Brackets in an image's text may nest once. Without a bound, each of many unclosed `![` is searched to the end.
const IMAGE_TEXT = /!\[[^[\]\\]*(?:(?:\\[^]|\[[^[\]]*\])[^[\]\\]*)*\]/y;
const image = builtInRule(new MarkdownIt().inline.ruler, "image");
md.inline.ruler.at("image", (state, silent) => {
  IMAGE_TEXT.lastIndex = state.pos;
  return state.src[state.pos] === "!" && IMAGE_TEXT.test(state.src) && image(state, silent);
});

// CommonMark wants a space after `**注意：**`, which Chinese and Japanese never have, nor Korean before a particle.
const CJK = /[\u3001-\u9fff\uac00-\ud7af\uff01-\uff60]/;
md.inline.State = class extends md.inline.State {
  override scanDelims(start: number, canSplitWord: boolean): ReturnType<StateInline["scanDelims"]> {
    const run = super.scanDelims(start, canSplitWord);
    const [before = " ", after = " "] = [this.src[start - 1], this.src[start + run.length]];
    if (!canSplitWord || run.length !== 2 || !CJK.test(before + after)) return run;
    return { length: 2, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

md.block.ruler.at("reference", definitionRule(builtInRule(new MarkdownIt().block.ruler, "reference")));

export function newEnv(text: string, footnoteLabels: Iterable<string> = []): Env {
  return { closedTags: closedTags(text), footnoteLabels: new Set(footnoteLabels), inHtmlBlock: false };
}

/** The block tokens of a text with LF line endings. Their inline content is left unparsed. */
export function parseBlocks(text: string, env: Env): Token[] {
  const tokens: Token[] = [];
  md.block.parse(text, md, env, tokens);
  return tokens;
}

export function parseInline(text: string, env: Env, inHtmlBlock = false): Token[] {
  const tokens: Token[] = [];
  env.inHtmlBlock = inHtmlBlock;
  md.inline.parse(text, md, env, tokens);
  return tokens;
}
