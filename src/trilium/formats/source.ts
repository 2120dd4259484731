import { convert } from "../../richtext/offload.ts";
import type { Source } from "../../richtext/source.ts";
import type { NoteDocument } from "./format.ts";

/** Opens content that src/richtext views and edits as it is stored. */
export function openSource(source: Source): Promise<NoteDocument> {
  return Promise.resolve({
    view: () => convert("viewOf", source),
    applyEdits: (edits) => convert("applyEdits", source, edits),
    append: (text, section) => convert("append", source, text, section),
    rewrite: (text, section) => convert("rewrite", source, text, section),
    findText: (pattern) => convert("findText", source, pattern),
    replaceText: (pattern) => convert("replaceText", source, pattern),
    diffTo: (content) => convert("shortDiff", source, { ...source, content }),
  });
}

export function openPlainText(content: string): Promise<NoteDocument> {
  return openSource({ kind: "text", content });
}
