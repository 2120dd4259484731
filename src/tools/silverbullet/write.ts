import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { RESULT_TOKENS } from "../../lib/limits.ts";
import { pageOfList } from "../../lib/paging.ts";
import type { Saved } from "../../silverbullet/operations/edit.ts";
import { defineTool, type Fields, type Tool } from "../define.ts";
import { PageName } from "../shared/params.ts";

const IfMatch = z.string().optional().describe("The etag of a read; refused if the page has changed since");

function savedFields({ name, outcome, etag }: Saved): Fields {
  return { page: name, result: outcome, etag };
}

export const PAGE_WRITING_TOOLS: Tool[] = [
  defineTool({
    name: "sb_write_page",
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
      const mustBeNew = mode === "create";
      if (mustBeNew && ifMatch !== undefined) {
        throw new UserError(
          'ifMatch is for a page that exists, and mode "create" for one that does not. Give one of them.',
        );
      }
      return { fields: savedFields(await space.replacePage(page, { content, mustBeNew, ifMatch })) };
    },
  }),
  defineTool({
    name: "sb_append_to_page",
    access: "create",
    compact: true,
    description: "Add Markdown to the end of a SilverBullet page, creating the page if it is missing.",
    input: {
      page: PageName,
      content: z.string().min(1),
      separator: z.string().default("\n\n").describe("Replaces the page's trailing whitespace"),
    },
    run: async ({ page, content, separator }, { space }) => ({
      fields: savedFields(await space.appendToPage(page, content, separator)),
    }),
  }),
  defineTool({
    name: "sb_replace_in_page",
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
  }),
  defineTool({
    name: "sb_move_page",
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
  }),
  defineTool({
    name: "sb_delete_page",
    access: "delete",
    compact: true,
    description: "Delete a SilverBullet page. There is no trash: only undo brings it back.",
    input: { page: PageName, ifMatch: IfMatch },
    async run({ page, ifMatch }, { space }) {
      const name = await space.deletePage(page, ifMatch);
      return { fields: { page: name, result: "deleted" } };
    },
  }),
];
