import { z } from "zod";
import { parseDay } from "../../../lib/dates.ts";
import { defineTool } from "../../define.ts";
import { noteJson } from "../../shared/note_json.ts";

export const getDayNote = defineTool({
  name: "get_day_note",
  backend: "trilium",
  access: "calendar",
  description: "The journal note of a day (YYYY-MM-DD); created if writing is on.",
  input: { date: z.string() },
  async run({ date }, { trilium, timeZone }) {
    return { json: noteJson(await trilium.calendarNote("days", parseDay(date, timeZone))) };
  },
});
