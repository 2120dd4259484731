import { z } from "zod";
import { defineTool } from "../define.ts";
import { NoteId } from "../shared/params.ts";

export const appendToNote = defineTool({
  name: "append_to_note",
  backend: "trilium",
  access: "create",
  compact: true,
  description:
    "Add Markdown (as in edit_note) at the end of a note, or of a section with its subsections. List items and table rows continue a list or table that ends there.",
  hint: "Add to a note with append_to_note.",
  input: { noteId: NoteId, content: z.string().min(1), section: z.string().optional().describe("A heading") },
  async run({ noteId, content, section }, { trilium }) {
    const { note, contentHash } = await trilium.appendToNote(noteId, content, section);
    return { fields: { appendedTo: note.title, contentHash } };
  },
});
