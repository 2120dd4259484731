import { defineTool } from "../../define.ts";
import { NoteId, PLACEMENT } from "../../shared/params.ts";

export const createBranch = defineTool({
  name: "create_branch",
  backend: "trilium",
  access: "create",
  description: "Clone a note under one more parent.",
  input: { noteId: NoteId, parentNoteId: NoteId, ...PLACEMENT },
  async run({ noteId, parentNoteId, ...placement }, { trilium }) {
    return { json: await trilium.cloneNote(noteId, parentNoteId, placement) };
  },
});
