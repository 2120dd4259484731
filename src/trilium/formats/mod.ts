import { UserError } from "../../lib/errors.ts";
import type { ContentKind, NoteKind } from "../api/types.ts";
import { CANVAS_NOTE } from "./canvas.ts";
import { CHAT_NOTE } from "./chat.ts";
import { CODE_NOTE } from "./code.ts";
import { fileNote } from "./file.ts";
import type { NoteDocument, NoteFormat } from "./format.ts";
import { MARKDOWN_NOTE } from "./markdown.ts";
import { MIND_MAP_NOTE } from "./mind_map/mod.ts";
import { RELATION_MAP_NOTE } from "./relation_map.ts";
import { openPlainText } from "./source.ts";
import { SPREADSHEET_NOTE } from "./spreadsheet/mod.ts";
import { TEXT_NOTE } from "./text.ts";

const FORMATS = new Map<string, NoteFormat>(Object.entries({
  text: TEXT_NOTE,
  code: CODE_NOTE,
  mermaid: { ...CODE_NOTE, hasPreview: true },
  canvas: CANVAS_NOTE,
  mindMap: MIND_MAP_NOTE,
  relationMap: RELATION_MAP_NOTE,
  spreadsheet: SPREADSHEET_NOTE,
  llmChat: CHAT_NOTE,
  // Its name before 0.102.
  aiChat: CHAT_NOTE,
  book: { description: "a collection, which shows its children; read_note says how to add one" },
  search: { description: "a saved search; its query is the label #searchString" },
  render: { description: "a page that a script draws" },
  webView: { description: "a web view; its address is the label #webViewSrc" },
  noteMap: { description: "a map that Trilium draws from the tree and its links" },
  launcher: { description: "a button of Trilium's launch bar" },
  contentWidget: { description: "a page of Trilium's own interface" },
  doc: {
    open: openPlainText,
    placeholder: "(A built-in help or system page. Its text is part of the Trilium app, and ETAPI does not give it.)",
  },
}));

/** A regular expression that matches the content of every note that has a task. */
export const TASK_MARK = [TEXT_NOTE, MARKDOWN_NOTE].map(({ tasks }) => tasks!.mark.source).join("|");

/** An attachment is read like a file note, and a type that a later Trilium adds like plain text. */
export function formatOf({ type = "file", mime }: ContentKind): NoteFormat {
  const isMarkdown = /markdown|gfm/.test(mime);
  if (type === "file" || type === "image") return fileNote({ type, mime }, isMarkdown);
  if (type === "code" && isMarkdown) return MARKDOWN_NOTE;
  return FORMATS.get(type) ?? { open: openPlainText };
}

export async function openDocument(note: NoteKind & { noteId: string }, content: string): Promise<NoteDocument> {
  const { open, description } = formatOf(note);
  if (!open) throw new UserError(`Note ${note.noteId} has no text of its own: it is ${description}.`);
  return await open(content);
}
