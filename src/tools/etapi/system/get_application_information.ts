import { defineTool } from "../../define.ts";

export const getApplicationInformation = defineTool({
  name: "get_application_information",
  backend: "trilium",
  access: "read",
  description: "Trilium's version and build.",
  input: {},
  async run(_, { trilium }) {
    return { json: await trilium.appInfo() };
  },
});
