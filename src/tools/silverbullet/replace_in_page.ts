import { z } from "zod";
import { quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { defineTool } from "../define.ts";
import { editedFields, PageName } from "./shared.ts";
import { occurrences, withEndingsOf } from "./text.ts";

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
  async run({ page, find, replace, all }, { space }) {
    let replaced = 0;
    const saved = await space.edit(page, {
      intent: "passage",
      change({ name, text }) {
        const found = find.isWellFormed() ? occurrences(text, find, { overlapping: !all }) : [];
        replaced = found.length;
        if (replaced === 0) {
          throw new UserError(
            `${quote(find)} was not found in ${quote(name)}. Copy the text exactly from sb_read_page.`,
          );
        }
        if (replaced > 1 && !all) {
          throw new UserError(
            `${quote(find)} occurs ${replaced} times in ${
              quote(name)
            }. Add text around it to make it unique, or set all.`,
          );
        }
        if (replaced * replace.length > EDIT_BYTES) {
          throw new UserError(`That would make ${quote(name)} larger than the limit of ${formatBytes(EDIT_BYTES)}.`);
        }
        const kept = found.map(([start], at) => text.slice(found[at - 1]?.[1] ?? 0, start));
        return [...kept, text.slice(found.at(-1)![1])].join(withEndingsOf(text, replace));
      },
    });
    return { fields: { ...editedFields(saved), replaced } };
  },
});
