import { pageOfList } from "../../../lib/paging.ts";
import { defineTool } from "../../define.ts";
import { NoteId, Offset } from "../../shared/params.ts";

export const getNoteAttachments = defineTool({
  name: "get_note_attachments",
  backend: "trilium",
  access: "read",
  description: "A note's attachments.",
  input: { noteId: NoteId, offset: Offset },
  async run({ noteId, offset }, { trilium }) {
    return { json: pageOfList(await trilium.attachmentsOf(noteId), { offset }) };
  },
});
