import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const deleteAttachment = defineTool({
  name: "delete_attachment",
  backend: "trilium",
  access: "delete",
  description: "Delete an attachment.",
  input: { attachmentId: Id },
  async run({ attachmentId }, { trilium }) {
    await trilium.deleteAttachment(attachmentId);
    return { json: { success: true } };
  },
});
