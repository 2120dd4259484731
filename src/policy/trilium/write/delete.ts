import { NotFoundError, UserError } from "../../../core/errors.ts";
import { mapPooled } from "../../../core/pool.ts";
import { toBytes } from "../../../core/text.ts";
import { isLink, ownedAttributes } from "../../../trilium/attributes.ts";
import { hashOf } from "../../../trilium/blob.ts";
import { hasHistory } from "../../../trilium/etapi.ts";
import { branchIdOf } from "../../../trilium/ids.ts";
import type { Note } from "../../../trilium/types.ts";
import { present } from "../access/hidden.ts";
import { notesById, REQUESTS_AT_ONCE, subtreeOf } from "../access/lookup.ts";
import { cannotTouch, movableSubtree, strongParentIds, TREE } from "../access/placement.ts";
import { isAlwaysLive, isLive, isScriptAttribute, needsScripts } from "../access/scripts.ts";
import { assertNotPublishing, assertPasswordsStay, needsSharing, SHARE_ROOT, wouldPublish } from "../access/sharing.ts";
import { lendsAttribute } from "../access/templates.ts";
import { assertMayDelete, assertWritable, isWritable, writableNote } from "../access/visibility.ts";
import { visibleBranch } from "../read/notes.ts";
import type { Session } from "../session.ts";
import { removeBranch } from "./branches.ts";

/** Trilium looks at a note again 5 s after storing an image for it, and dies if the note is gone. */
const IMAGE_TIMER_MS = 5_500;

export interface Deleted {
  noteId: string;
  /** False where only branches went, because the note also lies elsewhere. */
  noteDeleted: boolean;
}

async function outwaitImageTimers(session: Session, notes: Note[]): Promise<void> {
  const { etapi, connection } = session;
  const ageOf = (utcDate: string): number => etapi.serverTime - Date.parse(utcDate.replace(" ", "T"));
  // An image arrives some time after the save that asked for it.
  const lately = notes.filter((note) => note.type === "text" && ageOf(note.utcDateModified) < 120_000);
  const attachments = await mapPooled(lately, REQUESTS_AT_ONCE, (note) => etapi.attachments(note.noteId));
  const ages = attachments.flat()
    .filter(({ role, attachmentId }) => role === "image" && !connection.recent.uploaded.has(attachmentId))
    .map(({ utcDateModified }) => Math.max(0, ageOf(utcDateModified)));
  const wait = IMAGE_TIMER_MS - Math.min(IMAGE_TIMER_MS, ...ages);
  if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
}

/** Deletes the note from every place, with the descendants that lie nowhere else. Call it inside the TREE queue. */
async function destroy(session: Session, note: Note): Promise<void> {
  await outwaitImageTimers(session, await subtreeOf(session, note));
  const restorable = hasHistory(await session.etapi.appInfo());
  const subtree = await movableSubtree(session, note);
  if (subtree.some((each) => each.isProtected)) throw cannotTouch(note);
  assertPasswordsStay(session, subtree.slice(1));
  const { noteId } = note;
  const needed = restorable && await settingToReturn(session, subtree);
  const before = { parentIds: await writableParentIds(session, note), shared: await wouldPublish(session, note) };
  await session.etapi.deleteNote(noteId);
  session.connection.recent.inRoot.clear();
  for (const each of subtree.toReversed()) session.connection.recent.deleted.set(each.noteId, each.title);
  if (!restorable) {
    return session.cannotUndo(noteId, "Undeleting needs Trilium 0.102. For 7 days its UI can, under Recent Changes.");
  }
  if (needed) {
    return session.cannotUndo(noteId, `Undeleting it needs ${needed}=true. Trilium's UI can, under Recent Changes.`);
  }
  session.record({
    noteId,
    conflict: async (undoing) => await undoing.lookup(noteId) && `Note ${noteId} exists again.`,
    revert: (undoing) =>
      undoing.exclusively(TREE, async () => {
        for (const id of before.parentIds) {
          const parent = await undoing.lookup(id) && await writableNote(undoing, id);
          if (parent && !before.shared) await assertNotPublishing(undoing, parent);
        }
        await recordArrival(undoing, await revive(undoing, noteId));
      }),
  });
}

/**
 * Deleting can make a note that stays private or no script, and so open to changes that an undo would then publish or run.
 * Gives the setting that the way back would need.
 */
async function settingToReturn(session: Session, subtree: Note[]): Promise<string | undefined> {
  const ids = new Set(subtree.map(({ noteId }) => noteId));
  const staying = subtree.slice(1).filter((note) => strongParentIds(note).some((id) => !ids.has(id)));
  for (const note of staying) if (await wouldPublish(session, note)) return "ALLOW_SHARING";
  if (session.connection.settings.allowScripts) return undefined;
  const targetIds = subtree.flatMap(ownedAttributes)
    .filter((each) => each.type === "relation" && isScriptAttribute(each) && !ids.has(each.value))
    .map(({ value }) => value);
  for (const note of [...staying, ...await notesById(session, [...new Set(targetIds)])]) {
    if (!isAlwaysLive(note) && (targetIds.includes(note.noteId) || await isLive(session, note))) return "ALLOW_SCRIPTS";
  }
  return await lendsAttribute(session, subtree, isScriptAttribute) ? "ALLOW_SCRIPTS" : undefined;
}

async function writableParentIds(session: Session, note: Note): Promise<string[]> {
  const ids: string[] = [];
  for (const parent of await notesById(session, strongParentIds(note))) {
    if (await isWritable(session, parent)) ids.push(parent.noteId);
  }
  return ids;
}

