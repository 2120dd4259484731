import { quote, UnconfirmedError, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { branchIdOf, childIdsOf, strongParentIds } from "../api/ids.ts";
import type { Branch, Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { applyChange, sendUnrecorded } from "../changes/apply.ts";
import { sortNotes } from "../search/order.ts";
import { addBranch, patchBranch, placeOf, removeBranch, sortingOf } from "./branches.ts";
import { withChildrenInOrder } from "./child_order.ts";
import { positionIn } from "./positions.ts";

export interface Move {
  parentNoteId: string;
  /** Which place of a clone is meant. */
  fromParentNoteId?: string;
  /** From 1, among the new parent's children that are not in `batch`. */
  position?: number;
  /** All the notes that go to this position, in the order in which they are moved and should lie. */
  batch: string[];
  /** The note also stays where it is. */
  keepOriginal?: boolean;
}

/** The id of the parent that `from` names, which must be one of the note's. */
export async function sourceParentId(call: TriliumCall, note: Note, from: string): Promise<string> {
  const parentIds = strongParentIds(await access.shownNote(call, note));
  if (parentIds.includes(access.resolveId(call, from))) return access.resolveId(call, from);
  throw new UserError(`Note ${note.noteId} does not lie under ${from}; its parents are ${parentIds.join(", ")}.`);
}

async function sourceOf(call: TriliumCall, note: Note, parent: Note, from: string | undefined): Promise<string> {
  if (from !== undefined) return await sourceParentId(call, note, from);
  const parentIds = strongParentIds(await access.shownNote(call, note));
  if (parentIds.includes(parent.noteId)) return parent.noteId;
  if (parentIds.length === 1) return parentIds[0]!;
  if (parentIds.length === 0) throw new UserError(`Note ${note.noteId} cannot be moved through this server.`);
  throw new UserError(`Note ${note.noteId} is a clone under ${parentIds.join(", ")}. Say which with fromParentNoteId.`);
}

/** The parent's children as the assistant sees them, and the one in front of which the batch goes, unless it goes last. */
type Layout = { shown: string[]; followerId?: string };

async function layoutOf(call: TriliumCall, parent: Note, { position = Infinity, batch }: Move): Promise<Layout> {
  const shown = childIdsOf(await access.shownNote(call, parent));
  const moving = new Set(batch);
  return { shown, followerId: shown.filter((id) => !moving.has(id))[Math.max(position, 1) - 1] };
}

/** Whether nothing lies between a child and its follower but notes that are still to be moved. */
async function isInPlace(call: TriliumCall, parent: Note, noteId: string, move: Move): Promise<boolean> {
  const { shown, followerId } = await layoutOf(call, parent, move);
  const [from, to] = [shown.indexOf(noteId), followerId === undefined ? shown.length : shown.indexOf(followerId)];
  const later = new Set(move.batch.slice(move.batch.indexOf(noteId) + 1));
  return from < to && shown.slice(from + 1, to).every((id) => later.has(id));
}

/** The `notePosition` in front of the follower. Trilium puts a note that has none last. */
async function slotFor(call: TriliumCall, parent: Note, noteId: string, move: Move): Promise<number | undefined> {
  if (move.position === undefined) return undefined;
  const sorting = sortingOf(parent);
  if (sorting) return void call.notices.add(sorting);
  const siblings = childIdsOf(parent).filter((id) => id !== noteId);
  const { followerId } = await layoutOf(call, parent, move);
  const index = followerId === undefined ? siblings.length : siblings.indexOf(followerId);
  const count = move.batch.length - move.batch.indexOf(noteId);
  return await positionIn(call, { parentNoteId: parent.noteId, siblings, index, count }, noteId);
}

async function reorder(call: TriliumCall, parent: Note, noteId: string, move: Move): Promise<boolean> {
  if (move.position === undefined) return false;
  const sorting = sortingOf(parent);
  if (sorting) throw new UserError(sorting);
  if (await isInPlace(call, parent, noteId, move)) return false;
  const branch = await call.etapi.branch(branchIdOf(parent.noteId, noteId));
  await patchBranch(call, branch, { notePosition: await slotFor(call, parent, noteId, move) });
  return true;
}

/** Moves a note with its prefix, or clones it. Returns false where it already was as asked. */
export function moveNote(call: TriliumCall, noteId: string, move: Move): Promise<boolean> {
  return withLock(call, TREE, async () => {
    const note = await access.writableNote(call, noteId);
    let parent = await access.parentFor(call, move.parentNoteId);
    if (move.position !== undefined && !sortingOf(parent)) parent = await withChildrenInOrder(call, parent);
    const isThere = note.parentNoteIds.includes(parent.noteId);
    const slot = (): Promise<number | undefined> => slotFor(call, parent, note.noteId, move);
    if (move.keepOriginal) {
      if (isThere) return await reorder(call, parent, note.noteId, move);
      await access.assertMayClone(call, note, parent);
      const notePosition = await slot();
      await addBranch(call, { noteId: note.noteId, parentNoteId: parent.noteId, notePosition });
      if (notePosition !== undefined) await sendUnrecorded(call, (writer) => writer.refreshOrder(parent.noteId));
      return true;
    }
    const source = await access.writableNote(call, await sourceOf(call, note, parent, move.fromParentNoteId));
    if (source.noteId === parent.noteId) return await reorder(call, parent, note.noteId, move);
    const from = await call.etapi.branch(branchIdOf(source.noteId, note.noteId));
    await access.assertMayMove(call, note, parent);
    if (!isThere) await relocate(call, from, parent, await slot());
    else {
      await removeBranch(call, from);
      if (!sortingOf(parent)) await reorder(call, parent, note.noteId, move);
    }
    return true;
  });
}

type Sorting = { parentNoteId: string; noteIds?: string[]; sortBy: string };

/** The notes, or else all the parent's children, in the order asked for. An id that cannot be read comes last. */
export async function sortedIds(call: TriliumCall, { parentNoteId, noteIds, sortBy }: Sorting): Promise<string[]> {
  const [, key, direction] = /^(?:note\.)?(title|dateCreated|dateModified|#[\p{L}\p{N}_:]+)(?:\s+(asc|desc)\w*)?$/iu
    .exec(sortBy.trim()) ?? [];
  if (!key) {
    throw new UserError(
      `Cannot sort by ${quote(sortBy)}. Use title, dateCreated, dateModified or #label, and maybe desc.`,
    );
  }
  const parent = await access.parentFor(call, parentNoteId);
  const sorting = sortingOf(parent);
  if (sorting && !noteIds) throw new UserError(sorting);
  const notes: Note[] = [];
  for (const note of await access.notesById(call, noteIds ?? childIdsOf(parent))) {
    if (await access.isVisible(call, note)) notes.push(note);
  }
  // Local dates do not sort across time zones.
  const order = [{
    key: key.toLowerCase().replace(/^date/, "utcdate"),
    descending: direction?.toLowerCase() === "desc",
  }];
  access.assertNoPasswordTest({ order });
  const sorted = (await sortNotes(call, notes, order)).map(({ noteId }) => noteId);
  return [...new Set([...sorted, ...noteIds ?? []])];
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
      throw new UnconfirmedError(error, { lookedAbsent: false });
    });
  });
  if (notePosition !== undefined) await sendUnrecorded(call, (writer) => writer.refreshOrder(parent.noteId));
}
