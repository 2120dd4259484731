// Cuts stored content by section, and joins it. The markup stays as it is; only footnotes are moved and renumbered.
import { decodeHTML } from "entities";
import { UserError } from "../lib/errors.ts";
import { escapeHtml } from "../lib/text.ts";
import { assemble, type Footnoted, takeFootnotes, withDefinitions, withFreeLabels } from "./cut_footnotes.ts";
import { tagsOf } from "./guard/tags.ts";
import { checkSize } from "./limits.ts";
import { newEnv, parseBlocks } from "./markdown/parser.ts";
import { findSection, type Heading } from "./sections.ts";
import { lineEndingOf, type Source } from "./source.ts";
import { spliceText } from "./splice.ts";
import { isHeadingTag } from "./syntax.ts";
import { type Element, missingEndTags, type Node, parseTree } from "./tree.ts";
import { viewOf } from "./view/view.ts";

/** Its offsets are in the stored content. `bodyStart` is where the text for the new note starts. */
type StoredSection = Heading & { bodyStart: number };

const WRAPPERS = new Set(["div", "section", "article", "main", "header", "footer", "body", "html"]);

const wordsOf = (html: string): string => decodeHTML(html.replace(/<[^<>]*>/g, " ").replace(/ +/g, " ")).trim();
const titleOf = (html: string): string =>
  decodeHTML(html.replace(/<br\b[^<>]*>/gi, " ").replace(/<span class="footnote-reference[^]*?<\/span>|<[^<>]*>/g, ""))
    .replace(/\s+/g, " ").trim();

/** The level of a heading, or of a wrapper that holds only a heading. */
function levelOf(html: string, node: Node): number | undefined {
  if (node.type !== "element") return undefined;
  if (isHeadingTag(node.tag)) return Number(node.tag[1]);
  const filled = node.children.filter(({ start, end }) => html.slice(start, end).trim() !== "");
  return WRAPPERS.has(node.tag) && filled.length === 1 ? levelOf(html, filled[0]!) : undefined;
}

/** Adds the sections among an element's children, none of which reaches past it. Returns their highest rank. */
function collectSections(html: string, parent: Element, sections: StoredSection[]): number {
  let open: StoredSection[] = [];
  let highest = Infinity;
  for (const node of parent.children) {
    const own = levelOf(html, node);
    const isWrapper = node.type === "element" && WRAPPERS.has(node.tag);
    const level = own ?? (isWrapper ? collectSections(html, node, sections) : Infinity);
    highest = Math.min(highest, level);
    open = open.filter((section) => section.level < level);
    if (own !== undefined) {
      const markup = html.slice(node.start, node.end);
      // A title can hold only words, so a heading with more than that also stays above its text.
      const bodyStart = /<(?:a|img)\b|<span[^<>]* class=|\sdata-trilium-block-id=/i.test(markup)
        ? node.start
        : node.end;
      sections.push({ level, title: titleOf(markup), start: node.start, bodyStart, end: node.end });
      open.push(sections.at(-1)!);
    }
    for (const section of open) section.end = node.end;
  }
  return highest;
}

function htmlSections(html: string): StoredSection[] {
  const sections: StoredSection[] = [];
  collectSections(html, parseTree(html), sections);
  return sections;
}

/** The view has LF line endings and no BOM, so its offsets are carried over by line. */
function markdownSections(content: string): StoredSection[] {
  const { text, headings } = viewOf({ kind: "markdown", content });
  const lineStarts = (source: string): number[] => [...source.matchAll(/\n/g).map(({ index }) => index + 1)];
  const stored = lineStarts(content);
  const starts = new Map([[0, Number(content.startsWith("\uFEFF"))]]);
  lineStarts(text).forEach((offset, line) => starts.set(offset, stored[line]!));
  return headings.map((heading) => {
    const start = starts.get(heading.start)!;
    const end = starts.get(heading.end + 1) ?? content.length;
    const line = /^ {0,3}#.*\r?\n?|^(?:.+\r?\n)+? {0,3}[=-]+[ \t]*(?:\r?\n|$)/.exec(content.slice(start, end))?.[0] ??
      "";
    return { ...heading, start, end, bodyStart: /[[<]/.test(line) ? start : start + line.length };
  });
}

function outermost(sections: StoredSection[]): StoredSection[] {
  let end = -1;
  return sections.toSorted((a, b) => a.start - b.start).filter((section) =>
    section.start >= end && (end = section.end)
  );
}

export interface Cut {
  /** In the note's order. */
  pieces: { title: string; content: string }[];
  /** What remains, with a link to each piece's note in its place. */
  rest(noteIds: string[]): string;
}

/** Cuts out the named sections, or else the top ones. A section that lies in another goes with that one. */
export function cutSections({ kind, content }: Source, names?: string[]): Cut {
  const isHtml = kind === "html";
  const { body, footnotes } = isHtml ? takeFootnotes(checkSize(content)) : { body: content, footnotes: undefined };
  const headings = isHtml ? htmlSections(body) : markdownSections(body);
  if (headings.length === 0) throw new UserError("The note has no headings to split it at. Add some with edit_note.");
  const sections = outermost(
    names?.map((name) => findSection({ text: "", headings }, name) as StoredSection) ?? headings,
  );
  const completed = (part: string, keepsUnused: boolean): string =>
    isHtml ? assemble([{ body: part, footnotes }], keepsUnused ? body : undefined) : withDefinitions(part, content);
  const pieces = sections.map(({ title, bodyStart, end }) => {
    const part = body.slice(bodyStart, end);
    return {
      title: title.slice(0, 1_000) || "Untitled",
      content: completed(isHtml ? part : part.replace(/^(?:\r?\n)+/, ""), false),
    };
  });
  const newline = lineEndingOf(content);
  const linkTo = (noteId: string, title: string): string =>
    isHtml
      ? `<p><a class="reference-link" href="#root/${noteId}">${escapeHtml(title)}</a></p>`
      : `[${title.replace(/[\\[\]`*_<&$~]/g, "\\$&")}](#root/${noteId})${newline}`;
  return {
    pieces,
    rest(noteIds) {
      const splices = sections.map(({ start, end }, index) => {
        // A Markdown heading may follow a paragraph directly, and a link would continue it.
        const gap = isHtml || start <= 1 || /\n\r?\n$/.test(body.slice(Math.max(0, start - 3), start)) ? "" : newline;
        return { start, end, text: gap + linkTo(noteIds[index]!, pieces[index]!.title) };
      });
      return completed(spliceText(body, splices), true);
    },
  };
}

