import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const getAttribute = defineTool({
  name: "get_attribute",
  backend: "trilium",
  access: "read",
  description: "One label or relation.",
  input: { attributeId: Id },
  async run({ attributeId }, { trilium }) {
    return { json: await trilium.getAttribute(attributeId) };
  },
});
