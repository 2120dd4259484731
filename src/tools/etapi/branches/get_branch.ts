import { defineTool } from "../../define.ts";
import { Id } from "../../shared/params.ts";

export const getBranch = defineTool({
  name: "get_branch",
  backend: "trilium",
  access: "read",
  description: "A note's place under a parent. The id is PARENTID_NOTEID.",
  input: { branchId: Id },
  async run({ branchId }, { trilium }) {
    return { json: await trilium.getBranch(branchId) };
  },
});
