import { z } from "zod";
import { RESULT_TOKENS } from "../../lib/limits.ts";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { PageName } from "./shared.ts";

export const sbMovePage = defineTool({
  name: "sb_move_page",
  backend: "silverbullet",
  access: "update",
  compact: true,
  description: "Rename or move a SilverBullet page and update the links to it. Never overwrites another page.",
  input: { page: PageName, to: z.string().describe("The whole new name") },
  async run({ page, to }, { space }) {
    const moved = await space.movePage(page, to);
    const lines = [
      ...moved.failed.map((reason) => `links NOT updated in ${reason}`),
      ...moved.updated.map((name) => `links updated in ${name}`),
    ];
    const { results } = pageOfList(lines, { limit: moved.failed.length + 20, budget: RESULT_TOKENS / 2 });
    if (results.length < lines.length) results.push(`and ${lines.length - results.length} more`);
    return {
      fields: {
        page: moved.to,
        movedFrom: moved.from,
        pagesUpdated: moved.updated.length,
        pagesNotUpdated: moved.failed.length || undefined,
      },
      text: results.join("\n") || undefined,
    };
  },
});
