import { UserError } from "../../lib/errors.ts";
import { mapPooled } from "../../lib/pool.ts";
import { branchIdOf, childIdsOf } from "../api/ids.ts";
import type { Branch, Note, Placement } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { REQUESTS_AT_ONCE } from "../access/lookup.ts";
import { assertFitsUnder, movableSubtree, parentFor, strongParentIds, TREE } from "../access/placement.ts";
import { assertPasswordsStay } from "../access/sharing.ts";
import { resolveId, writableNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { isAsLeft, isWayBackOpen, patchBranch, placementOf, removeBranch } from "./branches.ts";

export interface Move {
  parentNoteId: string;
  /** Which place of a clone is meant. */
  fromParentNoteId?: string;
  /** From 1, among the new parent's children that are not in `batch`. */
  position?: number;
  /** All the notes that go to this position, in the order in which they are moved and should lie. */
  batch: string[];
}

async function sourceOf(session: Session, note: Note, parent: Note, from: string | undefined): Promise<string> {
  const parentIds = strongParentIds(await present(session, note));
  if (from !== undefined) {
    if (parentIds.includes(resolveId(session, from))) return resolveId(session, from);
    throw new UserError(`Note ${note.noteId} does not lie under ${from}; its parents are ${parentIds.join(", ")}.`);
  }
  if (parentIds.includes(parent.noteId)) return parent.noteId;
  if (parentIds.length === 1) return parentIds[0]!;
  if (parentIds.length === 0) throw new UserError(`Note ${note.noteId} cannot be moved through this server.`);
  throw new UserError(`Note ${note.noteId} is a clone under ${parentIds.join(", ")}. Say which with fromParentNoteId.`);
}

/** The parent's children as the assistant sees them, and the one in front of which the batch goes, unless it goes last. */
async function layoutOf(
  session: Session,
  parent: Note,
  { position = Infinity, batch }: Move,
): Promise<{ shown: string[]; followerId?: string }> {
  const shown = childIdsOf(await present(session, parent));
  return { shown, followerId: shown.filter((id) => !batch.includes(id))[Math.max(position, 1) - 1] };
}

/** Whether nothing lies between a child and its follower but notes that are still to be moved. */
async function isInPlace(session: Session, parent: Note, noteId: string, move: Move): Promise<boolean> {
  const { shown, followerId } = await layoutOf(session, parent, move);
  const [from, to] = [shown.indexOf(noteId), followerId === undefined ? shown.length : shown.indexOf(followerId)];
  const later = new Set(move.batch.slice(move.batch.indexOf(noteId) + 1));
  return from < to && shown.slice(from + 1, to).every((id) => later.has(id));
}

/** The `notePosition` in front of the follower, after making room there if there is none. */
async function slotFor(session: Session, parent: Note, noteId: string, move: Move): Promise<number | undefined> {
  if (move.position === undefined) return undefined;
  const branchOf = (id: string): Promise<Branch> => session.etapi.branch(branchIdOf(parent.noteId, id));
  const siblings = childIdsOf(parent).filter((id) => id !== noteId);
  const { followerId } = await layoutOf(session, parent, move);
  const index = followerId === undefined ? siblings.length : siblings.indexOf(followerId);
  const low = index > 0 ? (await branchOf(siblings[index - 1]!)).notePosition : undefined;
  if (followerId === undefined) return (low ?? 0) + 10;
  const high = (await branchOf(followerId)).notePosition;
  if (low === undefined) return high - 10;
  if (high - low > 1) return low + 1;
  for (const branch of await mapPooled(siblings.slice(index), REQUESTS_AT_ONCE, branchOf)) {
    await patchBranch(session, branch, { notePosition: branch.notePosition + 100 }, noteId);
  }
  return low + 1;
}

/** Moves a note with its prefix. Gives false where it already was as asked. */
export function moveNote(
  session: Session,
  noteId: string,
  move: Move,
): Promise<boolean> {
  return session.exclusively(TREE, async () => {
    const note = await writableNote(session, noteId);
    const parent = await parentFor(session, move.parentNoteId);
    const source = await writableNote(session, await sourceOf(session, note, parent, move.fromParentNoteId));
    const from = await session.etapi.branch(branchIdOf(source.noteId, note.noteId));
    const slot = (): Promise<number | undefined> => slotFor(session, parent, note.noteId, move);
    if (source.noteId === parent.noteId) {
      if (move.position === undefined || await isInPlace(session, parent, note.noteId, move)) return false;
      await patchBranch(session, from, { notePosition: await slot() });
      return true;
    }
    await assertMovable(session, note, parent);
    if (note.parentNoteIds.includes(parent.noteId)) await removeBranch(session, from);
    else await relocate(session, from, parent, { ...placementOf(from), notePosition: await slot() });
    return true;
  });
}

async function assertMovable(session: Session, note: Note, parent: Note): Promise<void> {
  const subtree = await movableSubtree(session, note);
  await assertFitsUnder(session, subtree, parent);
  assertPasswordsStay(session, subtree);
}

/** The new branch comes first: without one, removing the old would delete the note. */
async function relocate(session: Session, from: Branch, parent: Note, placement: Placement): Promise<void> {
  const { noteId, parentNoteId: sourceId } = from;
  const to = await session.etapi.postBranch(noteId, parent.noteId, placement);
  await session.etapi.deleteBranch(from.branchId);
  session.connection.recent.inRoot.clear();
  if (placement.notePosition !== undefined) await session.etapi.refreshOrder(parent.noteId);
  if (parent.attributes.some(({ isInheritable }) => isInheritable)) session.connection.recent.hidden = undefined;
  if (!await isWayBackOpen(session, noteId, sourceId)) return;

  const conflict = async (undoing: Session): Promise<string | undefined> => {
    const note = await writableNote(undoing, noteId);
    const same = !note.parentNoteIds.includes(sourceId) && await isAsLeft(undoing, to);
    return same ? undefined : `Note ${noteId} has been moved or given another prefix since.`;
  };
  session.record({
    noteId,
    conflict,
    revert: (undoing) =>
      undoing.exclusively(TREE, async () => {
        const changed = await conflict(undoing);
        if (changed) throw new UserError(changed);
        const source = await parentFor(undoing, sourceId);
        await assertMovable(undoing, await writableNote(undoing, noteId), source);
        await relocate(undoing, to, source, placementOf(from));
      }),
  });
}
