import type { NoteFormat } from "./format.ts";
import { openPlainText } from "./source.ts";

/** Source code, and Mermaid diagrams: read and edited as they are stored. */
export const CODE_NOTE: NoteFormat = {
  defaultMime: "text/plain",
  isScanned: true,
  open: openPlainText,
  searchText: (content) => content,
};
