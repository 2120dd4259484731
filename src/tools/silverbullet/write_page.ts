import { z } from "zod";
import { ConflictError, quote, UserError } from "../../lib/errors.ts";
import { defineTool } from "../define.ts";
import { checkEtag, IfMatch, isLong, normalEtag, PageName } from "./shared.ts";
import { splitBom, withEndingsOf } from "./text.ts";

export const sbWritePage = defineTool({
  name: "sb_write_page",
  backend: "silverbullet",
  access: "update",
  compact: true,
  description: "Create a SilverBullet page or replace all its text. For a part, use sb_replace_in_page.",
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
    const saved = await space.edit(page, {
      intent: "whole",
      create(name) {
        if (ifMatch === undefined) return content;
        throw new ConflictError(`The page ${quote(name)} no longer exists. To create it, leave out ifMatch.`);
      },
      change(current) {
        if (mode === "create") {
          throw new ConflictError(`The page ${quote(current.name)} already exists. Edit it, or choose another name.`);
        }
        checkEtag(current, ifMatch);
        if (isLong(current) && normalEtag(ifMatch ?? "") !== current.etag) {
          throw new UserError(
            `The page ${quote(current.name)} is longer than one result, so replacing it needs ifMatch with the plain ` +
              "etag from the last piece of sb_read_page, not a partial one. For a passage, use sb_replace_in_page.",
          );
        }
        const { bom, body } = splitBom(current.text);
        if (content === body) return current.text;
        return (splitBom(content).bom ? "" : bom) + withEndingsOf(body, content);
      },
    });
    return { fields: { page: saved.name, result: saved.outcome, etag: saved.etag } };
  },
});
