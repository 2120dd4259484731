import { z } from "zod";
import { parseDay } from "../../lib/dates.ts";
import { defineTool } from "../define.ts";
import { inMarkdown } from "../shared/markdown.ts";
import { loadContent } from "../shared/source.ts";

export const appendToJournal = defineTool({
  name: "append_to_journal",
  backend: "trilium",
  access: "create",
  compact: true,
  description:
    "Add Markdown to a day's journal note, creating it if needed. To read a day, search for #dateNote=YYYY-MM-DD.",
  input: { content: z.string().min(1), date: z.string().optional().describe("YYYY-MM-DD; default today") },
  async run({ content, date = "today" }, context) {
    const { trilium, timeZone } = context;
    const day = parseDay(date, timeZone);
    const [{ noteId }, { append }] = await Promise.all([trilium.calendarNote("days", day), loadContent()]);
    await trilium.writeContent(noteId, inMarkdown(context, (source) => append(source, content)));
    return { fields: { date: day, noteId } };
  },
});
