import { z } from "zod";
import { defineTool } from "../define.ts";
import { editReply } from "../shared/edit_reply.ts";
import { Hash, NoteId } from "../shared/params.ts";

/** The lines that read_note puts above a note are sometimes sent back with it. */
function withoutHeader(content: string, hash: string): string {
  const header = /^title: .*\r?\n(?:\w+: .*\r?\n){1,20}---(?:\r?\n|$)/.exec(content)?.[0];
  return header?.includes(`contentHash: ${hash}`) ? content.slice(header.length) : content;
}

export const writeNote = defineTool({
  name: "write_note",
  backend: "trilium",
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
    const written = await trilium.rewriteNote(noteId, withoutHeader(content, options.expectedHash), options);
    return await editReply(trilium, written, options.dryRun);
  },
});
