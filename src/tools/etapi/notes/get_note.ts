import { z } from "zod";
import { partialHash } from "../../../lib/partial_hash.ts";
import { defineTool } from "../../define.ts";
import { contentReply } from "../../shared/content_reply.ts";
import { noteJson } from "../../shared/note_json.ts";
import { NoteId, Offset } from "../../shared/params.ts";
import { loadContent, sourceOf } from "../../shared/source.ts";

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
  async run(
    { noteId, includeContent, includeBinaryContent, offset, searchPattern, useRegex, searchFlags },
    { trilium },
  ) {
    if (!includeContent && searchPattern === undefined) {
      const note = await trilium.getNote(noteId);
      return { json: { note: noteJson(note), contentHash: partialHash(note.blobId) } };
    }
    const { note, content } = await trilium.readNote(noteId, { binary: includeBinaryContent });
    if (searchPattern === undefined) {
      return contentReply(
        `trilium://notes/${note.noteId}`,
        content,
        offset,
        (blobId) => ({ note: { ...noteJson(note), blobId } }),
      );
    }
    const { findText } = await loadContent();
    const found = findText(sourceOf(note, content.text ?? ""), { find: searchPattern, useRegex, flags: searchFlags });
    return { json: { note: noteJson(note), ...found, contentHash: partialHash(content.hash) } };
  },
});
