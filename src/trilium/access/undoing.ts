// A change is listed for whoever sees its note, but a wider grant may have made it, with notes that this one cannot reach.
import { UserError } from "../../lib/errors.ts";
import { isSystemId, SHARE_ROOT, strongParentIds } from "../api/ids.ts";
import type { TriliumCall } from "../backend.ts";
import type { TriliumChange } from "../changes/types.ts";
import { needsSharing } from "./sharing.ts";
import { assertWritable, isKnown } from "./visibility.ts";

type Others = { parentIds?: string[]; targetIds?: string[] };

/** The parents that undoing a change takes a note from or gives one to, and the targets of the relations that it changes. */
async function othersIn(call: TriliumCall, change: TriliumChange): Promise<Others> {
  switch (change.kind) {
    case "clone":
    case "branchRemoval":
    case "placement":
      return { parentIds: [change.place.parentNoteId] };
    case "move":
      return { parentIds: [change.before.parentNoteId, change.after.parentNoteId] };
    case "deletion":
      return { parentIds: change.parentNoteIds };
    case "undeletion": {
      const note = await call.notes.get(change.noteId);
      return { parentIds: note && strongParentIds(note) };
    }
    case "attribute":
      return {
        targetIds: [change.before, change.after].flatMap((each) => each?.type === "relation" ? each.value : []),
      };
    default:
      return {};
  }
}

/** A note that is deleted passes: the change's own kind knows what that means for it. */
export async function assertMayUndo(call: TriliumCall, change: TriliumChange): Promise<void> {
  const { parentIds = [], targetIds = [] } = await othersIn(call, change);
  if (parentIds.includes(SHARE_ROOT) && !call.grant.allowSharing) {
    throw needsSharing(`Undoing this changes whether note ${change.noteId} is published`);
  }
  for (const id of [...parentIds, ...targetIds]) {
    const note = !isSystemId(id) && await call.notes.get(id);
    if (!note) continue;
    if (!await isKnown(call, note)) {
      throw new UserError(`Undoing the change to note ${change.noteId} involves a note that is out of your reach.`);
    }
    if (parentIds.includes(id)) await assertWritable(call, note);
  }
}
