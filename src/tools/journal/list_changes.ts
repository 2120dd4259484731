import { z } from "zod";
import { operationText } from "../../journal/text.ts";
import { parseTime } from "../../lib/dates.ts";
import { pageOfText } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

export const listChanges = defineTool({
  name: "list_changes",
  access: "read",
  compact: true,
  description: "Changes made through this server, newest first, with ids for undo. With operationId, its diffs.",
  input: {
    since: z.string().optional().describe("A day or time"),
    noteId: NoteId.optional(),
    operationId: z.string().trim().optional(),
    offset: Offset,
  },
  async run({ since, noteId, operationId, offset }, { history, trilium, grant, timeZone }) {
    if (operationId) {
      const { text, nextOffset } = pageOfText(operationText(await history.show(operationId), timeZone), offset);
      return { fields: { nextOffset }, text };
    }
    const { operations, nextOffset } = await history.list({
      since: since ? Date.parse(parseTime(since, timeZone).utc.replace(" ", "T")) : undefined,
      subject: noteId && grant.trilium ? await trilium.journalSubjectOf(noteId) : noteId,
      offset,
    });
    const text = operations.map((operation) => operationText(operation, timeZone)).join("\n");
    return { fields: { operations: operations.length, nextOffset }, text: text || undefined };
  },
});
