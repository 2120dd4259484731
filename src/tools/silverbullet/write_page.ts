import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { defineTool } from "../define.ts";
import { IfMatch, PageName, savedFields } from "./shared.ts";

export const sbWritePage = defineTool({
  name: "sb_write_page",
  backend: "silverbullet",
  access: "update",
  compact: true,
  description: "Create a SilverBullet page or replace all its text. For a part, use sb_replace_in_page.",
  hint: "Prefer small edits to sb_write_page, and pass it a read's etag as ifMatch.",
  input: {
    page: PageName,
    content: z.string().describe("Markdown"),
    mode: z.enum(["overwrite", "create"]).default("overwrite").describe("create: refuse if the page exists"),
    ifMatch: IfMatch,
  },
  async run({ page, content, mode, ifMatch }, { space }) {
    if (mode === "create" && ifMatch !== undefined) {
      throw new UserError(
        'ifMatch is for a page that exists, and mode "create" for one that does not. Give one of them.',
      );
    }
    return { fields: savedFields(await space.replacePage(page, content, { mustBeNew: mode === "create", ifMatch })) };
  },
});
