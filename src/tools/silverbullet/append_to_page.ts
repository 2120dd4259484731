import { z } from "zod";
import { defineTool } from "../define.ts";
import { PageName, savedFields } from "./shared.ts";

export const sbAppendToPage = defineTool({
  name: "sb_append_to_page",
  backend: "silverbullet",
  access: "create",
  compact: true,
  description: "Add Markdown to the end of a SilverBullet page, creating the page if it is missing.",
  input: {
    page: PageName,
    content: z.string().min(1),
    separator: z.string().default("\n\n").describe("Replaces the page's trailing whitespace"),
  },
  async run({ page, content, separator }, { space }) {
    return { fields: savedFields(await space.appendToPage(page, content, separator)) };
  },
});
