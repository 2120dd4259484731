import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const getAttachment = defineTool({
  name: "get_attachment",
  backend: "trilium",
  access: "read",
  description: "An attachment's metadata.",
  input: { attachmentId: Id },
  async run({ attachmentId }, { trilium }) {
    return { json: await trilium.getAttachment(attachmentId) };
  },
});
