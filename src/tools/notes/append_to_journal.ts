import { z } from "zod";
import { parseDay } from "../../lib/dates.ts";
import { defineTool } from "../define.ts";

export const appendToJournal = defineTool({
  name: "append_to_journal",
  backend: "trilium",
  access: "create",
  compact: true,
  description:
    "Add Markdown to a day's journal note, creating it if needed. To read a day, search for #dateNote=YYYY-MM-DD.",
  input: { content: z.string().min(1), date: z.string().optional().describe("YYYY-MM-DD; default today") },
  async run({ content, date = "today" }, { trilium, timeZone }) {
    const day = parseDay(date, timeZone);
    const { noteId } = await trilium.calendarNote("days", day);
    await trilium.appendToNote(noteId, content);
    return { fields: { date: day, noteId } };
  },
});
