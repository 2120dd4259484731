import { NotFoundError, UserError } from "../../lib/errors.ts";
import { ownedAttributes } from "../api/attributes.ts";
import { strongParentIds } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { notesById, subtreeOf } from "./lookup.ts";
import { cannotTouch, movableSubtree } from "./placement.ts";
import { isAlwaysLive, isLive, isScriptAttribute, needsScripts } from "./scripts.ts";
import { assertNotPublishing, assertPasswordsStay, needsSharing, wouldPublish } from "./sharing.ts";
import { lendsAttribute } from "./templates.ts";
import { isWritable, resolveId, writableNote } from "./visibility.ts";

// Who may delete a note, and who may bring one back.

/** The subtree of a note that may be deleted as a whole. */
export async function deletableSubtree(call: TriliumCall, note: Note): Promise<Note[]> {
  const subtree = await movableSubtree(call, note);
  if (subtree.some((each) => each.isProtected)) throw cannotTouch(note);
  assertPasswordsStay(call, subtree.slice(1));
  return subtree;
}

export async function writableParentIds(call: TriliumCall, note: Note): Promise<string[]> {
  const ids: string[] = [];
  for (const parent of await notesById(call, strongParentIds(note))) {
    if (await isWritable(call, parent)) ids.push(parent.noteId);
  }
  return ids;
}

/**
 * The setting that undoing this deletion would need, if any. A note that outlives the deletion can stop being shared or a
 * script, and so become open to changes that the undo would then publish or run.
 */
export async function settingNeededToRestore(call: TriliumCall, subtree: Note[]): Promise<string | undefined> {
  const ids = new Set(subtree.map(({ noteId }) => noteId));
  const staying = subtree.slice(1).filter((note) => strongParentIds(note).some((id) => !ids.has(id)));
  for (const note of staying) if (await wouldPublish(call, note)) return "ALLOW_SHARING";
  if (call.grant.allowScripts) return undefined;
  const targetIds = subtree.flatMap(ownedAttributes)
    .filter((each) => each.type === "relation" && isScriptAttribute(each) && !ids.has(each.value))
    .map(({ value }) => value);
  for (const note of [...staying, ...await notesById(call, [...new Set(targetIds)])]) {
    if (!isAlwaysLive(note) && (targetIds.includes(note.noteId) || await isLive(call, note))) return "ALLOW_SCRIPTS";
  }
  return await lendsAttribute(call, subtree, isScriptAttribute) ? "ALLOW_SCRIPTS" : undefined;
}

type Deletion = { parentNoteIds: string[]; wasShared: boolean };

/** For undoing a deletion of ours: the places that the note returns to must still allow it. */
export async function assertMayRestore(call: TriliumCall, { parentNoteIds, wasShared }: Deletion): Promise<void> {
  for (const id of parentNoteIds) {
    const parent = await call.notes.get(id) && await writableNote(call, id);
    if (parent && !wasShared) await assertNotPublishing(call, parent);
  }
}

export function noSuchDeletedNote(noteId: string): NotFoundError {
  return new NotFoundError(`There is no deleted note ${noteId}. get_note_history lists deletions.`);
}

/** ETAPI shows nothing of a deleted note but a row in the history, so the other rules wait until it is back. */
export async function assertMayUndelete(call: TriliumCall, noteId: string): Promise<void> {
  const top = resolveId(call, call.grant.trilium.writeRoot);
  const row = (await call.etapi.history(top)).find((each) => each.noteId === noteId);
  const isInReach = row || top === "root" || call.backend.caches.deletedTitles.has(rootKey(call.grant, noteId));
  if (await call.notes.get(noteId) || row?.current_isProtected || !isInReach) throw noSuchDeletedNote(noteId);
}

/** Why a note that has just been undeleted may not stay. */
export async function objectionToUndeleted(call: TriliumCall, note: Note): Promise<UserError | undefined> {
  if (!await isWritable(call, note)) return noSuchDeletedNote(note.noteId);
  const places = strongParentIds(note).length;
  if (places > 1 && (await writableParentIds(call, note)).length < places) {
    return new UserError(`Note ${note.noteId} cannot be undeleted through this server; its owner can, in Trilium.`);
  }
  for (const each of await subtreeOf(call, note)) {
    // These have a parent that was not deleted, so they may have been changed in the meantime.
    const joins = each === note || each.parentNoteIds.length > 1;
    const runs = !call.grant.allowScripts &&
      (ownedAttributes(each).some(isScriptAttribute) || (joins && await isLive(call, each)));
    if (runs) return needsScripts(`Note ${note.noteId} brings back scripts`);
    if (joins && await wouldPublish(call, each)) {
      return needsSharing(`Undeleting note ${note.noteId} would publish it again`);
    }
  }
  return undefined;
}
