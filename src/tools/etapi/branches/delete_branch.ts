import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const deleteBranch = defineTool({
  name: "delete_branch",
  backend: "trilium",
  access: "delete",
  description: "Remove a note from one parent. Removing its last branch deletes it.",
  input: { branchId: Id },
  async run({ branchId }, { trilium }) {
    return { json: await trilium.deleteBranch(branchId) };
  },
});
