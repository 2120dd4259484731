import { loadRichtext } from "../../richtext/lazy.ts";
import type { Source } from "../../richtext/source.ts";
import type { NoteDocument } from "./format.ts";

/** Opens content that src/richtext views and edits as it is stored. */
export async function openSource(source: Source): Promise<NoteDocument> {
  const richtext = await loadRichtext();
  return {
    view: () => richtext.viewOf(source),
    applyEdits: (edits) => richtext.applyEdits(source, edits),
    append: (text, section) => richtext.append(source, text, section),
    rewrite: (text, section) => richtext.rewrite(source, text, section),
    findText: (pattern) => richtext.findText(source, pattern),
    replaceText: (pattern) => richtext.replaceText(source, pattern),
    diffTo: (content) => richtext.shortDiff(source, { ...source, content }),
  };
}

export function openPlainText(content: string): Promise<NoteDocument> {
  return openSource({ kind: "text", content });
}
