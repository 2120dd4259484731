import { UserError } from "../../lib/errors.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import type { Edit, View } from "../../richtext/mod.ts";
import { cleanText, type Source } from "../../richtext/source.ts";
import type { NoteDocument } from "./format.ts";
import { openPlainText } from "./source.ts";

/** How a type that is stored as JSON shows as text, and how changed text is stored again. */
export interface Rendering {
  /** The text that edits work on. */
  view: View;
  /** Lines that a read shows below it, and that cannot be edited. Each is shown with `> ` in front. */
  remarks?: string[];
  /** The content whose view is `text`. It keeps all that the view does not show. */
  store(text: string): string;
  append(text: string, section?: string): string;
  rewrite(text: string, section?: string): string;
  /** The edit that was meant, where its text cannot be taken as it stands. */
  interpret?(edit: Edit): Edit;
  /** Storing, appending and rewriting throw. */
  isReadOnly?: true;
}

/** Undefined for content that is not of its type's shape. */
export type Render = (content: string) => Rendering | undefined;

const plain = (content: string): Source => ({ kind: "text", content });

function shownText({ view, remarks = [] }: Rendering): string {
  return [view.text, remarks.map((line) => `> ${oneLine(line)}`).join("\n")].filter(Boolean).join("\n\n");
}

export function looksLikeJson(text: string): boolean {
  return /^\s*[{[]/.test(text);
}

/** Content that Trilium could not open either is shown as it is stored, so that it can be mended. */
export async function openRendered(content: string, render: Render): Promise<NoteDocument> {
  const rendering = render(content);
  if (!rendering) return await openPlainText(content);
  const richtext = await loadRichtext();
  const source = plain(rendering.view.text);
  const store = (text: string): string => text === source.content ? content : rendering.store(text);
  const written = (text: string): string => cleanText(text).replace(/^> .*\n?/gm, "");
  return {
    view: () => ({ ...rendering.view, text: shownText(rendering) }),
    applyEdits(edits) {
      // That it cannot be edited matters more than whether a passage is found.
      if (rendering.isReadOnly) rendering.store(source.content);
      const { content: text, count } = richtext.applyEdits(
        source,
        edits.map((edit) => rendering.interpret?.(edit) ?? edit),
      );
      return { content: store(text), count };
    },
    append(text, section) {
      if (!/^\s*\{/.test(text)) return rendering.append(cleanText(text), section);
      throw new UserError("JSON cannot be appended. Append text in the form that read_note shows.");
    },
    rewrite: (text, section) => !section && looksLikeJson(text) ? text : rendering.rewrite(written(text), section),
    // An outline cannot be changed, so patterns work on its stored JSON.
    findText: (pattern) => richtext.findText(rendering.isReadOnly ? plain(content) : source, pattern),
    replaceText(pattern) {
      if (rendering.isReadOnly) return richtext.replaceText(plain(content), pattern);
      const replaced = richtext.replaceText(source, pattern);
      return { ...replaced, content: store(replaced.content) };
    },
    diffTo(after) {
      const next = render(after);
      return richtext.shortDiff(plain(shownText(rendering)), plain(next ? shownText(next) : after));
    },
  };
}

/** A rendering that can only be read. `how` says what can be done instead. */
export function outline(lines: string[], how: string): Rendering {
  const refuse = (): never => {
    throw new UserError(`This outline cannot be edited. ${how}`);
  };
  const view = { text: lines.join("\n"), headings: [] };
  return { view, store: refuse, append: refuse, rewrite: refuse, isReadOnly: true };
}

/** Text for one line of a list or table. `fromOneLine` gives it back, apart from spaces at its ends. */
export function oneLine(text: string): string {
  return text.trim().replace(/<(\\*br>)/g, "<\\$1").replace(/\r\n|[\r\n\u2028\u2029]/g, "<br>");
}

export function fromOneLine(line: string): string {
  return line.trim().replaceAll("<br>", "\n").replace(/<\\(\\*br>)/g, "<$1");
}

/** Takes cells that are one line each. */
export function tableRow(cells: string[]): string {
  return `| ${cells.map((text) => text.replaceAll("|", "\\|")).join(" | ")} |`;
}

/** The line below a table's header. */
export function tableRule(width: number): string {
  return `|${"---|".repeat(width)}`;
}
