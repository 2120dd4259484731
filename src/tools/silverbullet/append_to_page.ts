import { z } from "zod";
import { defineTool } from "../define.ts";
import { editedFields, PageName } from "./shared.ts";
import { splitBom, withEndingsOf } from "./text.ts";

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
    const saved = await space.edit(page, {
      intent: "passage",
      create: () => content,
      change({ text }) {
        const { bom, body } = splitBom(text);
        const kept = body.trimEnd();
        return bom + kept + withEndingsOf(body, (kept ? separator : "") + splitBom(content).body);
      },
    });
    return { fields: editedFields(saved) };
  },
});
