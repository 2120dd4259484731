import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { defineTool } from "../define.ts";
import { changeEach, NoteIds, targetsOf } from "../shared/bulk.ts";
import { NoteId } from "../shared/params.ts";

export const moveNotes = defineTool({
  name: "move_notes",
  access: "update",
  compact: true,
  description: "Move notes under another parent, clone them there, or reorder them.",
  input: {
    noteIds: NoteIds.optional(),
    parentNoteId: NoteId,
    fromParentNoteId: NoteId.optional().describe("Which place of a clone"),
    position: z.int().min(0).optional().describe("1 is first; default last"),
    keepOriginal: z.boolean().optional().describe("Clone"),
    sortBy: z.string().optional()
      .describe("title, dateCreated, dateModified or #label, maybe with desc. Without noteIds, sorts all children"),
  },
  async run({ noteIds, sortBy, ...place }, context) {
    const { trilium } = context;
    const { parentNoteId } = place;
    await trilium.assertCanCreateUnder(parentNoteId);
    const ids = sortBy ? await trilium.sortedIds({ parentNoteId, noteIds, sortBy }) : noteIds;
    if (!ids) throw new UserError("Give noteIds, or sortBy to sort all the parent's children.");
    if (ids.length > BULK_NOTES) {
      throw new UserError(
        `One change takes ${BULK_NOTES} notes at most. With #sorted on the parent, Trilium sorts any number.`,
      );
    }
    const batch = [...new Set(ids)];
    const move = { ...place, batch, position: place.position ?? (sortBy ? Infinity : undefined) };
    const verb = place.keepOriginal ? "cloned" : "moved";
    return await changeEach(targetsOf(batch), context, { verb }, ({ noteId }) => trilium.moveNote(noteId, move));
  },
});
