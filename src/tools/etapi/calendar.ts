import { z } from "zod";
import { parseDay, parseMonth, parseWeek, parseYear } from "../../lib/dates.ts";
import type { Period } from "../../trilium/api/types.ts";
import { defineTool, type Tool } from "../define.ts";
import { noteJson } from "../shared/replies.ts";

function periodTool(period: Period, form: string, parse: (date: string, timeZone: string) => string): Tool {
  const unit = period.slice(0, -1);
  return defineTool({
    name: `get_${unit}_note`,
    access: "calendar",
    description: `The journal note of a ${unit} (${form}); created if writing is on.`,
    input: { date: z.string() },
    async run({ date }, { trilium, timeZone }) {
      return { json: noteJson(await trilium.calendarNote(period, parse(date, timeZone))) };
    },
  });
}

export const CALENDAR_TOOLS: Tool[] = [
  periodTool("days", "YYYY-MM-DD", parseDay),
  periodTool("weeks", "YYYY-Www", parseWeek),
  periodTool("months", "YYYY-MM", parseMonth),
  periodTool("years", "YYYY", parseYear),
  defineTool({
    name: "get_inbox_note",
    access: "calendar",
    description: "The #inbox note, or else the journal note of the day (YYYY-MM-DD).",
    input: { date: z.string() },
    async run({ date }, { trilium, timeZone }) {
      return { json: noteJson(await trilium.inboxNote(parseDay(date, timeZone))) };
    },
  }),
];
