import { z } from "zod";
import { partialHash } from "../../../lib/partial_hash.ts";
import { defineTool } from "../../define.ts";
import { contentReply } from "../../shared/content_reply.ts";
import { noteJson } from "../../shared/note_json.ts";
import { NoteId, Offset } from "../../shared/params.ts";

export const getNote = defineTool({
  name: "get_note",
  backend: "trilium",
  access: "read",
  description: "A note's metadata and stored content (HTML for text). Prefer read_note.",
  input: {
    noteId: NoteId,
    includeContent: z.boolean().default(true),
    includeBinaryContent: z.boolean().optional(),
    offset: Offset,
    searchPattern: z.string().min(1).optional().describe("Give matches instead of content"),
    useRegex: z.boolean().default(true),
    searchFlags: z.string().default("gi"),
  },
  async run({ noteId, includeContent, includeBinaryContent, offset, searchPattern, ...search }, { trilium }) {
    if (searchPattern !== undefined) {
      const pattern = { find: searchPattern, useRegex: search.useRegex, flags: search.searchFlags };
      const { note, hash, ...found } = await trilium.findInNote(noteId, pattern);
      return { json: { note: noteJson(note), ...found, contentHash: partialHash(hash) } };
    }
    if (!includeContent) {
      const note = await trilium.getNote(noteId);
      return { json: { note: noteJson(note), contentHash: partialHash(note.blobId) } };
    }
    const { note, content } = await trilium.readNote(noteId, { binary: includeBinaryContent });
    const about = (blobId?: string): object => ({ note: { ...noteJson(note), blobId } });
    return contentReply(`trilium://notes/${note.noteId}`, content, offset, about);
  },
});