async function revive(session: Session, noteId: string): Promise<Note> {
  await session.etapi.undelete(noteId);
  session.connection.recent.inRoot.clear();
  session.connection.recent.hidden = undefined;
  return await session.etapi.note(noteId);
}

/** Deletes a note, but takes it only from the places that the assistant may change. */
export function deleteNote(session: Session, noteId: string): Promise<Deleted> {
  assertMayDelete(session);
  return session.exclusively(TREE, async () => {
    const note = await writableNote(session, noteId);
    const parentIds = strongParentIds(note);
    const ours = await writableParentIds(session, note);
    if (ours.length === parentIds.length || parentIds.length === 1) {
      await destroy(session, note);
      return { noteId: note.noteId, noteDeleted: true };
    }
    if (ours.length === 0) throw cannotTouch(note);
    const subtree = await movableSubtree(session, note);
    assertPasswordsStay(session, subtree);
    for (const id of ours) await removeBranch(session, await session.etapi.branch(branchIdOf(id, note.noteId)));
    return { noteId: note.noteId, noteDeleted: false };
  });
}

export function deleteBranch(session: Session, branchId: string): Promise<Deleted> {
  assertMayDelete(session);
  return session.exclusively(TREE, async () => {
    const { branch, note, parent } = await visibleBranch(session, branchId);
    await assertWritable(session, note);
    if (parent.noteId !== SHARE_ROOT) await assertWritable(session, parent);
    const noteDeleted = strongParentIds(note).every((id) => id === parent.noteId);
    if (noteDeleted) await destroy(session, note);
    else {
      assertPasswordsStay(session, await movableSubtree(session, note));
      await removeBranch(session, branch);
    }
    return { noteId: note.noteId, noteDeleted };
  });
}

/** Why a note that has just come back may not stay. */
async function objectionTo(session: Session, note: Note, missing: UserError): Promise<UserError | undefined> {
  if (!await isWritable(session, note)) return missing;
  const places = strongParentIds(note).length;
  if (places > 1 && (await writableParentIds(session, note)).length < places) {
    return new UserError(`Note ${note.noteId} cannot be undeleted through this server; its owner can, in Trilium.`);
  }
  for (const each of await subtreeOf(session, note)) {
    // These have a parent that was not deleted, so they may have been changed in the meantime.
    const joins = each === note || each.parentNoteIds.length > 1;
    const runs = !session.connection.settings.allowScripts &&
      (ownedAttributes(each).some(isScriptAttribute) || (joins && await isLive(session, each)));
    if (runs) return needsScripts(`Note ${note.noteId} brings back scripts`);
    if (joins && await wouldPublish(session, each)) {
      return needsSharing(`Undeleting note ${note.noteId} would publish it again`);
    }
  }
  return undefined;
}

/** ETAPI shows nothing of a deleted note but a row in the history, so some rules can be applied only once it is back. */
export function undeleteNote(session: Session, noteId: string): Promise<Note> {
  return session.exclusively(TREE, async () => {
    const { root, writeRoot, recent } = session.connection;
    const missing = new NotFoundError(`There is no deleted note ${noteId}. get_note_history lists deletions.`);
    const row = (await session.etapi.history(writeRoot === "root" ? root : writeRoot)).find((each) =>
      each.noteId === noteId
    );
    const unconfined = root === "root" && writeRoot === "root";
    if (
      await session.lookup(noteId) || row?.current_isProtected || !(row || unconfined || recent.deleted.has(noteId))
    ) {
      throw missing;
    }
    const note = await revive(session, noteId).catch((error) =>
      Promise.reject(error instanceof NotFoundError ? missing : error)
    );
    const objection = await objectionTo(session, note, missing);
    if (objection) {
      await session.harmlessly(() => session.etapi.deleteNote(noteId), false);
      throw objection;
    }
    await recordArrival(session, note);
    return await present(session, note);
  });
}

/** All that a person could have changed about a note and its descendants. */
async function fingerprint(session: Session, top: Note): Promise<string> {
  const states = await mapPooled(await subtreeOf(session, top), REQUESTS_AT_ONCE, async (note) => [
    [note.noteId, note.blobId, note.title, note.type, note.mime, note.parentNoteIds.toSorted(), note.childNoteIds],
    ownedAttributes(note).filter((each) => !isLink(each))
      .map(({ type, name, value, isInheritable }) => JSON.stringify([type, name, value, isInheritable])).sort(),
    (await session.etapi.attachments(note.noteId)).map(({ title, mime, blobId }) => [title, mime, blobId].join())
      .sort(),
  ]);
  return hashOf(toBytes(JSON.stringify(states)));
}

/** A note that we made or brought back may go again without the right to delete, as long as it is as we left it. */
export async function recordArrival(session: Session, note: Note): Promise<void> {
  const { noteId } = note;
  const left = await fingerprint(session, note);
  const conflict = async (undoing: Session): Promise<string | undefined> =>
    await fingerprint(undoing, await writableNote(undoing, noteId)) === left
      ? undefined
      : `Note ${noteId} has been edited, labelled, moved or given attachments or children since.`;
  session.record({
    noteId,
    conflict,
    // In the note's own queue too, so that no write of ours lands between the check and the deletion.
    revert: (undoing) =>
      undoing.exclusively(TREE, () =>
        undoing.exclusively(noteId, async () => {
          const changed = await conflict(undoing);
          if (changed) throw new UserError(changed);
          await destroy(undoing, await writableNote(undoing, noteId));
        })),
  });
}
