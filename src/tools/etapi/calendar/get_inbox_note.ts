import { z } from "zod";
import { parseDay } from "../../../lib/dates.ts";
import { defineTool } from "../../define.ts";
import { noteJson } from "../../shared/note_json.ts";

export const getInboxNote = defineTool({
  name: "get_inbox_note",
  backend: "trilium",
  access: "calendar",
  description: "The #inbox note, or else the journal note of the day (YYYY-MM-DD).",
  input: { date: z.string() },
  async run({ date }, { trilium, timeZone }) {
    return { json: noteJson(await trilium.inboxNote(parseDay(date, timeZone))) };
  },
});
