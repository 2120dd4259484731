import { z } from "zod";
import { defineTool } from "../define.ts";
import { editReply } from "../shared/edit_reply.ts";
import { inMarkdown, SYNTAX } from "../shared/markdown.ts";
import { Hash, NoteId } from "../shared/params.ts";
import { loadContent } from "../shared/source.ts";

export const editNote = defineTool({
  name: "edit_note",
  backend: "trilium",
  access: "update",
  compact: true,
  description:
    "Replace passages of a note, in order and all or none; every other byte stays. Each find is Markdown from " +
    "read_note, or just the visible text, and must match once unless all. Each replace is Markdown, so put " +
    `__init__ or 2*3*4 in backticks. ${SYNTAX}`,
  input: {
    noteId: NoteId,
    edits: z.array(z.object({ find: z.string().min(1), replace: z.string(), all: z.boolean().optional() })).min(1).max(
      200,
    ),
    expectedHash: Hash.optional(),
    dryRun: z.boolean().default(false),
  },
  async run({ noteId, edits, expectedHash, dryRun }, context) {
    const { applyEdits } = await loadContent();
    let replaced = 0;
    const written = await context.trilium.writeContent(
      noteId,
      inMarkdown(context, (source) => {
        const { content, count } = applyEdits(source, edits);
        replaced = count;
        return content;
      }),
      { expectedHash, dryRun },
    );
    return await editReply(written, dryRun, { replaced });
  },
});
