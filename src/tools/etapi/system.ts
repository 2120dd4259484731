import { z } from "zod";
import { defineTool, type Tool } from "../define.ts";

export const SYSTEM_TOOLS: Tool[] = [
  defineTool({
    name: "get_application_information",
    access: "read",
    description: "Trilium's version and build.",
    input: {},
    run: async (_, { trilium }) => ({ json: await trilium.appInfo() }),
  }),
  defineTool({
    name: "create_backup",
    access: "update",
    description: "Back up Trilium's database on its server as backup-NAME.db, replacing one of that name.",
    input: { backupName: z.string().trim() },
    run: async ({ backupName }, { trilium }) => ({
      json: { success: true, fileName: await trilium.createBackup(backupName) },
    }),
  }),
];
