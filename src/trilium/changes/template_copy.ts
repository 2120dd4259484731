import { ifFound } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { ownedAttributes } from "../api/attributes.ts";
import { hashOf, isText } from "../api/content.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { EDITED_SINCE, fingerprintOf } from "../operations/fingerprint.ts";
import { isBeingEdited, markOwnSave } from "../operations/quiet.ts";
import { storedContent } from "../operations/stored_content.ts";
import type { TriliumChange, Unfilled } from "./types.ts";

// When a note gets a ~template, Trilium copies the template's type and content into it if it is blank, and the template's
// children if it has none. Whatever else changes in that moment is someone else's work, and no undo of ours may take it.

/** Call it before the relation is added, and `copied` afterwards. Gives nothing where Trilium will copy nothing. */
export async function watchTemplateCopy(
  call: TriliumCall,
  noteId: string,
  templateId: string,
): Promise<{ unfilled: Unfilled; copied: () => Promise<TriliumChange[]> } | undefined> {
  const [template, was] = await Promise.all([ifFound(call.etapi.note(templateId)), call.etapi.note(noteId)]);
  if (!template) return undefined;
  const wasQuiet = !isBeingEdited(call, was);
  const text = isText(template) && isText(was) ? toText(await storedContent(call, was)) : undefined;
  const unfilled: Unfilled = { getsChildren: was.childNoteIds.length === 0 && template.childNoteIds.length > 0 };
  if (text?.trim() === "") {
    const { type, mime, blobId } = template;
    unfilled.blank = { text, was: { type: was.type, mime: was.mime }, template: { type, mime, blobId } };
  }
  if (!unfilled.blank && !unfilled.getsChildren) return undefined;
  return {
    unfilled,
    async copied() {
      const note = await call.etapi.note(noteId);
      if (unfilled.blank && wasQuiet && [was.blobId, template.blobId].includes(note.blobId)) markOwnSave(call, note);
      return await templateCopy(call, note, unfilled);
    },
  };
}

/** What the note now has from its template, so that undo takes it too. `isOurs` tells copies from later children. */
export async function templateCopy(
  call: TriliumCall,
  note: Note,
  { blank, getsChildren }: Unfilled,
  isOurs: (note: Note) => boolean = () => true,
): Promise<TriliumChange[]> {
  return [
    ...blank ? await copiedContent(call, note, blank) : [],
    ...getsChildren ? await copiedChildren(call, note, isOurs) : [],
  ];
}

async function copiedContent(
  call: TriliumCall,
  note: Note,
  { text, was, template }: NonNullable<Unfilled["blank"]>,
): Promise<TriliumChange[]> {
  const { noteId, type, mime, blobId } = note;
  const changes: TriliumChange[] = [];
  if (type === template.type && mime === template.mime && (type !== was.type || mime !== was.mime)) {
    changes.push({ kind: "metadata", noteId, before: was, after: { type, mime } });
  }
  const before = toBytes(text);
  if (blobId === template.blobId && blobId !== hashOf(before)) {
    const versions = { before, beforeHash: hashOf(before), after: await storedContent(call, note), afterHash: blobId };
    changes.push({ kind: "content", noteId, type, mime, ...versions });
  }
  return changes;
}

async function copiedChildren(
  call: TriliumCall,
  { noteId: parentNoteId, childNoteIds }: Note,
  isOurs: (note: Note) => boolean,
): Promise<TriliumChange[]> {
  const copies: { child: Note; subtree: Note[] }[] = [];
  for (const child of await access.notesById(call, childNoteIds)) {
    if (!isOurs(child)) continue;
    copies.push({ child, subtree: await access.subtreeOf(call, child) });
  }
  const idsOf = (notes: Note[]): Set<string> => new Set(notes.map(({ noteId }) => noteId));
  const copiedIds = idsOf(copies.flatMap(({ subtree }) => subtree));
  const changes: TriliumChange[] = [];
  for (const { child, subtree } of copies) {
    const tied = subtree.flatMap((each) => [...each.parentNoteIds, ...each.attributes.map(({ value }) => value)]);
    // Trilium copies a relation to the template itself as one to a note that does not exist, and may drop it any time.
    const targetIds = new Set(
      subtree.flatMap(ownedAttributes).filter(({ type }) => type === "relation").map(({ value }) => value),
    );
    const missingIds = targetIds.difference(idsOf(await access.notesById(call, [...targetIds])));
    const companionIds = [...copiedIds.difference(idsOf(subtree)).intersection(new Set(tied)), ...missingIds];
    const fingerprint = subtree.every(isOurs)
      ? await fingerprintOf(call, child, undefined, companionIds)
      : EDITED_SINCE;
    const { noteId, title } = child;
    changes.push({ kind: "creation", noteId, parentNoteId, title, fingerprint, companionIds });
  }
  return changes;
}
