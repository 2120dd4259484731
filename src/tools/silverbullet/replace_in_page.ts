import { z } from "zod";
import { defineTool } from "../define.ts";
import { PageName, savedFields } from "./shared.ts";

export const sbReplaceInPage = defineTool({
  name: "sb_replace_in_page",
  backend: "silverbullet",
  access: "update",
  compact: true,
  description: "Replace exact text in a SilverBullet page, keeping the rest as it is.",
  input: {
    page: PageName,
    find: z.string().min(1).describe("Must occur exactly once, unless all is true"),
    replace: z.string(),
    all: z.boolean().default(false),
  },
  async run({ page, ...edit }, { space }) {
    const saved = await space.replaceInPage(page, edit);
    return { fields: { ...savedFields(saved), replaced: saved.replaced } };
  },
});
