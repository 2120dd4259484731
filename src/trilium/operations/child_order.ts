import { ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { branchIdOf, childIdsOf } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";
import { oncePerCall } from "./once_per_call.ts";

// After a restart, Trilium lists a note's children in the order in which they were put there, until one of their
// branches is saved. Its UI always shows them by `notePosition`.

/** The note's children as the UI shows them. It takes a request for each child. */
export async function childIdsInOrder(call: TriliumCall, note: Note): Promise<string[]> {
  const ids = childIdsOf(note);
  if (ids.length < 2) return ids;
  const branches = await access.inParallel(ids, (id) => ifFound(call.etapi.branch(branchIdOf(note.noteId, id))));
  return branches.filter((branch) => branch !== undefined).sort((a, b) => a.notePosition - b.notePosition)
    .map(({ noteId }) => noteId);
}

/** The parent, after Trilium has put its list in order. For a writer, one empty change is cheaper than reading each branch. */
export async function withChildrenInOrder(call: TriliumCall, parent: Note): Promise<Note> {
  await oncePerCall(call, `order ${parent.noteId}`, async () => {
    const [first] = childIdsOf(await access.shownNote(call, parent));
    if (first) await sendUnrecorded(call, (writer) => writer.patchBranch(branchIdOf(parent.noteId, first), {}));
  });
  return await access.parentFor(call, parent.noteId);
}
