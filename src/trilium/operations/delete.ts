import { UserError } from "../../lib/errors.ts";
import { mapPooled } from "../../lib/pool.ts";
import { ownedAttributes } from "../api/attributes.ts";
import { hasHistory } from "../api/etapi.ts";
import { branchIdOf } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import { notesById, REQUESTS_AT_ONCE, subtreeOf } from "../access/lookup.ts";
import { cannotTouch, movableSubtree, strongParentIds, TREE } from "../access/placement.ts";
import { isAlwaysLive, isLive, isScriptAttribute } from "../access/scripts.ts";
import { assertNotPublishing, assertPasswordsStay, SHARE_ROOT, wouldPublish } from "../access/sharing.ts";
import { lendsAttribute } from "../access/templates.ts";
import { assertMayDelete, assertWritable, isWritable, writableNote } from "../access/visibility.ts";
import { visibleBranch } from "./read_notes.ts";
import type { Session } from "../session.ts";
import { removeBranch } from "./branches.ts";
import { fingerprint } from "./fingerprint.ts";

/** Trilium looks at a note again 5 s after storing an image for it, and dies if the note is gone. */
const IMAGE_TIMER_MS = 5_500;

export interface Deleted {
  noteId: string;
  /** False where only branches went, because the note also lies elsewhere. */
  noteDeleted: boolean;
  descendantsDeleted?: number;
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
async function destroy(session: Session, note: Note): Promise<Deleted> {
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
  const gone = deletedWith(subtree);
  for (const each of gone.toReversed()) session.connection.recent.deleted.set(each.noteId, each.title);
  if (!restorable) {
    session.cannotUndo(noteId, "Undeleting needs Trilium 0.102. For 7 days its UI can, under Recent Changes.");
  } else if (needed) {
    session.cannotUndo(noteId, `Undeleting it needs ${needed}=true. Trilium's UI can, under Recent Changes.`);
  } else recordDeletion(session, noteId, before);
  return { noteId, noteDeleted: true, descendantsDeleted: gone.length - 1 };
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

function recordDeletion(session: Session, noteId: string, before: { parentIds: string[]; shared: boolean }): void {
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

export async function writableParentIds(session: Session, note: Note): Promise<string[]> {
  const ids: string[] = [];
  for (const parent of await notesById(session, strongParentIds(note))) {
    if (await isWritable(session, parent)) ids.push(parent.noteId);
  }
  return ids;
}

export async function revive(session: Session, noteId: string): Promise<Note> {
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
    if (ours.length === parentIds.length || parentIds.length === 1) return await destroy(session, note);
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
    if (strongParentIds(note).every((id) => id === parent.noteId)) return await destroy(session, note);
    assertPasswordsStay(session, await movableSubtree(session, note));
    await removeBranch(session, branch);
    return { noteId: note.noteId, noteDeleted: false };
  });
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
