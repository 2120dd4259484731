import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const deleteAttribute = defineTool({
  name: "delete_attribute",
  backend: "trilium",
  access: "delete",
  description: "Delete a label or relation.",
  input: { attributeId: Id },
  async run({ attributeId }, { trilium }) {
    await trilium.deleteAttribute(attributeId);
    return { json: { success: true } };
  },
});
