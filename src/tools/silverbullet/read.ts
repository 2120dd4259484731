import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { pageOfList, pageOfText } from "../../lib/paging.ts";
import type { Hit } from "../../silverbullet/operations/search.ts";
import { defineTool, type Tool } from "../define.ts";
import { Offset, PageName } from "../shared/params.ts";

const folded = (name: string): string => name.normalize("NFC").toLowerCase();

const lineCount = (text: string): number => text.split("\n").length - (text.endsWith("\n") ? 1 : 0);

/** Where a line starts, counted from 1; the end of the text for a line past it. */
function startOfLine(text: string, line: number): number {
  let at = 0;
  for (let passed = 1; passed < line && at < text.length; passed++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

function describe({ page, line, heading, excerpt, missing }: Hit): string {
  const place = [page, line && `line ${line}`, heading && `under ${heading}`, missing && `lacks ${missing.join(", ")}`];
  return [place.filter(Boolean).join(" | "), ...(excerpt ? [excerpt] : [])]
    .map((text) => text.replace(/\s*\n\s*/g, " ")).join("\n  ");
}

export const PAGE_READING_TOOLS: Tool[] = [
  defineTool({
    name: "sb_status",
    access: "read",
    compact: true,
    description: "Check the SilverBullet connection and token, and what the server supports.",
    input: {},
    async run(_args, { space, grant }) {
      const status = await space.status();
      return {
        fields: {
          version: status.version ?? "before 2.6",
          token: status.open
            ? "not checked: the server is open to anyone who can reach it, without a token. Unless that is meant, " +
              "its owner should set SB_USER on the server; SB_AUTH_TOKEN alone protects nothing."
            : "accepted",
          serverReadOnly: status.readOnly,
          conditionalWrites: status.conditionalWrites
            ? "honoured"
            : "ignored by this server, so each page is compared right before it is written. An edit that someone saves " +
              "in that instant can still be lost; SilverBullet 2.11 closes the gap.",
          searchModes: status.naturalSearch ? "words, phrase, natural" : "words, phrase",
          folder: grant.silverbullet?.prefix || undefined,
          pages: status.pages,
        },
      };
    },
  }),
  defineTool({
    name: "sb_list_pages",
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
  }),
  defineTool({
    name: "sb_read_page",
    access: "read",
    compact: true,
    description: "Read a SilverBullet page's Markdown and etag. A long page comes in pieces.",
    hint: "Read a page with sb_read_page.",
    input: {
      page: PageName,
      fromLine: z.int().min(1).optional().describe("From 1"),
      toLine: z.int().min(1).optional().describe("Inclusive"),
      offset: Offset,
    },
    async run({ page: given, fromLine = 1, toLine = Infinity, offset = 0 }, { space, grant }) {
      if (toLine < fromLine) throw new UserError(`toLine ${toLine} is before fromLine ${fromLine}.`);
      const page = await space.readPage(given);
      const body = page.text;
      const prefix = grant.silverbullet?.prefix;
      const lines = lineCount(body);
      if (fromLine > lines) throw new UserError(`fromLine ${fromLine} is past the end: the last line is ${lines}.`);
      // The offset counts from the start of the page, so it holds whether or not fromLine is given again.
      const start = Math.max(offset, startOfLine(body, fromLine));
      const { text, nextOffset } = pageOfText(body.slice(0, startOfLine(body, toLine + 1)), start);
      const first = body.slice(0, start).split("\n").length;
      return {
        fields: {
          page: page.name,
          linkAs: prefix ? `[[${prefix}${page.name}]]` : undefined,
          etag: start + text.length < body.length ? page.partialEtag : page.etag,
          modified: new Date(page.lastModified).toISOString(),
          readOnly: page.readOnly || undefined,
          lines: text.length === body.length ? lines : `${first}-${first + lineCount(text) - 1} of ${lines}`,
          nextOffset,
        },
        text,
      };
    },
  }),
  defineTool({
    name: "sb_search",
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
          match: hits.length > 0 && hits.every((hit) => hit.missing)
            ? "partial: none of these has every word"
            : undefined,
          nextOffset: end < total ? end : undefined,
        },
        text: results.join("\n"),
      };
    },
  }),
];
