import { pageOfList } from "../../../lib/paging.ts";
import { defineTool } from "../../define.ts";
import { NoteId, Offset } from "../../shared/params.ts";

export const getNoteRevisions = defineTool({
  name: "get_note_revisions",
  backend: "trilium",
  access: "read",
  compact: true,
  description: "A note's saved revisions, newest first.",
  input: { noteId: NoteId, offset: Offset },
  async run({ noteId, offset }, { trilium }) {
    const revisions = (await trilium.revisionsOf(noteId)).map((
      { revisionId, title, dateCreated, dateLastEdited, contentLength, description },
    ) => ({ revisionId, title, dateCreated, dateLastEdited, contentLength, description: description || undefined }));
    return { json: pageOfList(revisions, { offset, limit: 30 }) };
  },
});
