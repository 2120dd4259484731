import { z } from "zod";
import { defineTool } from "../../define.ts";
import { Hash, NoteId } from "../../shared/params.ts";
import { UPLOAD, uploadedBytes } from "../../shared/upload.ts";

export const updateNoteContent = defineTool({
  name: "update_note_content",
  backend: "trilium",
  access: "update",
  description: "Replace all of a note's stored content (HTML for text). Prefer edit_note.",
  input: { noteId: NoteId, content: z.string().optional(), expectedHash: Hash.optional(), ...UPLOAD },
  async run({ noteId, expectedHash, ...upload }, { trilium, files, operation }) {
    const bytes = await uploadedBytes(upload, files);
    const { note, changed, after, contentHash } = await trilium.writeContent(noteId, () => bytes, {
      expectedHash,
      whole: true,
    });
    if (note.type === "text" && !after.includes("<") && after.trim().includes("\n")) {
      operation.notices.add("A text note is HTML, so these lines will show as one. write_note takes Markdown.");
    }
    return { json: { noteId: note.noteId, changed, contentHash } };
  },
});
