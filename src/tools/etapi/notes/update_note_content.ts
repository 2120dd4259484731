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
  async run({ noteId, expectedHash, ...upload }, { trilium, files }) {
    const bytes = await uploadedBytes(upload, files);
    const { note, changed, contentHash } = await trilium.replaceContent(noteId, bytes, expectedHash);
    return { json: { noteId: note.noteId, changed, contentHash } };
  },
});
