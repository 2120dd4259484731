import { defineTool } from "../../define.ts";
import { Id, PLACEMENT } from "../../shared/params.ts";

export const updateBranch = defineTool({
  name: "update_branch",
  backend: "trilium",
  access: "update",
  description: "Change a branch's prefix, position or expansion.",
  input: { branchId: Id, ...PLACEMENT },
  async run({ branchId, ...placement }, { trilium }) {
    return { json: await trilium.updateBranch(branchId, placement) };
  },
});
