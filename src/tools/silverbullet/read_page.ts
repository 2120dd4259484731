import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { pageOfText } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { Offset } from "../shared/params.ts";
import { PageName } from "./shared.ts";

const lineCount = (text: string): number => text.split("\n").length - (text.endsWith("\n") ? 1 : 0);

/** Where a line starts, counted from 1; the end of the text for a line past it. */
function startOfLine(text: string, line: number): number {
  let at = 0;
  for (let passed = 1; passed < line && at < text.length; passed++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

export const sbReadPage = defineTool({
  name: "sb_read_page",
  backend: "silverbullet",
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
});
