import { defineTool } from "../../define.ts";
import { NoteId } from "../../shared/params.ts";

export const undeleteNote = defineTool({
  name: "undelete_note",
  backend: "trilium",
  access: "create",
  description: "Bring back a deleted note whose parent exists.",
  input: { noteId: NoteId },
  async run({ noteId }, { trilium }) {
    const { title, parentNoteIds } = await trilium.undeleteNote(noteId);
    return { json: { success: true, noteId, title, parentNoteIds } };
  },
});
