import * as access from "../access/mod.ts";
import { EMPTY_BLOB_ID } from "../api/content.ts";
import type { Note, NoteKind } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import type { AttributePattern } from "./attributes.ts";
import { type AttributePlan, planAttributes } from "./set_attributes.ts";

// The attributes that a note is created with.

type Draft = NoteKind & { noteId: string; parent: Note };

/** Checks the attributes on the note as it will be, before it exists. Returns the changes that other notes need first. */
export async function planFirstAttributes(
  call: TriliumCall,
  { parent, ...draft }: Draft,
  attributes: AttributePattern[],
): Promise<AttributePlan["displacing"]> {
  if (attributes.length === 0) return [];
  const passed = await access.attributesUnder(call, parent, true);
  for (const { value = "" } of attributes.filter(access.isTemplateRelation)) {
    passed.push(...(await access.visibleNote(call, value)).attributes);
  }
  const place = { parentNoteIds: [parent.noteId], parentBranchIds: [], childNoteIds: [], childBranchIds: [] };
  const note = { ...parent, ...draft, ...place, blobId: EMPTY_BLOB_ID, attributes: passed };
  return (await planAttributes(call, note, { attributes })).displacing;
}

/** `created` is the note as Trilium made it, with what its parent gives to new children. */
export async function addFirstAttributes(
  call: TriliumCall,
  created: Note,
  attributes: AttributePattern[],
): Promise<void> {
  const add = async (note: Note, some: AttributePattern[]): Promise<void> => {
    for (const write of (await planAttributes(call, note, { attributes: some })).own) await write();
  };
  // A template comes first, since it brings the definitions for the rest.
  const templates = attributes.filter(access.isTemplateRelation);
  const rest = attributes.filter((attribute) => !templates.includes(attribute));
  await add(created, templates);
  await add(templates.length > 0 && rest.length > 0 ? await call.etapi.note(created.noteId) : created, rest);
}
