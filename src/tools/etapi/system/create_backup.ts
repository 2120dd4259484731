import { z } from "zod";
import { defineTool } from "../../define.ts";

export const createBackup = defineTool({
  name: "create_backup",
  backend: "trilium",
  access: "update",
  description: "Back up Trilium's database on its server as backup-NAME.db, replacing one of that name.",
  input: { backupName: z.string().trim() },
  async run({ backupName }, { trilium }) {
    return { json: { success: true, fileName: await trilium.createBackup(backupName) } };
  },
});
