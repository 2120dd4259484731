import { checkSize } from "../limits.ts";
import { newEnv, parseBlocks, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import type { Heading, View } from "../sections.ts";
import { cleanText, type Source } from "../source.ts";
import { isHeadingTag, TABLE_TAGS } from "../syntax.ts";
import { type Block, runOf } from "./block.ts";
import { type ParsedNote, parseNote } from "./note.ts";
import { plainText } from "./pieces.ts";

/** The level and title of a heading, or of a wrapper that holds only a heading. */
export function headingOf(block: Block): { level: number; title: string } | undefined {
  const tag = block.element?.tag ?? "";
  if (isHeadingTag(tag)) return { level: Number(tag[1]), title: plainText(runOf(block.children[0])?.pieces ?? []) };
  return isWrapper(block) && block.children.length === 1 ? headingOf(block.children[0]!) : undefined;
}

/** Headings inside a `<div>` divide the note. Those in a table, list or quote do not. */
const isWrapper = ({ kind, element }: Block) =>
  kind === "raw" && !TABLE_TAGS.has(element!.tag) && element!.tag !== "ul" && element!.tag !== "ol";

/** Adds the sections among a block's children, none of which reaches past that block. Returns their highest rank. */
function collectSections(parent: Block, headings: Heading[]): number {
  let open: Heading[] = [];
  let highest = Infinity;
  for (const block of parent.children) {
    const heading = headingOf(block);
    const level = heading?.level ?? (isWrapper(block) ? collectSections(block, headings) : Infinity);
    highest = Math.min(highest, level);
    // The footnotes belong to the whole note.
    open = block.kind === "footnotes" ? [] : open.filter((section) => section.level < level);
    if (heading) {
      headings.push({ ...heading, start: block.from, end: block.to });
      open.push(headings.at(-1)!);
    }
    for (const section of open) section.end = block.to;
  }
  return highest;
}

export function viewOfNote(note: ParsedNote): View {
  const view: View = { text: note.view, headings: [] };
  collectSections(note.root, view.headings);
  return view;
}

/** Blanks out YAML front matter, whose end would read as the line under a heading. */
export function withoutFrontMatter(text: string): string {
  return text.replace(/^---\n[^]*?\n(?:---|\.\.\.)(?=\n|$)/, (matter) => matter.replace(/[^\n]/g, " "));
}

function markdownHeadings(text: string): Heading[] {
  const body = withoutFrontMatter(text);
  const env = newEnv(body);
  const tokens = parseBlocks(body, env);
  const lineStarts = [0, ...body.matchAll(/\n/g).map(({ index }) => index + 1)];
  const headings: Heading[] = [];
  const open: Heading[] = [];
  const close = (level: number, end: number) => {
    while (end > 0 && text[end - 1] === "\n") end--;
    while (open.length > 0 && open.at(-1)!.level >= level) open.pop()!.end = end;
  };
  tokens.forEach(({ type, level: depth, tag, map }, index) => {
    if (type !== "heading_open" || depth > 0) return;
    const title = textOf(parseInline(tokens[index + 1]!.content, env));
    const heading = { level: Number(tag[1]), title, start: lineStarts[map![0]]!, end: 0 };
    close(heading.level, heading.start);
    open.push(heading);
    headings.push(heading);
  });
  close(0, text.length);
  return headings;
}

/** A text note as Markdown. Other notes are their own text, with LF line endings and no BOM. */
export function viewOf({ kind, content }: Source): View {
  if (kind === "html") return viewOfNote(parseNote(content));
  const text = cleanText(checkSize(content));
  return { text, headings: kind === "markdown" ? markdownHeadings(text) : [] };
}
