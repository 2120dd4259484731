import { effectiveName, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { findAll } from "./lookup.ts";

/** Those after the first two stand on the calendar's root, and become the ~template of new journal notes. */
const NAMES = /^(?:template|inherit|(?:date|week|month|quarter|year)template)$/;

export function isTemplateRelation({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "relation" && NAMES.test(effectiveName(name));
}

/** Those of a template's attributes that `heir` does not get from its own parents anyway. */
export async function owedToTemplate(call: TriliumCall, heir: Note, attributes: Attribute[]): Promise<Attribute[]> {
  const parents = await Promise.all(heir.parentNoteIds.map((id) => call.notes.get(id)));
  const passed = parents.flatMap((parent) => parent?.attributes ?? []).filter(({ isInheritable }) => isInheritable);
  const ids = new Set(passed.map(({ attributeId }) => attributeId));
  return attributes.filter(({ attributeId }) => !ids.has(attributeId));
}

type AttributeTest = (attribute: Attribute) => boolean;

/** Whether a note outside `subtree` gets an attribute that `matters` from a template inside it. */
export async function lendsAttribute(call: TriliumCall, subtree: Note[], matters: AttributeTest): Promise<boolean> {
  const lent = new Map(subtree.map((note) => [note.noteId, note.attributes.filter(matters)]));
  if (lent.values().every((attributes) => attributes.length === 0)) return false;
  for (const heir of await findAll(call, "# ~template OR ~inherit")) {
    if (lent.has(heir.noteId)) continue;
    const attributes = ownedAttributes(heir).filter(isTemplateRelation).flatMap(({ value }) => lent.get(value) ?? []);
    if (attributes.length > 0 && (await owedToTemplate(call, heir, attributes)).length > 0) return true;
  }
  return false;
}
