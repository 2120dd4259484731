import { z } from "zod";
import { defineTool } from "../define.ts";
import { editReply } from "../shared/edit_reply.ts";
import { Hash, NoteId } from "../shared/params.ts";
import { loadContent, sourceOf } from "../shared/source.ts";

export const writeNote = defineTool({
  name: "write_note",
  backend: "trilium",
  access: "update",
  compact: true,
  description:
    "Replace a whole note, or one section, with Markdown. Blocks that read the same keep their formatting. Prefer edit_note for small changes.",
  input: {
    noteId: NoteId,
    content: z.string(),
    expectedHash: Hash.describe("contentHash from read_note"),
    section: z.string().optional().describe("A heading"),
    dryRun: z.boolean().default(false),
  },
  async run({ noteId, content, expectedHash, section, dryRun }, { trilium }) {
    const { rewrite } = await loadContent();
    const written = await trilium.writeContent(
      noteId,
      (stored, note) => rewrite(sourceOf(note, stored), content, section),
      { expectedHash, dryRun, whole: section === undefined },
    );
    return await editReply(written, dryRun);
  },
});
