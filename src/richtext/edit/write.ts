// Writing a whole note, replacing a section, and appending.
import { shortenDataUris } from "../data_uris.ts";
import { checkSize, checkTags } from "../limits.ts";
import { MarkdownDocument, type MarkdownNode } from "../markdown/render.ts";
import { newEnv, parseBlocks } from "../markdown/parser.ts";
import { assertRealLineBreaks, fenceFrontMatter } from "../markdown/prepare.ts";
import { findSection, type Heading, type View } from "../sections.ts";
import { cleanText, type Source } from "../source.ts";
import { missingEndTags, parseTree } from "../tree.ts";
import { descendants } from "../view/block.ts";
import { editNoteHtml, type ParsedNote } from "../view/note.ts";
import { viewOf, viewOfNote } from "../view/view.ts";
import { continueTable } from "./append_rows.ts";
import { storeAs } from "./plain_text.ts";
import { contextOf, reconcile } from "./reconcile.ts";

const clean = (text: string) => cleanText(checkSize(text));

function trimBlankLines(text: string): string {
  const start = text.lastIndexOf("\n", text.length - text.trimStart().length) + 1;
  return text.slice(start).trimEnd();
}

/** For text that becomes HTML, in which a CR alone ends a line too. */
const cleanMarkdown = (text: string) => clean(text).replaceAll("\r", "\n");

/**
 * READMEs offer a picture in several versions, or keep one in a comment. The editor shows neither, but a browser or Trilium
 * would fetch them.
 */
