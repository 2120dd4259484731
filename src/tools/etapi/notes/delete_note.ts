import { defineTool } from "../../define.ts";
import { NoteId } from "../../shared/params.ts";

export const deleteNote = defineTool({
  name: "delete_note",
  backend: "trilium",
  access: "delete",
  compact: true,
  description: "Delete a note, its clones and its descendants.",
  input: { noteId: NoteId },
  async run({ noteId }, { trilium }) {
    return { json: await trilium.deleteNote(noteId) };
  },
});
