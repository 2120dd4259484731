import { defineTool } from "../../define.ts";
import { contentReply } from "../../shared/content_reply.ts";
import { NoteId, Offset } from "../../shared/params.ts";

export const getNoteContent = defineTool({
  name: "get_note_content",
  backend: "trilium",
  access: "read",
  description: "A note's stored content; images and files as blocks.",
  input: { noteId: NoteId, offset: Offset },
  async run({ noteId, offset }, { trilium }) {
    const { note, content } = await trilium.readNote(noteId, { binary: true });
    return contentReply(`trilium://notes/${note.noteId}`, content, offset);
  },
});
