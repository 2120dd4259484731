import { defineTool } from "../../define.ts";
import { NoteId } from "../../shared/params.ts";

export const refreshNoteOrder = defineTool({
  name: "refresh_note_order",
  backend: "trilium",
  access: "create",
  description: "Make open Trilium windows re-sort a note's children.",
  input: { parentNoteId: NoteId },
  async run({ parentNoteId }, { trilium }) {
    await trilium.refreshOrder(parentNoteId);
    return { json: { success: true } };
  },
});
