import { z } from "zod";
import type { Replacement } from "../../richtext/mod.ts";
import { UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { pageOfList } from "../../lib/paging.ts";
import type { PreviewedNote } from "../shared/previews.ts";
import type { Change } from "../../trilium/operations/write_content.ts";
import { defineTool } from "../define.ts";
import { changeEach } from "../shared/bulk.ts";
import { NoteId } from "../shared/params.ts";
import { loadContent, sourceOf } from "../shared/source.ts";

const SAMPLES = 2;
const PREVIEW_TOKENS = 5_000;

export const replaceInNotes = defineTool({
  name: "replace_in_notes",
  backend: "trilium",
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
    const { trilium, previews, operation } = context;
    const { LimitError, replaceText } = await loadContent();
    const pattern = { find, replace, useRegex, flags: "g" };
    if (previewId !== undefined) {
      return await changeEach(
        previews.take(previewId, pattern),
        context,
        { verb: "changed" },
        async ({ noteId, hash }) => {
          const change: Change = (stored, note) => replaceText(sourceOf(note, stored), pattern).content;
          return (await trilium.writeContent(noteId, change, { expectedHash: hash })).changed;
        },
      );
    }

    // Refuses a bad pattern before any note is read.
    replaceText({ kind: "text", content: "" }, pattern);
    const found: (PreviewedNote & { count: number; lines: string })[] = [];
    await trilium.scanNotes(selection, useRegex ? "anything" : { literal: find }, (note) => {
      const { noteId, title, hash, text } = note;
      let replacement: Replacement;
      try {
        replacement = replaceText(sourceOf(note, text), pattern);
      } catch (error) {
        if (!(error instanceof LimitError)) throw error;
        return void operation.notices.add(`Note ${noteId} was left out: ${error.message}`);
      }
      const { content, count, samples } = replacement;
      if (content === text) return;
      const shown = samples.slice(0, SAMPLES).map(({ before, after }) => `\n- ${before}\n+ ${after}`).join("");
      found.push({ noteId, hash, count, lines: `${title.replace(/\s+/g, " ")} (${noteId}): ${count}${shown}` });
      if (found.length > BULK_NOTES) {
        throw new UserError(
          `It occurs in more than ${BULK_NOTES} notes, the most that one change takes. Narrow it down with search or ancestorNoteId.`,
        );
      }
    });
    found.sort((a, b) => a.lines.localeCompare(b.lines, "en"));
    const { results } = pageOfList(found.map(({ lines }) => lines), { budget: PREVIEW_TOKENS });
    return {
      fields: {
        notes: found.length,
        matches: found.reduce((sum, { count }) => sum + count, 0),
        notListed: found.length - results.length || undefined,
        previewId: found.length > 0
          ? previews.add(pattern, found.map(({ noteId, hash }) => ({ noteId, hash })))
          : undefined,
        changed: "nothing yet",
      },
      text: results.join("\n") || undefined,
    };
  },
});
