import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import type { Hit } from "../../silverbullet/operations/search.ts";
import { defineTool } from "../define.ts";
import { Offset } from "../shared/params.ts";

function describe({ page, line, heading, excerpt, missing }: Hit): string {
  const place = [page, line && `line ${line}`, heading && `under ${heading}`, missing && `lacks ${missing.join(", ")}`];
  return [place.filter(Boolean).join(" | "), ...(excerpt ? [excerpt] : [])]
    .map((text) => text.replace(/\s*\n\s*/g, " ")).join("\n  ");
}

export const sbSearch = defineTool({
  name: "sb_search",
  backend: "silverbullet",
  access: "read",
  compact: true,
  description: "Search the names and text of SilverBullet pages. Best first, each with line, heading and excerpt.",
  hint: "Find pages with sb_search.",
  input: {
    query: z.string(),
    mode: z.enum(["words", "phrase", "natural"]).default("words").describe("natural: by meaning, if the server can"),
    scope: z.enum(["pages", "meta", "all"]).default("all").describe("meta: pages tagged meta or template"),
    limit: z.int().min(1).max(50).default(10),
    offset: Offset,
  },
  async run({ offset = 0, ...request }, { space }) {
    const { hits, total } = await space.search({ ...request, offset });
    const { results } = pageOfList(hits.map(describe));
    const end = offset + results.length;
    return {
      fields: {
        total,
        match: hits[0]?.missing && "partial: no page has every word",
        nextOffset: end < total ? end : undefined,
      },
      text: results.join("\n"),
    };
  },
});
