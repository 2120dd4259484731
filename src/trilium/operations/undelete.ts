import { ifFound } from "../../lib/errors.ts";
import { assertMayUndelete, noSuchDeletedNote, objectionToUndeleted } from "../access/deletion.ts";
import { shownNote } from "../access/hidden.ts";
import type { Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { applyChange, sendUnrecorded } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { fingerprintOf } from "./fingerprint.ts";

/** Brings a note back, checking no rule. The caller holds the TREE lock. */
export async function revive(call: TriliumCall, noteId: string): Promise<Note> {
  const change: TriliumChange<"undeletion"> = { kind: "undeletion", noteId };
  await applyChange(call, change, (writer) => writer.undelete(noteId));
  const note = await call.etapi.note(noteId);
  change.fingerprint = await fingerprintOf(call, note);
  return note;
}

export function undeleteNote(call: TriliumCall, noteId: string): Promise<Note> {
  return withLock(call, TREE, async () => {
    await assertMayUndelete(call, noteId);
    const start = call.operation.records.length;
    const note = await ifFound(revive(call, noteId));
    if (!note) throw noSuchDeletedNote(noteId);
    const objection = await objectionToUndeleted(call, note);
    if (!objection) return await shownNote(call, note);
    // Not an ordinary rollback, which the caller would have no right to: the note has turned out to be out of its reach.
    await sendUnrecorded(call, (writer) => writer.deleteNote(noteId));
    call.operation.discardFrom(start);
    throw objection;
  });
}
