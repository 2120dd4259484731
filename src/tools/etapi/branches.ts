import { defineTool, type Tool } from "../define.ts";
import { deletionJson } from "../shared/links.ts";
import { Id, NoteId, PLACEMENT } from "../shared/params.ts";

export const BRANCH_TOOLS: Tool[] = [
  defineTool({
    name: "get_branch",
    access: "read",
    description: "A note's place under a parent. The id is PARENTID_NOTEID.",
    input: { branchId: Id },
    run: async ({ branchId }, { trilium }) => ({ json: await trilium.getBranch(branchId) }),
  }),
  defineTool({
    name: "create_branch",
    access: "create",
    description: "Clone a note under one more parent.",
    input: { noteId: NoteId, parentNoteId: NoteId, ...PLACEMENT },
    run: async (place, { trilium }) => ({ json: await trilium.cloneNote(place) }),
  }),
  defineTool({
    name: "update_branch",
    access: "update",
    description: "Change a branch's prefix, position or expansion.",
    input: { branchId: Id, ...PLACEMENT },
    run: async ({ branchId, ...placement }, { trilium }) => ({ json: await trilium.updateBranch(branchId, placement) }),
  }),
  defineTool({
    name: "refresh_note_order",
    access: "create",
    description: "Make open Trilium windows re-sort a note's children.",
    input: { parentNoteId: NoteId },
    async run({ parentNoteId }, { trilium }) {
      await trilium.refreshOrder(parentNoteId);
      return { json: { success: true } };
    },
  }),
  defineTool({
    name: "delete_branch",
    access: "delete",
    description: "Remove a note from one parent. Removing its last branch deletes it.",
    input: { branchId: Id },
    run: async ({ branchId }, { trilium }) => ({ json: deletionJson(await trilium.deleteBranch(branchId)) }),
  }),
];
