import { NotFoundError, UserError } from "../../lib/errors.ts";
import { ownedAttributes } from "../api/attributes.ts";
import type { Note } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { subtreeOf } from "../access/lookup.ts";
import { strongParentIds, TREE } from "../access/placement.ts";
import { isLive, isScriptAttribute, needsScripts } from "../access/scripts.ts";
import { needsSharing, wouldPublish } from "../access/sharing.ts";
import { isWritable } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { recordArrival, revive, writableParentIds } from "./delete.ts";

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
