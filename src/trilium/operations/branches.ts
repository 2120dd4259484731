import * as access from "../access/mod.ts";
import { labelOf } from "../api/attributes.ts";
import { branchIdOf } from "../api/ids.ts";
import type { Branch, Note, Placement } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { applyChange, sendUnrecorded } from "../changes/apply.ts";
import type { Place } from "../changes/types.ts";

export function placeOf({ noteId, parentNoteId, prefix, notePosition, isExpanded }: Place): Place {
  return { noteId, parentNoteId, prefix, notePosition, isExpanded };
}

/** Says that positions have no effect under this parent, if Trilium sorts its children. */
export function sortingOf(parent: Note): string | undefined {
  const label = labelOf(parent, "sorted");
  if (!label || label.value === "off") return undefined;
  return `The parent ${parent.noteId} is sorted by Trilium (#sorted), so a position has no effect there. ` +
    "Set #sorted=off on it to order its children freely, or #top on a child to put that first.";
}

export function noticeSorting(call: TriliumCall, parent: Note, { notePosition }: Placement): void {
  const sorting = notePosition !== undefined && sortingOf(parent);
  if (sorting) call.notices.add(sorting);
}

/** Puts a note in one more place. Where it already lies there, only the given fields change. */
export function cloneNote(call: TriliumCall, { noteId, parentNoteId, ...placement }: Place): Promise<Branch> {
  return withLock(call, TREE, async () => {
    // The note must be writable too, or a clone into the writable root would make it so.
    const note = await access.writableNote(call, noteId);
    const parent = await access.cloneTarget(call, parentNoteId);
    noticeSorting(call, parent, placement);
    if (note.parentNoteIds.includes(parent.noteId)) {
      return await patchBranch(call, await call.etapi.branch(branchIdOf(parent.noteId, note.noteId)), placement);
    }
    await access.assertMayClone(call, note, parent);
    return await addBranch(call, { ...placement, noteId: note.noteId, parentNoteId: parent.noteId });
  });
}

/** The caller holds the TREE lock, and has checked the rules. */
export function addBranch(call: TriliumCall, place: Place): Promise<Branch> {
  const { noteId, parentNoteId } = place;
  const change = { kind: "clone", noteId, place } as const;
  return applyChange(call, change, (writer) => writer.postBranch(noteId, parentNoteId, place));
}

/** Removes one place of a note that has another. The caller holds the TREE lock, and has checked the rules. */
export async function removeBranch(call: TriliumCall, branch: Branch): Promise<void> {
  const irreversible = await access.obstacleToReturning(call, branch.parentNoteId);
  const change = { kind: "branchRemoval", noteId: branch.noteId, place: placeOf(branch), irreversible } as const;
  await applyChange(call, change, (writer) => writer.deleteBranch(branch.branchId));
}

/** Changes the fields that are given and differ. `subject` is the note being placed. The caller holds the TREE lock. */
export async function patchBranch(
  call: TriliumCall,
  branch: Branch,
  wanted: Placement,
  subject: string = branch.noteId,
): Promise<Branch> {
  const keys = (["prefix", "notePosition", "isExpanded"] as const)
    .filter((key) => wanted[key] !== undefined && (wanted[key] ?? "") !== (branch[key] ?? ""));
  if (keys.length === 0) return branch;
  const only = (source: Placement): Placement => Object.fromEntries(keys.map((key) => [key, source[key]]));
  const [before, after] = [only(branch), only(wanted)];
  const change = { kind: "placement", noteId: subject, place: placeOf(branch), before, after } as const;
  const patched = await applyChange(call, change, (writer) => writer.patchBranch(branch.branchId, after));
  if (keys.includes("notePosition")) await sendUnrecorded(call, (writer) => writer.refreshOrder(branch.parentNoteId));
  return patched;
}

export function updateBranch(call: TriliumCall, branchId: string, placement: Placement): Promise<Branch> {
  return withLock(call, TREE, async () => {
    const { branch, note, parent } = await access.visibleBranch(call, branchId);
    await access.assertWritable(call, parent);
    await access.assertWritable(call, note);
    if (placement.prefix) await access.assertNotShared(call, parent);
    noticeSorting(call, parent, placement);
    return await patchBranch(call, branch, placement);
  });
}

export async function refreshOrder(call: TriliumCall, parentNoteId: string): Promise<void> {
  const { noteId } = await access.writableNote(call, parentNoteId);
  await sendUnrecorded(call, (writer) => writer.refreshOrder(noteId));
}
