import { ifFound } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { isText } from "../api/content.ts";
import type { Bytes, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { fingerprintOf } from "../operations/fingerprint.ts";
import { isBeingEdited, markOwnSave } from "../operations/quiet.ts";
import { storedContent } from "../operations/stored_content.ts";
import { recordChange } from "./apply.ts";

// When a note gets a ~template, Trilium copies the template's type and content into it if it is blank, and the template's
// children if it has none. Whatever else changes in that moment is someone else's work, and no undo of ours may take it.

/** Call it before the relation is added, and its result afterwards. That records the copy, so that undo takes it too. */
export async function watchTemplateCopy(
  call: TriliumCall,
  noteId: string,
  templateId: string,
): Promise<() => Promise<void>> {
  const [template, was] = await Promise.all([ifFound(call.etapi.note(templateId)), call.etapi.note(noteId)]);
  const wasQuiet = !isBeingEdited(call, was);
  const before = template && isText(template) && isText(was) ? await storedContent(call, was) : undefined;
  const blank = before && toText(before).trim() === "" ? before : undefined;
  return async () => {
    const note = await call.etapi.note(noteId);
    if (blank) {
      if (wasQuiet && [was.blobId, template!.blobId].includes(note.blobId)) markOwnSave(call, note);
      await recordContent(call, { was, note, template: template! }, blank);
    }
    if (was.childNoteIds.length === 0 && template?.childNoteIds.length) await recordChildren(call, note);
  };
}

async function recordContent(
  call: TriliumCall,
  { was, note, template }: Record<"was" | "note" | "template", Note>,
  before: Bytes,
): Promise<void> {
  const { noteId, type, mime, blobId } = note;
  if (type === template.type && mime === template.mime && (type !== was.type || mime !== was.mime)) {
    recordChange(call, { kind: "metadata", noteId, before: { type: was.type, mime: was.mime }, after: { type, mime } });
  }
  if (blobId === was.blobId || blobId !== template.blobId) return;
  const versions = { before, beforeHash: was.blobId, after: await storedContent(call, template), afterHash: blobId };
  recordChange(call, { kind: "content", noteId, type, mime, ...versions });
}

async function recordChildren(call: TriliumCall, { noteId, childNoteIds }: Note): Promise<void> {
  for (const childId of childNoteIds) {
    const child = await call.etapi.note(childId);
    const fingerprint = await fingerprintOf(call, child);
    recordChange(call, { kind: "creation", noteId: childId, parentNoteId: noteId, title: child.title, fingerprint });
  }
}
