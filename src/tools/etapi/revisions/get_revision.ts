import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const getRevision = defineTool({
  name: "get_revision",
  backend: "trilium",
  access: "read",
  description: "A revision's metadata.",
  input: { revisionId: Id },
  async run({ revisionId }, { trilium }) {
    return { json: await trilium.getRevision(revisionId) };
  },
});
