import { z } from "zod";
import { defineTool } from "../define.ts";
import { changeEach, NoteIds, targetsOf } from "../shared/bulk.ts";
import { NoteId } from "../shared/params.ts";

export const moveNotes = defineTool({
  name: "move_notes",
  access: "update",
  compact: true,
  description: "Move notes under another parent, or reorder them.",
  input: {
    noteIds: NoteIds,
    parentNoteId: NoteId,
    fromParentNoteId: NoteId.optional().describe("Which place of a clone"),
    position: z.int().min(0).optional().describe("1 is first; default last"),
  },
  async run({ noteIds, ...place }, context) {
    const { trilium } = context;
    await trilium.assertCanCreateUnder(place.parentNoteId);
    const move = { ...place, batch: noteIds };
    const targets = targetsOf(noteIds);
    return await changeEach(targets, context, { verb: "moved" }, ({ noteId }) => trilium.moveNote(noteId, move));
  },
});
