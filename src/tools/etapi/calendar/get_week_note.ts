import { z } from "zod";
import { parseWeek } from "../../../lib/dates.ts";
import { defineTool } from "../../define.ts";
import { noteJson } from "../../shared/note_json.ts";

export const getWeekNote = defineTool({
  name: "get_week_note",
  backend: "trilium",
  access: "calendar",
  description: "The journal note of a week (YYYY-Www); created if writing is on.",
  input: { date: z.string() },
  async run({ date }, { trilium }) {
    return { json: noteJson(await trilium.calendarNote("weeks", parseWeek(date))) };
  },
});
