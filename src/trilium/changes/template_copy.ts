import { hashOf, isText } from "../api/content.ts";
import type { Bytes, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { fingerprintOf } from "../operations/fingerprint.ts";
import { markOwnSave } from "../operations/quiet.ts";
import { storedContent } from "../operations/stored_content.ts";
import { recordChange } from "./apply.ts";

/** Records the type, content and children that Trilium has copied from a template into `was`, so that undo takes them too. */
export async function recordTemplateCopy(call: TriliumCall, was: Note, before: Bytes): Promise<void> {
  const { noteId } = was;
  const note = await call.etapi.note(noteId);
  const { type, mime } = note;
  if (note.utcDateModified !== was.utcDateModified) markOwnSave(call, note);
  if (type !== was.type || mime !== was.mime) {
    recordChange(call, { kind: "metadata", noteId, before: { type: was.type, mime: was.mime }, after: { type, mime } });
  }
  if (note.blobId !== was.blobId) {
    const after = isText(note) ? await storedContent(call, note) : undefined;
    recordChange(call, {
      kind: "content",
      noteId,
      type,
      mime,
      before,
      beforeHash: hashOf(before),
      after,
      afterHash: note.blobId,
    });
  }
  for (const childId of note.childNoteIds.filter((id) => !was.childNoteIds.includes(id))) {
    const child = await call.etapi.note(childId);
    const fingerprint = await fingerprintOf(call, child);
    recordChange(call, { kind: "creation", noteId: childId, parentNoteId: noteId, title: child.title, fingerprint });
  }
}
