import { setTimeout as delay } from "node:timers/promises";
import { ifFound, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { hasHistory } from "../api/etapi.ts";
import { branchIdOf, SHARE_ROOT, strongParentIds } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import { notebookIdOf, TREE, type TriliumCall, withLock } from "../backend.ts";
import { amendChange, applyChange, sendUnrecorded, withRollback } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import { removeBranch } from "./branches.ts";
import {
  copyForUndo,
  hasDeletedReferrer,
  rebuild,
  restoreDerivedRelations,
  restoreOneSidedRelations,
  restorePlaces,
} from "./deletion_copy.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { incomingRelations } from "./incoming_relations.ts";
import { relationsAround, removeDoubledInverses } from "./inverses.ts";
import { sourceParentId } from "./move.ts";
import { markOwnSave } from "./quiet.ts";
import { type Backlink, backlinkOf, referrersOf } from "./referrers.ts";

/** Trilium looks at a note again 5 s after storing an image for it, and dies if the note is gone. */
const IMAGE_TIMER_MS = 5_500;

export interface Deleted {
  noteId: string;
  /** False where only branches went, because the note also lies elsewhere. */
  noteDeleted: boolean;
  descendantsDeleted?: number;
  /** The parents of a clone that it has left. */
  removedFrom?: Pick<Note, "noteId" | "title">[];
  /** The notes whose links are now dead, or whose relations went too. */
  referrers?: Backlink[];
}

async function waitForImageTimers(call: TriliumCall, notes: Note[]): Promise<void> {
  const { etapi, backend } = call;
  const ageOf = (utcDate: string): number => etapi.serverTime() - Date.parse(utcDate.replace(" ", "T"));
  // An image arrives some time after the save that asked for it.
  const recent = notes.filter((note) => formatOf(note).isHtml && ageOf(note.utcDateModified) < 120_000);
  const attachments = await access.inParallel(recent, (note) => etapi.attachments(note.noteId));
  const ages = attachments.flat()
    .filter(({ role, attachmentId }) => role === "image" && !backend.caches.uploaded.has(attachmentId))
    .map(({ utcDateModified }) => Math.max(0, ageOf(utcDateModified)));
  const wait = IMAGE_TIMER_MS - Math.min(IMAGE_TIMER_MS, ...ages);
  if (wait > 0) await delay(wait);
}

/** Deletes the note from every place, with the descendants that lie nowhere else. The caller holds the TREE lock. */
export async function destroy(call: TriliumCall, note: Note): Promise<Deleted> {
  const { noteId } = note;
  await waitForImageTimers(call, await access.subtreeOf(call, note));
  const subtree = await access.deletableSubtree(call, note);
  const gone = deletedWith(subtree);
  const incoming = await incomingRelations(call, gone);
  const copy = await copyForUndo(call, gone, incoming.relations);
  if (!copy) {
    call.notices.add("It is too large for a copy in the journal, so undo works only until Trilium empties its trash.");
  }
  await applyChange(call, {
    kind: "deletion",
    copy,
    noteId,
    parentNoteIds: await access.writableParentIds(call, note),
    root: call.grant.trilium.root,
    relationIds: (await relationsAround(call, gone)).map(({ attributeId }) => attributeId),
    wasShared: await access.wouldPublish(call, note),
    titles: Object.fromEntries(gone.map((each) => [each.noteId, each.title])),
    irreversible: await whyIrreversible(call, subtree, copy !== undefined),
  }, (writer) => writer.deleteNote(noteId));
  await incoming.mendOthers();
  return { noteId, noteDeleted: true, descendantsDeleted: gone.length - 1 };
}

async function whyIrreversible(call: TriliumCall, subtree: Note[], hasCopy: boolean): Promise<string | undefined> {
  if (!hasCopy && !hasHistory(await call.etapi.appInfo())) {
    return "Undeleting needs Trilium 0.102. For 7 days its UI can, under Recent Changes.";
  }
  const setting = await access.settingNeededToRestore(call, subtree);
  return setting && `Undeleting it needs ${setting}=true. Trilium's UI can, under Recent Changes.`;
}

/** The top of `subtree`, and the descendants that have no parent left without it. */
function deletedWith(subtree: Note[]): Note[] {
  const byId = new Map(subtree.map((note) => [note.noteId, note]));
  const gone = new Map([[subtree[0]!.noteId, subtree[0]!]]);
  for (const { childNoteIds } of gone.values()) {
    for (const child of childNoteIds.flatMap((id) => byId.get(id) ?? [])) {
      if (strongParentIds(child).every((id) => gone.has(id))) gone.set(child.noteId, child);
    }
  }
  return [...gone.values()];
}

type Removal = { places: Note[]; isWhole: boolean; dryRun?: boolean };

/** Deletes the note as a whole, or else takes it from `places`. The caller holds the TREE lock. */
async function remove(call: TriliumCall, note: Note, { places, isWhole, dryRun }: Removal): Promise<Deleted> {
  const { noteId } = note;
  const removedFrom = places.map(({ noteId, title }) => ({ noteId, title }));
  if (!isWhole) {
    await access.assertMayLeave(call, note);
    for (const parent of dryRun ? [] : places) {
      await removeBranch(call, await call.etapi.branch(branchIdOf(parent.noteId, noteId)));
    }
    return { noteId, noteDeleted: false, removedFrom };
  }
  const gone = deletedWith(await access.deletableSubtree(call, note));
  const referrers = (await referrersOf(call, new Set(gone.map((each) => each.noteId)))).map(backlinkOf);
  const deleted = dryRun
    ? { noteId, noteDeleted: true, descendantsDeleted: gone.length - 1 }
    : await destroy(call, note);
  return { ...deleted, removedFrom: places.length > 1 ? removedFrom : undefined, referrers };
}

type DeleteOptions = { fromParentNoteId?: string; dryRun?: boolean };

/** Deletes a note, but takes it only from the places that the assistant may change, or from the one that is named. */
export function deleteNote(call: TriliumCall, noteId: string, options: DeleteOptions = {}): Promise<Deleted> {
  const { fromParentNoteId, dryRun } = options;
  access.assertMayDelete(call);
  return withLock(call, TREE, async () => {
    const note = await access.writableNote(call, noteId);
    const parentIds = strongParentIds(note);
    if (fromParentNoteId !== undefined) {
      const parent = await access.writableNote(call, await sourceParentId(call, note, fromParentNoteId));
      if (parentIds.length > 1) return await remove(call, note, { places: [parent], isWhole: false, dryRun });
      throw new UserError(
        `Note ${note.noteId} lies only there. To delete the note itself, leave fromParentNoteId out.`,
      );
    }
    const places = await access.notesById(call, await access.writableParentIds(call, note));
    const isWhole = places.length === parentIds.length || parentIds.length <= 1;
    if (!isWhole && places.length === 0) throw access.cannotTouch(note);
    return await remove(call, note, { places, isWhole, dryRun });
  });
}

export function deleteBranch(call: TriliumCall, branchId: string): Promise<Deleted> {
  access.assertMayDelete(call);
  return withLock(call, TREE, async () => {
    const { note, parent } = await access.visibleBranch(call, branchId);
    await access.assertWritable(call, note);
    if (parent.noteId !== SHARE_ROOT) await access.assertWritable(call, parent);
    const isWhole = strongParentIds(note).every((id) => id === parent.noteId);
    return await remove(call, note, { places: [parent], isWhole });
  });
}

/**
 * Undeleting also brings back relations from notes that have been deleted since, and Trilium makes an empty ghost of each
 * such note. It looks at a text note again 5 s after every save, and dies if it finds a ghost. Without a copy that names
 * the referrers, any other note that we have just deleted may be one.
 */
export async function waitForGhostTimers(call: TriliumCall, noteId: string): Promise<void> {
  if (!hasHistory(await call.etapi.appInfo())) return;
  const hasJustDeletedAnother = async (): Promise<boolean> => {
    const [journal, notebook] = await Promise.all([call.backend.journal(), notebookIdOf(call.backend)]);
    return journal.list({ notebooks: [notebook], offset: 0, limit: 100 })
      .filter(({ time, lastWriteTime }) => Math.max(time, lastWriteTime) > Date.now() - IMAGE_TIMER_MS)
      .flatMap(({ seq }) => journal.recordsOf(seq))
      .some(({ change, state, subject }) => change.kind === "deletion" && state !== "undone" && subject !== noteId);
  };
  // The trash holds the latest deletion, which need not be the one that is being undone.
  const copy = (await lastDeletion(call, noteId))?.copy;
  if (await (copy ? hasDeletedReferrer(call, copy) : hasJustDeletedAnother())) await delay(IMAGE_TIMER_MS);
}

/**
 * Trilium keeps a second reference to the last note that it chose an id for. Once that note has been deleted, the stale
 * reference hides it from searches, also when it is back. An empty note then takes over the reference. It is made and
 * deleted in the hidden tree, where no template or script of the user's applies.
 */
async function makeSearchable(call: TriliumCall, top: Note): Promise<void> {
  const hits = await access.findAll(call, `# note.ancestors.noteId = ${top.noteId}`);
  const found = new Set(hits.map(({ noteId }) => noteId));
  if ((await access.subtreeOf(call, top)).every(({ noteId }) => found.has(noteId))) return;
  await sendUnrecorded(call, async (writer) => {
    const title = "trilium-mcp: refreshing the search";
    const { note } = await writer.createNoteWithoutId({
      parentNoteId: "_userHidden",
      title,
      type: "book",
      content: "",
    });
    await writer.deleteNote(note.noteId);
  });
}

/** Brings a note back, checking no rule. With `onlyFromTrash`, `copy` may be outdated. The caller holds the TREE lock. */
export async function revive(
  call: TriliumCall,
  noteId: string,
  { relationIds, copy, hasLeftTrash }: Partial<TriliumChange<"deletion">> = {},
  { onlyFromTrash = false } = {},
): Promise<Note> {
  let change: TriliumChange<"undeletion"> = { kind: "undeletion", noteId };
  // The trash comes first, since it also holds the revisions.
  const undelete = (): Promise<object> => applyChange(call, change, (writer) => writer.undelete(noteId));
  if (!copy || onlyFromTrash) await undelete();
  else if (hasLeftTrash || !hasHistory(await call.etapi.appInfo()) || !await ifFound(undelete())) {
    change = { ...change, isRebuilt: true };
    await withRollback(call, () => rebuild(call, copy, (send) => applyChange(call, change, send)));
  } else await restorePlaces(call, copy);
  if (copy) await restoreDerivedRelations(call, copy);
  if (copy && !onlyFromTrash) await restoreOneSidedRelations(call, copy, relationIds);
  await removeDoubledInverses(call, await call.etapi.note(noteId), relationIds);
  const note = await call.etapi.note(noteId);
  await makeSearchable(call, note);
  markOwnSave(call, note);
  amendChange(call, change, { fingerprint: await fingerprintOf(call, note), parentNoteIds: note.parentNoteIds });
  return note;
}

/** Our latest deletion of the note, if any. */
async function lastDeletion(call: TriliumCall, noteId: string): Promise<TriliumChange<"deletion"> | undefined> {
  const journal = await call.backend.journal();
  const record = journal.recordsAbout(await notebookIdOf(call.backend), noteId)
    .find(({ change }) => change.kind === "deletion");
  return record && journal.load(record) as TriliumChange<"deletion">;
}

export function undeleteNote(call: TriliumCall, noteId: string): Promise<Note> {
  return withLock(call, TREE, async () => {
    await access.assertMayUndelete(call, noteId);
    const start = call.operation.records.length;
    // Earlier operations name the relations by id, so of two twins the one that we deleted is to be kept.
    const { relationIds, copy } = await lastDeletion(call, noteId) ?? {};
    await waitForGhostTimers(call, noteId);
    const note = await ifFound(revive(call, noteId, { relationIds, copy }, { onlyFromTrash: true }));
    if (!note) throw access.noSuchDeletedNote(noteId);
    const objection = await access.objectionToUndeleted(call, note);
    if (!objection) return await access.shownNote(call, note);
    // Not an ordinary rollback, which the caller would have no right to: the note has turned out to be out of its reach.
    await sendUnrecorded(call, (writer) => writer.deleteNote(noteId));
    call.operation.discardFrom(start);
    throw objection;
  });
}
