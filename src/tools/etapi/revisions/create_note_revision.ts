import { defineTool } from "../../define.ts";
import { NoteId } from "../../shared/params.ts";

export const createNoteRevision = defineTool({
  name: "create_note_revision",
  backend: "trilium",
  access: "create",
  description: "Save a revision of a note now. Edits save one by themselves.",
  input: { noteId: NoteId },
  async run({ noteId }, { trilium }) {
    return { json: { success: true, noteId: await trilium.createRevision(noteId) } };
  },
});
