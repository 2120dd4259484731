import { ifFound, UserError } from "../../lib/errors.ts";
import { branchIdOf } from "../api/ids.ts";
import type { Branch, Note, Placement } from "../api/types.ts";
import { assertFitsUnder, movableSubtree, parentFor, strongParentIds, TREE } from "../access/placement.ts";
import { assertPasswordsStay, needsSharing, SHARE_ROOT, wouldPublish } from "../access/sharing.ts";
import { assertWritable, writableNote } from "../access/visibility.ts";
import { visibleBranch } from "./read_notes.ts";
import type { Session } from "../session.ts";

// An undo puts a note back under the same rules as any other call: its subtree may have changed in the meantime.

export function placementOf({ prefix, notePosition, isExpanded }: Branch): Placement {
  return { prefix, notePosition, isExpanded };
}

async function cloneTarget(session: Session, parentNoteId: string): Promise<Note> {
  if (parentNoteId !== SHARE_ROOT) return await parentFor(session, parentNoteId);
  if (!session.connection.settings.allowSharing) throw needsSharing("A clone under _share is published");
  return await session.etapi.note(SHARE_ROOT);
}

/** Puts a note in one more place. Where it already lies there, only the given fields change. */
export function cloneNote(
  session: Session,
  noteId: string,
  parentNoteId: string,
  placement: Placement,
): Promise<Branch> {
  return session.exclusively(TREE, async () => {
    // The note must be writable too, or a clone into the writable root would make it so.
    const note = await writableNote(session, noteId);
    const parent = await cloneTarget(session, parentNoteId);
    if (note.parentNoteIds.includes(parent.noteId)) {
      return await patchBranch(session, await session.etapi.branch(branchIdOf(parent.noteId, note.noteId)), placement);
    }
    await assertFitsUnder(session, await movableSubtree(session, note), parent);
    const branch = await session.etapi.postBranch(note.noteId, parent.noteId, placement);
    session.connection.recent.hidden = undefined;
    const conflict = async (undoing: Session): Promise<string | undefined> => {
      const current = await writableNote(undoing, branch.noteId);
      const elsewhere = strongParentIds(current).some((id) => id !== branch.parentNoteId);
      return elsewhere && await isAsLeft(undoing, branch) ? undefined : `Note ${branch.noteId} has been moved since.`;
    };
    session.record({
      noteId: note.noteId,
      conflict,
      revert: (undoing) =>
        undoing.exclusively(TREE, async () => {
          // Checked again inside the queue: removing the last branch would delete the note.
          const changed = await conflict(undoing);
          if (changed) throw new UserError(changed);
          assertPasswordsStay(undoing, await movableSubtree(undoing, await writableNote(undoing, branch.noteId)));
          await removeBranch(undoing, await undoing.etapi.branch(branch.branchId));
        }),
    });
    return branch;
  });
}

/** Positions are left out: Trilium renumbers them whenever siblings are sorted or inserted. */
export async function isAsLeft(session: Session, branch: Branch): Promise<boolean> {
  const current = await ifFound(session.etapi.branch(branch.branchId));
  return current !== undefined && (current.prefix ?? "") === (branch.prefix ?? "");
}

/** Says so if the way back to `parentNoteId` is closed, since going there would publish the note. */
export async function isWayBackOpen(session: Session, noteId: string, parentNoteId: string): Promise<boolean> {
  const parent = await session.lookup(parentNoteId);
  if (!parent || !await wouldPublish(session, parent)) return true;
  session.cannotUndo(noteId, "Putting a note back in a shared place needs ALLOW_SHARING=true.");
  return false;
}

/** Removes one place of a note that has another. Call it inside the TREE queue. */
export async function removeBranch(session: Session, branch: Branch): Promise<void> {
  const { branchId, noteId, parentNoteId } = branch;
  const { etapi, connection } = session;
  await etapi.deleteBranch(branchId);
  connection.recent.inRoot.clear();
  if (!await isWayBackOpen(session, noteId, parentNoteId)) return;
  session.record({
    noteId,
    conflict: async (undoing) =>
      !await undoing.lookup(noteId) || await ifFound(undoing.etapi.branch(branchId))
        ? `Note ${noteId} has been deleted or put back since.`
        : undefined,
    revert: (undoing) => restoreBranch(undoing, branch),
  });
}

/** The note may have left the assistant's reach with this very branch, so only its new place is checked. */
function restoreBranch(session: Session, branch: Branch): Promise<void> {
  return session.exclusively(TREE, async () => {
    const note = await session.etapi.note(branch.noteId);
    const parent = await cloneTarget(session, branch.parentNoteId);
    await assertFitsUnder(session, await movableSubtree(session, note), parent);
    await session.etapi.postBranch(note.noteId, parent.noteId, placementOf(branch));
    session.connection.recent.inRoot.clear();
    session.cannotUndo(note.noteId, "A clone that was put back goes again only by deleting it.");
  });
}

/** Changes the fields that are given and differ. Call it inside the TREE queue. */
export async function patchBranch(
  session: Session,
  branch: Branch,
  wanted: Placement,
  subject: string = branch.noteId,
): Promise<Branch> {
  const keys = (["prefix", "notePosition", "isExpanded"] as const)
    .filter((key) => wanted[key] !== undefined && (wanted[key] ?? "") !== (branch[key] ?? ""));
  if (keys.length === 0) return branch;
  const only = (source: Placement): Placement => Object.fromEntries(keys.map((key) => [key, source[key]]));
  const patched = await session.etapi.patchBranch(branch.branchId, only(wanted));
  if (keys.includes("notePosition")) await session.etapi.refreshOrder(branch.parentNoteId);
  session.record({
    noteId: subject,
    async conflict(undoing): Promise<string | undefined> {
      await writableNote(undoing, subject);
      const current = await ifFound(undoing.etapi.branch(branch.branchId));
      const same = current && keys.every((key) => (current[key] ?? "") === (patched[key] ?? ""));
      return same ? undefined : `The place of note ${subject} has changed since.`;
    },
    revert: (undoing) => undoing.exclusively(TREE, () => patchBranch(undoing, patched, only(branch), subject)),
  });
  return patched;
}

export function updateBranch(session: Session, branchId: string, placement: Placement): Promise<Branch> {
  return session.exclusively(TREE, async () => {
    const { branch, note, parent } = await visibleBranch(session, branchId);
    await assertWritable(session, parent);
    await assertWritable(session, note);
    return await patchBranch(session, branch, placement);
  });
}

export async function refreshOrder(session: Session, parentNoteId: string): Promise<void> {
  const { noteId } = await writableNote(session, parentNoteId);
  await session.harmlessly(() => session.etapi.refreshOrder(noteId));
}
