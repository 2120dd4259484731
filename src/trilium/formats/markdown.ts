import { CODE_NOTE } from "./code.ts";
import type { NoteFormat } from "./format.ts";
import { openSource } from "./source.ts";

/** A code note that holds Markdown, and so has sections. */
export const MARKDOWN_NOTE: NoteFormat = {
  ...CODE_NOTE,
  open: (content) => openSource({ kind: "markdown", content }),
};
