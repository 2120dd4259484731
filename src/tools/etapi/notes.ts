import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { partialHash } from "../../lib/paging.ts";
import { counted } from "../../lib/text.ts";
import { defineTool, type Tool } from "../define.ts";
import { deletionJson } from "../shared/links.ts";
import { CREATION_DATES, creationDates, Hash, Mime, NoteId, NoteType, Offset, Title } from "../shared/params.ts";
import { contentReply, noteJson, pick } from "../shared/replies.ts";
import { replacementFor, UPLOAD } from "../shared/upload.ts";

export const NOTE_TOOLS: Tool[] = [
  defineTool({
    name: "get_note",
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
  }),
  defineTool({
    name: "get_note_content",
    access: "read",
    description: "A note's stored content; images and files as blocks.",
    input: { noteId: NoteId, offset: Offset },
    async run({ noteId, offset }, { trilium }) {
      const { note, content } = await trilium.readNote(noteId, { binary: true });
      return contentReply(`trilium://notes/${note.noteId}`, content, offset);
    },
  }),
  defineTool({
    name: "update_note_metadata",
    access: "update",
    compact: true,
    description: "Rename a note, or change its type, mime or creation date. Text and code are converted.",
    input: {
      noteId: NoteId,
      title: Title.optional(),
      noteType: NoteType.optional(),
      mime: Mime.optional(),
      ...CREATION_DATES,
    },
    async run({ noteId, title, noteType: type, mime, ...dates }, { trilium, timeZone }) {
      const fields = { title, type, mime, ...creationDates(dates, timeZone) };
      if (Object.values(fields).every((value) => value === undefined)) {
        throw new UserError("Give at least one of title, noteType, mime, dateCreated and utcDateCreated.");
      }
      const note = await trilium.changeNote(noteId, fields);
      return { json: pick(note, "noteId", "title", "type", "mime", "dateCreated", "utcDateCreated") };
    },
  }),
  defineTool({
    name: "update_note_content",
    access: "update",
    description: "Replace all of a note's stored content (HTML for text). Prefer edit_note.",
    input: { noteId: NoteId, content: z.string().optional(), expectedHash: Hash.optional(), ...UPLOAD },
    async run({ noteId, expectedHash, ...upload }, context) {
      const { trilium } = context;
      const { bytes, newMime } = await replacementFor(await trilium.getNote(noteId), upload, context);
      const { note, changed, contentHash } = await trilium.replaceContent(noteId, { bytes, expectedHash });
      if (newMime) await trilium.changeNote(noteId, { mime: newMime });
      return { json: { noteId: note.noteId, changed, contentHash } };
    },
  }),
  defineTool({
    name: "search_and_replace_note",
    access: "update",
    description:
      "Regex or literal replace in one note's visible text; markup is never altered. $0 is the match, $1 a group.",
    input: {
      noteId: NoteId,
      searchPattern: z.string().min(1),
      replacePattern: z.string(),
      expectedHash: Hash,
      useRegex: z.boolean().default(true),
      searchFlags: z.string().default("gi"),
      revision: z.boolean().default(true),
    },
    async run({ noteId, searchPattern, replacePattern, useRegex, searchFlags, ...options }, { trilium }) {
      const pattern = { find: searchPattern, replace: replacePattern, useRegex, flags: searchFlags };
      const { note, count, contentHash } = await trilium.replaceInNote(noteId, { ...options, pattern });
      const message = `${counted(count, "replacement")} made`;
      return { json: { noteId: note.noteId, replacements: count, message, contentHash } };
    },
  }),
  defineTool({
    name: "delete_note",
    access: "delete",
    compact: true,
    description: "Delete a note, its clones and its descendants. Names the notes that link to them.",
    input: {
      noteId: NoteId,
      fromParentNoteId: NoteId.optional().describe("Remove only this clone"),
      dryRun: z.boolean().optional(),
    },
    async run({ noteId, ...options }, { trilium }) {
      return {
        json: { dryRun: options.dryRun || undefined, ...deletionJson(await trilium.deleteNote(noteId, options)) },
      };
    },
  }),
  defineTool({
    name: "undelete_note",
    access: "create",
    description: "Bring back a deleted note whose parent exists.",
    input: { noteId: NoteId },
    async run({ noteId }, { trilium }) {
      const { title, parentNoteIds } = await trilium.undeleteNote(noteId);
      return { json: { success: true, noteId, title, parentNoteIds } };
    },
  }),
];
