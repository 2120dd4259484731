import { z } from "zod";
import { defineTool } from "../define.ts";
import { NoteId } from "../shared/params.ts";
import { loadContent, sourceOf } from "../shared/source.ts";

export const appendToNote = defineTool({
  name: "append_to_note",
  backend: "trilium",
  access: "create",
  compact: true,
  description: "Add Markdown at the end of a note, or of the section under a heading.",
  input: { noteId: NoteId, content: z.string().min(1), section: z.string().optional() },
  async run({ noteId, content, section }, { trilium }) {
    const { append } = await loadContent();
    const { note, contentHash } = await trilium.writeContent(
      noteId,
      (stored, note) => append(sourceOf(note, stored), content, section),
    );
    return { fields: { appendedTo: note.title, contentHash } };
  },
});
