import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";
import { loadContent } from "../shared/source.ts";

export const listTasks = defineTool({
  name: "list_tasks",
  backend: "trilium",
  access: "read",
  compact: true,
  description:
    "List open checkboxes across notes, by note and heading. To tick one, have edit_note replace `[ ] text` with `[x] text`.",
  input: { ancestorNoteId: NoteId.optional(), includeDone: z.boolean().optional(), offset: Offset },
  async run({ ancestorNoteId, includeDone, offset }, { trilium, operation }) {
    const { listTasks } = await loadContent();
    const tasks: { place: string; noteId: string; line: string }[] = [];
    await trilium.scanNotes(
      { ancestorNoteId },
      { tasks: includeDone ? "all" : "open" },
      ({ noteId, title, text: html }) => {
        try {
          for (const { text, done, heading, depth } of listTasks(html)) {
            const place = `${title.replace(/\s+/g, " ")} (${noteId})${heading ? ` > ${heading}` : ""}`;
            if (includeDone || !done) {
              tasks.push({ place, noteId, line: `${"  ".repeat(depth)}- [${done ? "x" : " "}] ${text}` });
            }
          }
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          operation.notices.add(`Note ${noteId} was left out: ${error.message}`);
        }
      },
    );
    // A fixed order of notes, so that pages follow on from each other.
    const inOrder = [...Map.groupBy(tasks, ({ noteId }) => noteId).values()]
      .sort((a, b) => a[0]!.place.localeCompare(b[0]!.place, "en", { numeric: true })).flat();
    const lines = inOrder.map(({ place, line }, index) =>
      index === (offset ?? 0) || place !== inOrder[index - 1]?.place ? `${place}\n${line}` : line
    );
    const { results, total, nextOffset } = pageOfList(lines, { offset });
    return { fields: { tasks: total, nextOffset }, text: results.join("\n") || undefined };
  },
});
