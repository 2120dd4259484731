import { z } from "zod";
import { parseDay } from "../../lib/dates.ts";
import { partialHash } from "../../lib/paging.ts";
import type { Trilium } from "../../trilium/mod.ts";
import type { Written } from "../../trilium/operations/write_content.ts";
import { defineTool, type Fields, type Reply, type Tool } from "../define.ts";
import { Hash, Id, NoteId, SYNTAX } from "../shared/params.ts";

/** What an edit did, or would do, with a short diff. */
async function editReply(trilium: Trilium, written: Written, dryRun: boolean, fields: Fields = {}): Promise<Reply> {
  const { changed, contentHash } = written;
  return {
    fields: { dryRun: dryRun || undefined, ...fields, changed: changed ? undefined : false, contentHash },
    text: changed ? await trilium.diffOf(written) : undefined,
  };
}

const Edit = z.object({ find: z.string().min(1), replace: z.string(), all: z.boolean().optional() });

/** The lines that read_note puts above a note are sometimes sent back with it. */
function withoutHeader(content: string, hash: string): string {
  const header = /^title: .*\r?\n(?:\w+: .*\r?\n){1,20}---(?:\r?\n|$)/.exec(content)?.[0];
  return header?.includes(`contentHash: ${hash}`) ? content.slice(header.length) : content;
}

export const EDITING_TOOLS: Tool[] = [
  defineTool({
    name: "edit_note",
    access: "update",
    compact: true,
    description:
      "Replace passages of a note or text attachment, in order and all or none; every other byte stays. Each find is Markdown from " +
      "read_note, or just the visible text, and must match once unless all. Each replace is Markdown, so put " +
      `__init__ or 2*3*4 in backticks. ${SYNTAX}`,
    hint: "Change passages with edit_note rather than rewriting a note. Markdown takes - [ ] tasks, tables, > [!TIP] " +
      "boxes, $maths$, footnotes and note links as [its title](#root/noteId); keep any HTML that a read shows. After " +
      "CONFLICT, read again.",
    input: {
      noteId: NoteId,
      edits: z.array(Edit).min(1).max(200),
      expectedHash: Hash.optional(),
      dryRun: z.boolean().default(false),
    },
    async run({ noteId, edits, expectedHash, dryRun }, { trilium }) {
      const { count, contentHash, diff } = await trilium.editNoteOrAttachment(noteId, { edits, expectedHash, dryRun });
      const changed = diff === undefined ? false : undefined;
      return { fields: { dryRun: dryRun || undefined, replaced: count, changed, contentHash }, text: diff };
    },
  }),
  defineTool({
    name: "write_note",
    access: "update",
    compact: true,
    description:
      "Replace a whole note, or one section with its subsections, with Markdown (as in edit_note). Blocks that read the same keep their formatting, so keep the HTML tags that read_note shows. Prefer edit_note for small changes.",
    input: {
      noteId: NoteId,
      content: z.string(),
      expectedHash: Hash.describe("contentHash from read_note"),
      section: z.string().optional().describe("A heading"),
      dryRun: z.boolean().default(false),
    },
    async run({ noteId, content, ...options }, { trilium }) {
      const request = { ...options, content: withoutHeader(content, options.expectedHash) };
      const written = await trilium.rewriteNote(noteId, request);
      return await editReply(trilium, written, options.dryRun);
    },
  }),
  defineTool({
    name: "append_to_note",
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
  }),
  defineTool({
    name: "append_to_journal",
    access: "create",
    compact: true,
    description:
      "Add Markdown to a day's journal note, creating it if needed. To read a day, search for #dateNote=YYYY-MM-DD.",
    input: {
      content: z.string().min(1),
      date: z.string().optional().describe("YYYY-MM-DD; default today"),
      section: z.string().optional().describe("A heading; made if absent"),
    },
    async run({ content, date = "today", section }, { trilium, timeZone }) {
      const day = parseDay(date, timeZone);
      const { noteId } = await trilium.calendarNote("days", day);
      await (section ? trilium.appendUnder(noteId, content, section) : trilium.appendToNote(noteId, content));
      return { fields: { date: day, noteId } };
    },
  }),
  defineTool({
    name: "restore_revision",
    access: "update",
    compact: true,
    description: "Give a note a revision's content and title. Its present state is saved as a revision first.",
    input: { revisionId: Id },
    async run({ revisionId }, { trilium }) {
      const { note, contentHash } = await trilium.restoreRevision(revisionId);
      // The caller has not read what was restored.
      return { fields: { noteId: note.noteId, title: note.title, contentHash: partialHash(contentHash) } };
    },
  }),
];