/** Content to append, under a heading if it has a `title`. */
export type Addition = { title?: string; content: string };

/** Whether what follows this HTML would be read as markup of its own. */
export function endsOutsideMarkup(html: string): boolean {
  return tagsOf(`${html}<i id="end">`).at(-1)?.start === html.length;
}

function joinHtml(html: string, additions: Addition[]): string {
  const closed = (part: string): Footnoted => {
    const { body, footnotes } = takeFootnotes(part);
    return { body: body + missingEndTags(parseTree(body).children.at(-1)), footnotes };
  };
  const added = additions.map(({ title, content }) => {
    const { body, footnotes } = closed(content.replace(/^\uFEFF/, ""));
    const first = /^\s*<h[1-6]\b[^]*?<\/h[1-6]>/i.exec(body)?.[0];
    const needsHeading = title && !(first && wordsOf(first).toLowerCase() === title.trim().toLowerCase());
    return { body: needsHeading ? `<h2>${escapeHtml(title)}</h2>${body}` : body, footnotes };
  });
  return assemble([closed(html), ...added], "");
}

/** The line that closes a code block which the Markdown leaves open, and which would swallow what follows. */
function missingFence(markdown: string): string | undefined {
  const text = `${markdown.replace(/\r\n?/g, "\n")}\n\nend`;
  const last = parseBlocks(text, newEnv(text)).at(-1);
  return last?.type === "fence" ? last.markup : undefined;
}

function joinText({ kind, content }: Source, additions: Addition[]): string {
  const newline = lineEndingOf(content);
  return additions.reduce((earlier, addition) => {
    const fence = kind === "markdown" && missingFence(earlier);
    const joined = fence ? earlier + (earlier.endsWith("\n") ? "" : newline) + fence : earlier;
    let text = addition.content.replace(/^\uFEFF/, "").replace(/\r?\n/g, newline);
    const title = addition.title?.replace(/\s+/g, " ").trim();
    if (kind === "markdown") text = withFreeLabels(text, joined);
    if (kind === "markdown" && title && /^\s*#+ (.*)/.exec(text)?.[1]?.trim().toLowerCase() !== title.toLowerCase()) {
      text = `## ${title.replace(/[\\[\]`*_<&$~]/g, "\\$&")}${newline}${newline}${text}`;
    }
    const gap = joined === "" || /\n\r?\n$/.test(joined.slice(-3)) ? 0 : joined.endsWith("\n") ? 1 : 2;
    return joined + newline.repeat(gap) + text;
  }, content);
}

/** Appends content of the same kind. */
export function joinContent(source: Source, additions: Addition[]): string {
  if (additions.length === 0) return source.content;
  return checkSize(source.kind === "html" ? joinHtml(source.content, additions) : joinText(source, additions));
}
