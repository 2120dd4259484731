import { z } from "zod";
import { parseYear } from "../../../lib/dates.ts";
import { defineTool } from "../../define.ts";
import { noteJson } from "../../shared/note_json.ts";

export const getYearNote = defineTool({
  name: "get_year_note",
  backend: "trilium",
  access: "calendar",
  description: "The journal note of a year (YYYY); created if writing is on.",
  input: { date: z.string() },
  async run({ date }, { trilium }) {
    return { json: noteJson(await trilium.calendarNote("years", parseYear(date))) };
  },
});
