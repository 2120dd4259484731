import { isText } from "../api/content.ts";
import type { ContentKind } from "../api/types.ts";
import type { NoteFormat } from "./format.ts";
import { openSource } from "./source.ts";

/** A file or image note. It can be read and edited where its mime says that it is text. */
export function fileNote({ type, mime }: ContentKind, isMarkdown: boolean): NoteFormat {
  const file: NoteFormat = { isFile: true, defaultMime: type === "file" ? "application/octet-stream" : undefined };
  if (!isText({ type, mime })) return { ...file, description: `a binary ${type} (${mime})` };
  return { ...file, open: (content) => openSource({ kind: isMarkdown ? "markdown" : "text", content }) };
}
