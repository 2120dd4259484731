import { z } from "zod";
import { parseMonth } from "../../../lib/dates.ts";
import { defineTool } from "../../define.ts";
import { noteJson } from "../../shared/note_json.ts";

export const getMonthNote = defineTool({
  name: "get_month_note",
  backend: "trilium",
  access: "calendar",
  description: "The journal note of a month (YYYY-MM); created if writing is on.",
  input: { date: z.string() },
  async run({ date }, { trilium }) {
    return { json: noteJson(await trilium.calendarNote("months", parseMonth(date))) };
  },
});
