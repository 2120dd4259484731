import * as access from "../access/mod.ts";
import { branchIdOf } from "../api/ids.ts";
import type { Branch } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { patchBranch } from "./branches.ts";

// Finding a `notePosition` between two siblings. The caller holds the TREE lock.

/** The distance at which Trilium numbers siblings. */
const STEP = 10;

/** A place among `siblings`, in front of the one at `index`, where `count` notes are to go. */
type Gap = { parentNoteId: string; siblings: string[]; index: number; count: number };
type Shift = { branch: Branch; notePosition: number };

/**
 * The fewest shifts on one side that widen the gap, outermost first. Made in this order, no shift passes a neighbour, so
 * the siblings keep their order wherever the work stops.
 */
async function shiftsFor(call: TriliumCall, gap: Gap, [low, high]: [number, number]): Promise<Shift[]> {
  const { parentNoteId, siblings, index, count } = gap;
  const sides = [
    { sign: -1, first: index - 1, bound: high - count - 1, shifts: [] as Shift[] },
    { sign: 1, first: index, bound: low + count + 1, shifts: [] as Shift[] },
  ];
  for (let distance = 0;; distance++) {
    for (const { sign, first, bound, shifts } of sides) {
      const id = siblings[first + sign * distance];
      // Beyond the last sibling there is room to spread out, which saves later moves their shifts.
      if (id === undefined) {
        return shifts.map(({ branch }, at) => ({ branch, notePosition: bound + sign * STEP * (count + at) })).reverse();
      }
      const branch = await call.etapi.branch(branchIdOf(parentNoteId, id));
      const notePosition = bound + sign * distance;
      if (sign * (branch.notePosition - notePosition) >= 0) return shifts.reverse();
      shifts.push({ branch, notePosition });
    }
  }
}

/** The position for `noteId`, the first of the notes that go into the gap, after making room for them all. */
export async function positionIn(call: TriliumCall, gap: Gap, noteId: string): Promise<number> {
  const { parentNoteId, siblings, index, count } = gap;
  const ends = (): Promise<(number | undefined)[]> =>
    access.inParallel(
      [siblings[index - 1], siblings[index]],
      async (id) => id === undefined ? undefined : (await call.etapi.branch(branchIdOf(parentNoteId, id))).notePosition,
    );
  let [low, high] = await ends();
  if (high === undefined) return (low ?? 0) + STEP;
  if (low === undefined) return high - STEP * count;
  if (high - low <= count) {
    for (const { branch, notePosition } of await shiftsFor(call, gap, [low, high])) {
      await patchBranch(call, branch, { notePosition }, noteId);
    }
    [low, high] = await ends();
  }
  return low! + Math.min(STEP, Math.floor((high! - low!) / (count + 1)));
}
