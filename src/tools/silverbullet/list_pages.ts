import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { Offset } from "../shared/params.ts";

const folded = (name: string): string => name.normalize("NFC").toLowerCase();

export const sbListPages = defineTool({
  name: "sb_list_pages",
  backend: "silverbullet",
  access: "read",
  compact: true,
  description: "List SilverBullet pages with their size and last change.",
  hint: "sb_list_pages gives exact names.",
  input: {
    prefix: z.string().optional().describe("Only names that start with this"),
    limit: z.int().min(1).max(1000).default(100),
    sort: z.enum(["name", "modified"]).default("name"),
    includeAttachments: z.boolean().default(false),
    offset: Offset,
  },
  async run({ prefix = "", limit, sort, includeAttachments, offset }, { space }) {
    const start = folded(prefix.trim().replace(/^\//, ""));
    const byName = new Intl.Collator("en").compare;
    const lines = (await space.listPages())
      .map((entry) => ({ ...entry, isPage: entry.name.endsWith(".md"), name: entry.name.replace(/\.md$/, "") }))
      .filter(({ name, isPage }) => (isPage || includeAttachments) && folded(name).startsWith(start))
      .sort((a, b) => (sort === "modified" ? b.lastModified - a.lastModified : 0) || byName(a.name, b.name))
      .map(({ name, size, lastModified, isPage, perm }) => {
        const time = `${new Date(lastModified).toISOString().slice(0, 16)}Z`;
        const marks = `${isPage ? "" : " | attachment"}${perm === "ro" ? " | read-only" : ""}`;
        return `${name.replace(/[\r\n]/g, " ")} | ${size} B | ${time}${marks}`;
      });
    const { results, total, nextOffset } = pageOfList(lines, { offset, limit });
    return { fields: { total, nextOffset }, text: results.join("\n") };
  },
});
