import type { Footprint } from "../../journal/change.ts";
import { ConflictError, ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { branchIdOf, strongParentIds } from "../api/ids.ts";
import type { Branch, Placement } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { addBranch, patchBranch, removeBranch } from "../operations/branches.ts";
import { relocate } from "../operations/move.ts";
import { partOf } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { Place, TriliumChange } from "./types.ts";

// An undo puts a note back under the same rules as any other call: its subtree may have changed in the meantime.

function branchAt(call: TriliumCall, { parentNoteId, noteId }: Place): Promise<Branch | undefined> {
  return ifFound(call.etapi.branch(branchIdOf(parentNoteId, noteId)));
}

/** Positions are left out: Trilium renumbers them whenever siblings are sorted or inserted. */
async function isAsLeft(call: TriliumCall, place: Place): Promise<boolean> {
  const branch = await branchAt(call, place);
  return branch !== undefined && (branch.prefix ?? "") === (place.prefix ?? "");
}

async function hasPlacement(call: TriliumCall, place: Place, fields: Placement): Promise<boolean> {
  const branch = await branchAt(call, place);
  const names = Object.keys(fields) as (keyof Placement)[];
  return branch !== undefined && names.every((name) => (branch[name] ?? "") === (fields[name] ?? ""));
}

function footprintOf(...places: Place[]): Footprint {
  return partOf(places[0]!.noteId, "place", places.map(({ parentNoteId }) => parentNoteId));
}

async function cloneConflict(call: TriliumCall, { place }: TriliumChange<"clone">): Promise<string | undefined> {
  const parentIds = strongParentIds(await access.writableNote(call, place.noteId));
  const liesElsewhere = parentIds.some((id) => id !== place.parentNoteId);
  return liesElsewhere && await isAsLeft(call, place) ? undefined : `Note ${place.noteId} has been moved since.`;
}

async function moveConflict(call: TriliumCall, change: TriliumChange<"move">): Promise<string | undefined> {
  const { noteId, before, after } = change;
  const isBack = (await access.writableNote(call, noteId)).parentNoteIds.includes(before.parentNoteId);
  if (isBack !== (change.isHalfDone ?? false) || !await isAsLeft(call, after)) {
    return `Note ${noteId} has been moved or given another prefix since.`;
  }
}

type Handler<C, Result> = (call: TriliumCall, change: C) => Promise<Result>;

/** Checks again once the tree is locked, since removing a note's last branch would delete the note. */
function withTreeAsLeft<C>(conflictOf: Handler<C, string | undefined>, revert: Handler<C, void>): Handler<C, void> {
  return (call, change) =>
    withLock(call, TREE, async () => {
      const conflict = await conflictOf(call, change);
      if (conflict) throw new ConflictError(conflict);
      await revert(call, change);
    });
}

export const BRANCH_KINDS: Kinds<"clone" | "branchRemoval" | "move" | "placement"> = {
  clone: {
    describe: async (call, { place }) => `cloned under ${await access.nameOf(call, place.parentNoteId)}`,
    footprint: ({ place }) => footprintOf(place),
    findApplied: async (call, change) => await branchAt(call, change.place) && change,
    conflict: cloneConflict,
    revert: withTreeAsLeft(cloneConflict, async (call, { place }) => {
      await access.assertMayLeave(call, await access.writableNote(call, place.noteId));
      await removeBranch(call, (await branchAt(call, place))!);
    }),
    invalidate({ backend: { caches } }) {
      caches.inRoot.clear();
      caches.hidden = undefined;
    },
  },

  branchRemoval: {
    describe: async (call, { place }) => `removed from ${await access.nameOf(call, place.parentNoteId)}`,
    footprint: ({ place }) => footprintOf(place),
    findApplied: async (call, change) => await branchAt(call, change.place) ? undefined : change,
    async conflict(call, { noteId, place }) {
      const isAsLeft = await call.notes.get(noteId) && !await branchAt(call, place);
      return isAsLeft ? undefined : `Note ${noteId} has been deleted or put back since.`;
    },
    revert: (call, { noteId, place }) =>
      withLock(call, TREE, async () => {
        // The note may have left the caller's reach with this very branch, so only its new place is checked.
        const note = await call.etapi.note(noteId);
        await access.assertMayClone(call, note, await access.cloneTarget(call, place.parentNoteId));
        await addBranch(call, place);
      }),
    invalidate: ({ backend }) => backend.caches.inRoot.clear(),
  },

  move: {
    describe: async (call, { before, after }) =>
      `moved from ${await access.nameOf(call, before.parentNoteId)} to ${await access.nameOf(
        call,
        after.parentNoteId,
      )}`,
    // It can be judged while its earlier parent is deleted, as after a merge.
    footprint: ({ before, after }) => ({ ...footprintOf(after, before), needs: footprintOf(after).needs }),
    async findApplied(call, change) {
      const [old, added] = [await branchAt(call, change.before), await branchAt(call, change.after)];
      return old && !added ? undefined : { ...change, isHalfDone: old !== undefined };
    },
    conflict: moveConflict,
    revert: withTreeAsLeft(moveConflict, async (call, { noteId, before, after, isHalfDone }) => {
      if (isHalfDone) {
        await access.assertMayLeave(call, await access.writableNote(call, noteId));
        return await removeBranch(call, (await branchAt(call, after))!);
      }
      const parent = await access.parentFor(call, before.parentNoteId);
      await access.assertMayMove(call, await access.writableNote(call, noteId), parent);
      await relocate(call, (await branchAt(call, after))!, parent, before.notePosition);
    }),
    invalidate({ backend: { caches } }, { inherits }) {
      caches.inRoot.clear();
      if (inherits) caches.hidden = undefined;
    },
  },

  placement: {
    describe: (_call, { noteId, place, after }) =>
      place.noteId === noteId ? `changed its ${Object.keys(after).join(", ")}` : "moved a sibling to make room",
    footprint: ({ place }) => footprintOf(place),
    findApplied: async (call, change) => await hasPlacement(call, change.place, change.before) ? undefined : change,
    async conflict(call, { noteId, place, after }) {
      await access.writableNote(call, noteId);
      return await hasPlacement(call, place, after) ? undefined : `The place of note ${noteId} has changed since.`;
    },
    revert: (call, { noteId, place, before }) =>
      withLock(call, TREE, async () => {
        await patchBranch(call, await call.etapi.branch(branchIdOf(place.parentNoteId, place.noteId)), before, noteId);
      }),
  },
};
