import { UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { branchIdOf, childIdsOf, strongParentIds } from "../api/ids.ts";
import type { Branch, Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { applyChange, sendUnrecorded } from "../changes/apply.ts";
import { patchBranch, placeOf, removeBranch } from "./branches.ts";

export interface Move {
  parentNoteId: string;
  /** Which place of a clone is meant. */
  fromParentNoteId?: string;
  /** From 1, among the new parent's children that are not in `batch`. */
  position?: number;
  /** All the notes that go to this position, in the order in which they are moved and should lie. */
  batch: string[];
}

async function sourceOf(call: TriliumCall, note: Note, parent: Note, from: string | undefined): Promise<string> {
  const parentIds = strongParentIds(await access.shownNote(call, note));
  if (from !== undefined) {
    if (parentIds.includes(access.resolveId(call, from))) return access.resolveId(call, from);
    throw new UserError(`Note ${note.noteId} does not lie under ${from}; its parents are ${parentIds.join(", ")}.`);
  }
  if (parentIds.includes(parent.noteId)) return parent.noteId;
  if (parentIds.length === 1) return parentIds[0]!;
  if (parentIds.length === 0) throw new UserError(`Note ${note.noteId} cannot be moved through this server.`);
  throw new UserError(`Note ${note.noteId} is a clone under ${parentIds.join(", ")}. Say which with fromParentNoteId.`);
}

/** The parent's children as the assistant sees them, and the one in front of which the batch goes, unless it goes last. */
type Layout = { shown: string[]; followerId?: string };

async function layoutOf(call: TriliumCall, parent: Note, { position = Infinity, batch }: Move): Promise<Layout> {
  const shown = childIdsOf(await access.shownNote(call, parent));
  return { shown, followerId: shown.filter((id) => !batch.includes(id))[Math.max(position, 1) - 1] };
}

/** Whether nothing lies between a child and its follower but notes that are still to be moved. */
async function isInPlace(call: TriliumCall, parent: Note, noteId: string, move: Move): Promise<boolean> {
  const { shown, followerId } = await layoutOf(call, parent, move);
  const [from, to] = [shown.indexOf(noteId), followerId === undefined ? shown.length : shown.indexOf(followerId)];
  const later = new Set(move.batch.slice(move.batch.indexOf(noteId) + 1));
  return from < to && shown.slice(from + 1, to).every((id) => later.has(id));
}

/** The `notePosition` in front of the follower, after making room there if there is none. */
async function slotFor(call: TriliumCall, parent: Note, noteId: string, move: Move): Promise<number | undefined> {
  if (move.position === undefined) return undefined;
  const branchOf = (id: string): Promise<Branch> => call.etapi.branch(branchIdOf(parent.noteId, id));
  const siblings = childIdsOf(parent).filter((id) => id !== noteId);
  const { followerId } = await layoutOf(call, parent, move);
  const index = followerId === undefined ? siblings.length : siblings.indexOf(followerId);
  const low = index > 0 ? (await branchOf(siblings[index - 1]!)).notePosition : undefined;
  if (followerId === undefined) return (low ?? 0) + 10;
  const high = (await branchOf(followerId)).notePosition;
  if (low === undefined) return high - 10;
  if (high - low > 1) return low + 1;
  for (const branch of await access.inParallel(siblings.slice(index), branchOf)) {
    await patchBranch(call, branch, { notePosition: branch.notePosition + 100 }, noteId);
  }
  return low + 1;
}

/** Moves a note with its prefix. Returns false where it already was as asked. */
export function moveNote(call: TriliumCall, noteId: string, move: Move): Promise<boolean> {
  return withLock(call, TREE, async () => {
    const note = await access.writableNote(call, noteId);
    const parent = await access.parentFor(call, move.parentNoteId);
    const source = await access.writableNote(call, await sourceOf(call, note, parent, move.fromParentNoteId));
    const from = await call.etapi.branch(branchIdOf(source.noteId, note.noteId));
    const slot = (): Promise<number | undefined> => slotFor(call, parent, note.noteId, move);
    if (source.noteId === parent.noteId) {
      if (move.position === undefined || await isInPlace(call, parent, note.noteId, move)) return false;
      await patchBranch(call, from, { notePosition: await slot() });
      return true;
    }
    await access.assertMayMove(call, note, parent);
    if (note.parentNoteIds.includes(parent.noteId)) await removeBranch(call, from);
    else await relocate(call, from, parent, await slot());
    return true;
  });
}

/** Moves a branch to another parent, with its prefix. The caller holds the TREE lock, and has checked the rules. */
export async function relocate(call: TriliumCall, from: Branch, parent: Note, notePosition?: number): Promise<void> {
  const { noteId } = from;
  const after = { ...placeOf(from), parentNoteId: parent.noteId, notePosition };
  const inherits = parent.attributes.some(({ isInheritable }) => isInheritable);
  const irreversible = await access.obstacleToReturning(call, from.parentNoteId);
  const change = { kind: "move", noteId, before: placeOf(from), after, inherits, irreversible } as const;
  await applyChange(call, change, async (writer) => {
    // The new branch comes first: without one, removing the old would delete the note.
    await writer.postBranch(noteId, parent.noteId, after);
    await writer.deleteBranch(from.branchId).catch((error) => {
      call.operation.isInDoubt = true;
      throw error;
    });
  });
  if (notePosition !== undefined) await sendUnrecorded(call, (writer) => writer.refreshOrder(parent.noteId));
}
