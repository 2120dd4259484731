// Rewrites Markdown as people and models type it into the form that the parser needs. A view is left as it is.
import { UserError } from "../../lib/errors.ts";
import { BLOCK_TAGS, INLINE_TAGS, VERBATIM_TAGS, VOID_TAGS } from "../syntax.ts";
import { codeTest } from "./code_ranges.ts";

const COMMENT = /(?<!\\)<!--(?:(?!<!--)[^]){0,20000}?-->/g;
const TAG = /(?<!\\)<([a-z][\w-]*)(?:\s+[\w:.-]+(?:=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>`]+))?){1,50}\s*\/?>/gi;
const CAPTION = /^<caption>.*<\/caption>\n(?=\|)/gm;
const FORMULA = /(?<!\\)\$\$(?:[^$]|\$(?!\$)){1,4000}\$\$|^ *\\\[\n(?:(?!\\\[)[^]){1,4000}?\n *\\\]$/gm;

const isHtmlTag = (name: string) =>
  name.includes("-") || [BLOCK_TAGS, INLINE_TAGS, VOID_TAGS, VERBATIM_TAGS].some((tags) => tags.has(name));

/** Changes each match that spans lines, unless it starts in code. */
function joinLines(text: string, pattern: RegExp, join: (match: RegExpExecArray) => string): string {
  const isCode = codeTest(text);
  let [result, done] = ["", 0];
  for (const match of text.matchAll(pattern)) {
    const joined = match[0].includes("\n") ? join(match) : match[0];
    if (joined === match[0] || isCode(match.index)) continue;
    result += text.slice(done, match.index) + joined;
    done = match.index + match[0].length;
  }
  return result + text.slice(done);
}

/** A blank line would end a comment or a formula, and a line break a block's start tag. */
function keepTogether(text: string): string {
  text = joinLines(text, COMMENT, ([comment]) => comment.replaceAll("\n", "&#10;"));
  text = joinLines(
    text,
    TAG,
    ([tag, name]) => isHtmlTag(name!.toLowerCase()) && tag.includes("=") ? tag.replace(/\s*\n\s*/g, " ") : tag,
  );
  return joinLines(text, FORMULA, ({ 0: formula, index, input }) => {
    const hasOwnLines = /(?:^|\n)[ >]*$/.test(input.slice(Math.max(0, index - 40), index)) &&
      /^ *(?:\n|$)/.test(input.slice(index + formula.length, index + formula.length + 40));
    return hasOwnLines && !/^(?:#+ |```)/m.test(formula) ? formula.replace(/\n[ >]*(?=\n)/g, "") : formula;
  });
}

const LINE = /^((?: {0,3}> ?)*)( *)((?:[-+*]|\d{1,9}[.)]) +(?=\S))?/;
const FENCE = /^(?:```|~~~)/;

/** An open list item: the columns of its marker and its text as typed, and how far it has been moved right. */
type Item = { marker: number; text: number; shift: number };

/** CommonMark nests an item or a block only under the text of its parent, so under `1.` two spaces are too few. */
function nestItems(text: string): string {
  if (!/^[> ]* {2}\S/m.test(text) || !/^[> ]*\d+[.)] /m.test(text)) return text;
  const isCode = codeTest(text);
  let [items, quotes, offset, afterBlank] = [[] as Item[], 0, 0, false];
  return text.split("\n").map((line) => {
    const start = offset;
    offset += line.length + 1;
    const [opening, prefix, { length: indent }, marker] = LINE.exec(line) as unknown as [
      string,
      string,
      string,
      string?,
    ];
    const wasAfterBlank = afterBlank;
    afterBlank = opening === line;
    if (afterBlank) return line;
    if (prefix.split(">").length !== quotes) [items, quotes] = [[], prefix.split(">").length];
    if (marker || wasAfterBlank) { while (items.length > 0 && indent < items.at(-1)!.marker + 2) items.pop(); }
    const parent = items.at(-1);
    let shift = parent?.shift ?? 0;
    if (marker && (parent || indent < 4)) {
      const missing = parent ? Math.max(0, parent.text - indent) : 0;
      if (missing > 0 && !isCode(start)) shift += missing;
      items.push({ marker: indent, text: indent + marker.length, shift });
    } else if (parent && indent >= parent.marker + 2 && indent < parent.text) {
      const opensBlock = FENCE.test(line.slice(opening.length)) || (wasAfterBlank && !isCode(start));
      if (opensBlock) {
        shift += parent.text - indent;
        // The item's later lines move with this one, so that code keeps its own indents.
        parent.shift = shift;
        parent.text = indent;
      }
    }
    return prefix + " ".repeat(shift) + line.slice(prefix.length);
  }).join("\n");
}

/** Without a blank line, the table would be part of its caption's HTML. */
const partCaptions = (text: string): string => joinLines(text, CAPTION, ([line]) => `${line}\n`);

export const prepareMarkdown = (text: string): string => nestItems(partCaptions(keepTogether(text)));

const FRONT_MATTER = /^\s*?(---|\+\+\+)[ \t]*\n([^]{1,50000}?\n)(?:\1|\.\.\.)[ \t]*(?=\n|$)/;
const YAML_KEY = /^(?:"[^"]*"|'[^']*'|[^\s#>*|`![-][^:]{0,80}) ?:(?:\s|$)/;

/** Markdown would read a file's front matter as a rule and a heading, so it becomes a code block. */
export function fenceFrontMatter(text: string): string {
  const [matter, fence, body] = FRONT_MATTER.exec(text) ?? [];
  // With a blank line at both ends, these are two rules around some text.
  if (!body || (body[0] === "\n" && body.endsWith("\n\n"))) return text;
  const lines = body.split("\n").filter((line) => !/^(?:[ \t#\]}]|-(?: |$)|$)/.test(line));
  const isMatter = lines.length > 0 && lines.every((line) => (fence === "---" ? YAML_KEY : /=|^\[/).test(line));
  return isMatter ? `\`\`\`\`${fence === "---" ? "yaml" : "toml"}\n${body}\`\`\`\`${text.slice(matter!.length)}` : text;
}

const ESCAPED_BREAK =
  /(?<!\\)\\n(?:(?:\\r)?\\n| *(?:[-*+]|#{1,6}|\d+\.|>) |\||(?<=[.!?]\\n)[A-Z]|[A-Z][^\\]{0,200} [^\\]{1,200}\\n[A-Z])/;

/** Some clients encode their text twice, so that each line break arrives as a backslash and an n. */
export function assertRealLineBreaks(text: string, known = ""): void {
  if (text.trim().includes("\n") || !ESCAPED_BREAK.test(text.replace(/`[^`]*`/g, "")) || ESCAPED_BREAK.test(known)) {
    return;
  }
  throw new UserError(
    "The text is one line with \\n typed in it as a backslash and an n, so it was probably escaped twice. " +
      "Send real line breaks. If those characters are meant, put them in backticks.",
  );
}
