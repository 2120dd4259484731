import { z } from "zod";
import { defineTool } from "../define.ts";
import { inMarkdown } from "../shared/markdown.ts";
import { NoteId } from "../shared/params.ts";
import { loadContent } from "../shared/source.ts";

export const appendToNote = defineTool({
  name: "append_to_note",
  backend: "trilium",
  access: "create",
  compact: true,
  description:
    "Add Markdown (as in edit_note) at the end of a note, or of a section with its subsections. List items and table rows continue a list or table that ends there.",
  input: { noteId: NoteId, content: z.string().min(1), section: z.string().optional().describe("A heading") },
  async run({ noteId, content, section }, context) {
    const { append } = await loadContent();
    const { note, contentHash } = await context.trilium.writeContent(
      noteId,
      inMarkdown(context, (source) => append(source, content, section)),
    );
    return { fields: { appendedTo: note.title, contentHash } };
  },
});