function withoutSparePictures(html: string): string {
  return html.replace(/<!--[^]*?(?:-->|$)|<(?:source|img)\s[^<>]*>/gi, (markup) => {
    if (markup.startsWith("<!--")) return markup.replace(/<(?=img\b)/gi, "&lt;");
    const plain = markup.replace(/\ssrcset=(?:"[^"]*"|'[^']*')/i, "");
    return plain !== markup && /^<source/i.test(markup) ? "" : plain;
  });
}

/** Markdown as the HTML that Trilium's editor would have written. */
export function markdownToHtml(markdown: string): string {
  const text = fenceFrontMatter(cleanMarkdown(markdown).replaceAll("\0", "\uFFFD"));
  assertRealLineBreaks(text);
  checkTags(text);
  const html = withoutSparePictures(checkSize(new MarkdownDocument(text).keepHeadingRanks().render()));
  return shortenDataUris("").restore(html + missingEndTags(parseTree(html).children.at(-1)));
}

/** The level and title of the heading that a text opens with. */
function openingHeading(text: string): Pick<Heading, "level" | "title"> | undefined {
  const opening = text.slice(0, 2000).split("\n\n", 1)[0]!;
  const raw = /^(?:<[^<>]+>\n)*<h([1-6])[ >]/.exec(opening);
  if (raw) return { level: Number(raw[1]), title: "" };
  return viewOf({ kind: "markdown", content: opening }).headings.find(({ start }) => start === 0);
}

/**
 * The view with one section replaced. If the text starts with the section's title, or with any heading of the same or a
 * higher level, that replaces the heading. Any other text goes under the existing heading.
 */
function withSection(view: View, section: string, text: string, isHtml: boolean): string {
  const { level, title, start, end } = findSection(view, section);
  const old = view.text.slice(start, end);
  let body = trimBlankLines(text);
  if (body === trimBlankLines(old)) return view.text;
  const heading = /^(?:#.*|<[^]*?<\/h\d>(?:\n+<\/[\w-]+>)*|[^]*?\n *(?:=+|-+) *(?=\n|$)|.*)/.exec(old)![0];
  const opening = openingHeading(body);
  const repeats = opening?.title.toLowerCase() === title.toLowerCase();
  // The same title at another level is probably a mistake, and would move the section in the outline.
  if (repeats && opening.level !== level && heading[0] === "#") body = body.replace(/^#+/, "#".repeat(level));
  if (!repeats && !(opening && opening.level <= level)) {
    const gap = isHtml || old[heading.length + 1] === "\n" || old === heading ? "\n\n" : "\n";
    body = heading + (body && gap + body);
  }
  return view.text.slice(0, start) + closeFence(body) + (isHtml ? "\n\n" : "") + view.text.slice(end);
}

/** Replaces the whole note or one section. Blocks that read the same keep their bytes. */
export function rewrite(source: Source, text: string, section?: string): string {
  const written = source.kind === "html" ? cleanMarkdown(text) : clean(text);
  if (source.kind !== "text") assertRealLineBreaks(written, source.content);
  if (source.kind !== "html") {
    const whole = section === undefined ? written : withSection(viewOf(source), section, written, false);
    return storeAs(source.content, whole);
  }
  return editNoteHtml(source.content, (note) => {
    if (section !== undefined) return reconcile(note, withSection(viewOfNote(note), section, written, true));
    return reconcile(note, note.view.startsWith("---") ? written : fenceFrontMatter(written));
  });
}

const ITEM = /^(?:([-+*])|\d{1,9}([.)]))(?= |$)/;

/** Gives the list that `text` opens with the marker of the list in `before`, so that Markdown reads them as one. */
function continueList(before: string, text: string, first: MarkdownNode | undefined): string {
  const [, bullet, delimiter] = ITEM.exec(before) ?? [];
  const marker = first?.type === "bullet_list" ? bullet : first?.type === "ordered_list" ? delimiter : undefined;
  if (!marker) return text;
  const lines = text.split("\n");
  for (const { token } of first!.children) lines[token.map![0]] = lines[token.map![0]]!.replace(token.markup, marker);
  return lines.join("\n");
}

/** Renames the footnotes that an appended text defines, so that they cannot clash with the note's. */
function relabelFootnotes(text: string, note: ParsedNote): string {
  const defined = parseBlocks(text, newEnv(text)).filter(({ type }) => type === "footnote_open");
  if (defined.length === 0) return text;
  const taken = contextOf(note).footnotes;
  const labels = new Set(defined.map(({ info }) => info).filter((label) => taken.has(label) || /^\d+$/.test(label)));
  return text.replace(
    /(`+)[^`]*\1|(?<!\\)\[\^(\d+)\]/g,
    (found, _, label) => labels.has(label) ? `[^new-${label}]` : found,
  );
}

/** After a list, a stray indent would put the text inside the last item. Four spaces mean code. */
function withoutStrayIndent(text: string): string {
  const indent = /^ {1,3}(?! )/.exec(text)?.[0];
  return indent ? text.replace(new RegExp(`^${indent}`, "gm"), "") : text;
}

function appendToNote(note: ParsedNote, added: string, section: string | undefined): string {
  const { view, root } = note;
  const [beforeLast, last] = [root.children.at(-2), root.children.at(-1)];
  const heading = section ? findSection(viewOfNote(note), section) : undefined;
  const end = heading?.end ?? (last?.kind === "footnotes" ? beforeLast : last)?.to ?? 0;
  // Repeating the section's heading would start a second section of that name.
  if (heading && openingHeading(added.trimStart())?.title === heading.title) added = added.replace(/^\s*#.*/, "");
  if (added.trim() === "") return note.html;
  checkTags(added);
  const previous = descendants(root).find(({ kind, to }) => to === end && kind !== "root");
  let text = relabelFootnotes(withoutStrayIndent(trimBlankLines(added)), note);
  const [first] = new MarkdownDocument(text).nodes;
  if (previous?.kind === "list") text = continueList(view.slice(previous.from, previous.from + 12), text, first);
  const { at, rows, rest } = continueTable(note, end, text, first) ?? { at: end, rows: "", rest: text };
  return reconcile(
    note,
    `${view.slice(0, at)}${rows}${view.slice(at, end)}\n\n${closeFence(rest)}\n\n${view.slice(end)}`,
  );
}

/** A code fence that is never closed would take in the rest of the note. */
function closeFence(text: string): string {
  const last = parseBlocks(`${text}\n\n.`, newEnv(text)).at(-1);
  return last?.type === "fence" ? `${text}\n${last.markup}` : text;
}

function appendToText(source: Source, added: string, section: string | undefined): string {
  const view = viewOf(source);
  const end = section ? findSection(view, section).end : view.text.length;
  if (added === "") return source.content;
  const [before, after] = [view.text.slice(0, end), view.text.slice(end)];
  const lastLine = before.trimEnd().slice(before.trimEnd().lastIndexOf("\n") + 1).trimStart();
  const continues = (ITEM.test(lastLine) && ITEM.test(added.trimStart())) || (lastLine[0] === "|" && added[0] === "|");
  const blankLine = source.kind === "markdown" && !continues && !before.endsWith("\n\n") && added[0] !== "\n";
  const gap = before === "" ? "" : (before.endsWith("\n") ? "" : "\n") + (blankLine ? "\n" : "");
  const text = after ? added.replace(/\n$/, "") : before.endsWith("\n") && !added.endsWith("\n") ? `${added}\n` : added;
  return storeAs(source.content, before + gap + text + after);
}

/** Adds text at the end of the note or a section. List items and table rows continue a list or table that ends there. */
export function append(source: Source, text: string, section?: string): string {
  if (source.kind !== "text") assertRealLineBreaks(text);
  if (source.kind !== "html") return appendToText(source, clean(text), section);
  return editNoteHtml(source.content, (note) => appendToNote(note, cleanMarkdown(text), section));
}
