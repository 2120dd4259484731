import { pageOfList } from "../../lib/paging.ts";
import { defineTool, type Tool } from "../define.ts";
import { Id, NoteId, Offset } from "../shared/params.ts";
import { contentReply } from "../shared/replies.ts";

export const REVISION_TOOLS: Tool[] = [
  defineTool({
    name: "get_note_history",
    access: "read",
    description: "Recent creations, revisions and deletions, newest first.",
    input: { ancestorNoteId: NoteId.optional(), offset: Offset },
    run: async ({ ancestorNoteId = "root", offset }, { trilium }) => ({
      json: pageOfList(await trilium.historyOf(ancestorNoteId), { offset, limit: 50 }),
    }),
  }),
  defineTool({
    name: "get_note_revisions",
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
  }),
  defineTool({
    name: "get_revision",
    access: "read",
    description: "A revision's metadata.",
    input: { revisionId: Id },
    run: async ({ revisionId }, { trilium }) => ({ json: await trilium.getRevision(revisionId) }),
  }),
  defineTool({
    name: "get_revision_content",
    access: "read",
    description: "A revision's stored content.",
    input: { revisionId: Id, offset: Offset },
    async run({ revisionId, offset }, { trilium }) {
      return contentReply(`trilium://revisions/${revisionId}`, await trilium.readRevision(revisionId), offset);
    },
  }),
  defineTool({
    name: "create_note_revision",
    access: "create",
    description: "Save a revision of a note now. Edits save one by themselves.",
    input: { noteId: NoteId },
    run: async ({ noteId }, { trilium }) => ({ json: { success: true, noteId: await trilium.createRevision(noteId) } }),
  }),
];
