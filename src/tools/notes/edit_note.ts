import { z } from "zod";
import { defineTool } from "../define.ts";
import { editReply } from "../shared/edit_reply.ts";
import { Hash, NoteId, SYNTAX } from "../shared/params.ts";

const Edit = z.object({ find: z.string().min(1), replace: z.string(), all: z.boolean().optional() });

export const editNote = defineTool({
  name: "edit_note",
  backend: "trilium",
  access: "update",
  compact: true,
  description:
    "Replace passages of a note, in order and all or none; every other byte stays. Each find is Markdown from " +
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
    const written = await trilium.editNote(noteId, edits, { expectedHash, dryRun });
    return await editReply(trilium, written, dryRun, { replaced: written.count });
  },
});
