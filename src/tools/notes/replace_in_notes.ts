import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { changeEach } from "../shared/bulk.ts";
import { NoteId } from "../shared/params.ts";

const SAMPLES = 2;
const PREVIEW_TOKENS = 5_000;

export const replaceInNotes = defineTool({
  name: "replace_in_notes",
  access: "update",
  compact: true,
  description:
    "Find and replace visible text across notes, case-sensitively and also inside words. Titles, attributes and link addresses stay. The first call only previews; repeat it with its previewId to apply.",
  input: {
    find: z.string().min(1),
    replace: z.string(),
    search: z.string().optional().describe("Only in hits of this query"),
    ancestorNoteId: NoteId.optional(),
    useRegex: z.boolean().default(false),
    previewId: z.string().trim().optional(),
  },
  async run({ find, replace, useRegex, previewId, ...selection }, context) {
    const { trilium } = context;
    const pattern = { find, replace, useRegex, flags: "g" };
    if (previewId !== undefined) {
      const replaceIn = async ({ noteId, hash }: { noteId: string; hash: string }): Promise<boolean> =>
        (await trilium.replaceInNote(noteId, { pattern, expectedHash: hash })).changed;
      return await changeEach(await trilium.takePreview(previewId, pattern), context, { verb: "changed" }, replaceIn);
    }

    const { found, previewId: newId } = await trilium.previewReplacement(selection, pattern);
    found.sort((a, b) => a.title.localeCompare(b.title, "en"));
    const lines = found.map(({ noteId, title, count, samples }) => {
      const shown = samples.slice(0, SAMPLES).map(({ before, after }) => `\n- ${before}\n+ ${after}`).join("");
      return `${title.replace(/\s+/g, " ")} (${noteId}): ${count}${shown}`;
    });
    const { results } = pageOfList(lines, { budget: PREVIEW_TOKENS });
    return {
      fields: {
        notes: found.length,
        matches: found.reduce((sum, { count }) => sum + count, 0),
        notListed: found.length - results.length || undefined,
        previewId: newId,
        changed: "nothing yet",
      },
      text: results.join("\n") || undefined,
    };
  },
});
