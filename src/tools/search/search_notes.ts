import { z } from "zod";
import { pageOfList } from "../../core/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

export const searchNotes = defineTool({
  name: "search_notes",
  backend: "trilium",
  access: "read",
  compact: true,
  description: "Search notes by words or Trilium's search syntax.",
  input: { search: z.string(), ancestorNoteId: NoteId.optional(), limit: z.int().min(1).default(10), offset: Offset },
  async run({ limit, offset, ...selection }, { trilium }) {
    return { json: pageOfList(await trilium.selectNotes(selection), { offset, limit }) };
  },
});
