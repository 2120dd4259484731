// What Trilium is asked, to keep the mirror's metadata current. docs/search.md says what this promises.
import { UserError } from "../../../lib/errors.ts";
import * as access from "../../access/mod.ts";
import { EVERY_NOTE, quoteValue } from "../../api/query/write.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import type { Place } from "./entry.ts";
import type { Mirror } from "./mirror.ts";
import { batchesOf, Update } from "./update.ts";

/** Listing a subtree of this size costs about as much as asking for the latest edits, and leaves nothing in it stale. */
const SMALL_SUBTREE = 1_000;
/** Listing this many notes adds about 0.1 s to a search. */
const STRUCTURE_NOTES = 2_000;
/** Asking again for the latest edits also catches those that a device with another clock syncs in between them. */
const OVERLAP = 30;
/** Trilium's history ends after this many rows. */
const HISTORY_ROWS = 500;

/** Where a search looks: `top` lies at or below `root`. */
export interface Scope {
  root: string;
  top: string;
}

/** What the hits so far say about how much must be listed. */
export interface Needs {
  /** No note has all the words. */
  isMiss?: boolean;
  /** The hits are too many to confirm each. */
  isLarge?: boolean;
  dependsOnDepth?: boolean;
}

/** Notes that show the changes which have no date, as Trilium selects them and as the mirror does. */
interface Part {
  condition: string;
  holds(place: Place): boolean;
}

const PARENTS: Part = { condition: "note.childrenCount > 0", holds: (place) => place.hasChildren };
const LABELLED: Part = { condition: "note.ownedLabelCount > 0", holds: (place) => place.hasLabels };
// Labels first: Trilium looks those up, but tests a property on every note that is left.
const HIDING_PARENTS: Part = {
  condition: `((#archived OR #${access.EXCLUDE_LABEL}) AND note.childrenCount > 0)`,
  holds: (place) => place.hasChildren && (place.isArchived ?? place.exclusion !== undefined),
};

/** The date from which the next look must list edits. */
function sinceAfter(call: TriliumCall, notes: Note[], since: string): string {
  // A date in the future, from a device whose clock is wrong, would hide every edit until then.
  const now = new Date(call.etapi.serverTime() + 1_000).toISOString().replace("T", " ");
  const dates = notes.map((note) => note.utcDateModified).filter((date) => date <= now && date >= since).sort();
  return dates.at(-OVERLAP) ?? since;
}

/** Lists every note below `root`, which also finds an old edit that was synced late. `pause` runs between requests. */
export async function sweep(
  call: TriliumCall,
  mirror: Mirror,
  root: string,
  pause: () => Promise<void>,
): Promise<void> {
  const sweptAt = Date.now();
  const update = new Update(call, mirror, { keepsNotes: false });
  const known = mirror.tree.depthsBelow(root);
  let since: string | undefined;
  for await (const notes of update.list(EVERY_NOTE, root, known.size)) {
    since ??= sinceAfter(call, notes, mirror.root(root)!.since);
    await pause();
  }
  update.want(known.keys());
  await update.commit();
  mirror.setRoot(root, { sweptAt, since });
}

/** The notes deleted since `time`, or undefined where Trilium's history cannot tell. */
async function deletedSince(call: TriliumCall, time: number): Promise<string[] | undefined> {
  try {
    const rows = await call.etapi.history("root");
    if (rows.length >= HISTORY_ROWS && Date.parse(rows.at(-1)!.utcDate) > time) return undefined;
    return rows.filter((row) => row.current_isDeleted).map((row) => row.noteId);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Adds to `update` what has changed below the scope's top, and the notes `toConfirm`. Mostly that is one request. */
export async function catchUp(
  call: TriliumCall,
  mirror: Mirror,
  update: Update,
  { root, top, ...needs }: Scope & Needs,
  toConfirm: string[] = [],
): Promise<boolean> {
  const below = mirror.tree.entriesBelow(top);
  update.want(toConfirm);
  if (top !== root && below.length <= SMALL_SUBTREE) {
    for await (const _ of update.list(EVERY_NOTE, top));
    update.want(below.map(({ noteId }) => noteId));
    return await update.commit();
  }

  const { since, sweptAt } = mirror.root(root)!;
  const idsIn = (parts: Part[]): string[] =>
    mirror.tree.derived(
      `${top} ${parts.map(({ condition }) => condition)}`,
      () => below.filter(({ place }) => parts.some(({ holds }) => holds(place))).map(({ noteId }) => noteId),
    );
  const fits = (...parts: Part[]): boolean => idsIn(parts).length <= STRUCTURE_NOTES;
  let parts = [PARENTS, LABELLED];
  if (!fits(...parts)) {
    // In a search of the whole notebook a move matters only out of a folder that hides, and the history names deletions.
    let needsParents = top !== "root" || needs.dependsOnDepth;
    if (!needsParents && needs.isLarge) {
      const deleted = await deletedSince(call, sweptAt);
      update.want(deleted?.filter((id) => mirror.tree.get(id)) ?? []);
      needsParents = !deleted;
    }
    // A large total must count no note that has left the configured root.
    const atAnyCost = needs.isMiss || (needs.isLarge && root !== "root");
    parts = [
      needsParents && (atAnyCost || fits(PARENTS)) ? PARENTS : HIDING_PARENTS,
      ...needs.isMiss ? [LABELLED] : [],
    ];
  }

  const expected = new Set(idsIn(parts));
  update.want(expected);
  const [ids] = batchesOf(toConfirm.filter((id) => !expected.has(id) && !update.seen.has(id)));
  const conditions = [`note.utcDateModified >= ${quoteValue(since || "0000-00-00")}`];
  conditions.push(...parts.map(({ condition }) => condition), ...ids ? [access.idCondition(ids).slice(2)] : []);
  let next: string | undefined;
  for await (const notes of update.list(`# ${conditions.join(" OR ")}`, top, expected.size)) {
    next ??= sinceAfter(call, notes, since);
  }
  const hasChanged = await update.commit();
  if (top === root && next !== since) mirror.setRoot(root, { since: next });
  return hasChanged;
}
