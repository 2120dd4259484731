import { partialHash } from "../../lib/partial_hash.ts";
import { defineTool } from "../define.ts";
import { Id } from "../shared/params.ts";

export const restoreRevision = defineTool({
  name: "restore_revision",
  backend: "trilium",
  access: "update",
  compact: true,
  description: "Give a note a revision's content and title. Its present state is saved as a revision first.",
  input: { revisionId: Id },
  async run({ revisionId }, { trilium }) {
    const { note, contentHash } = await trilium.restoreRevision(revisionId);
    // The caller has not read what was restored.
    return { fields: { noteId: note.noteId, title: note.title, contentHash: partialHash(contentHash) } };
  },
});
