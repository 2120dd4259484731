import { pageOfList } from "../../../lib/paging.ts";
import { defineTool } from "../../define.ts";
import { NoteId, Offset } from "../../shared/params.ts";

export const getNoteHistory = defineTool({
  name: "get_note_history",
  backend: "trilium",
  access: "read",
  description: "Recent creations, revisions and deletions, newest first.",
  input: { ancestorNoteId: NoteId.optional(), offset: Offset },
  async run({ ancestorNoteId = "root", offset }, { trilium }) {
    return { json: pageOfList(await trilium.historyOf(ancestorNoteId), { offset, limit: 50 }) };
  },
});
