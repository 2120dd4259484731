import { ifFound } from "../../lib/errors.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { assertMayChange, checkName, isExclusion } from "../access/attribute_rules.ts";
import { isTemplateRelation } from "../access/templates.ts";
import { resolveId, writableNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";

// Single changes with their rules and undo steps. Call them inside the note's queue.

export type AttributeFields = Pick<Attribute, "type" | "name" | "value" | "isInheritable">;

/** An attribute as a caller names it: what is left out does not matter. */
export type AttributePattern = Pick<Attribute, "type" | "name"> & Partial<AttributeFields>;

export function isSame(a: AttributeFields, b: AttributeFields): boolean {
  return a.type === b.type && a.name === b.name && a.value === b.value && a.isInheritable === b.isInheritable;
}

export function resolved<T extends AttributePattern>(session: Session, attribute: T): T {
  checkName(attribute.name);
  return attribute.type === "relation" && attribute.value
    ? { ...attribute, value: resolveId(session, attribute.value) }
    : attribute;
}

/** Undoes under the note's queue and the same rules as any other change. */
function record(
  session: Session,
  noteId: string,
  left: Attribute | string,
  revert: (undoing: Session, note: Note) => Promise<unknown>,
): void {
  session.record({
    noteId,
    async conflict(undoing): Promise<string | undefined> {
      await writableNote(undoing, noteId);
      const current = await ifFound(undoing.etapi.attribute(typeof left === "string" ? left : left.attributeId));
      const same = typeof left === "string" ? !current : current && current.noteId === noteId && isSame(current, left);
      return same ? undefined : `An attribute of note ${noteId} has changed since.`;
    },
    revert: (undoing) => undoing.exclusively(noteId, async () => revert(undoing, await writableNote(undoing, noteId))),
  });
}

export async function add(session: Session, note: Note, fields: Omit<NewAttribute, "noteId">): Promise<Attribute> {
  const { noteId } = note;
  await assertMayChange(session, note, fields, true);
  const attribute = await session.etapi.postAttribute({ ...fields, noteId });
  if (isExclusion(attribute)) {
    session.connection.recent.hidden = undefined;
    session.cannotUndo(noteId, "Only the owner can remove #excludeFromLlm again.");
    return attribute;
  }
  if (isTemplateRelation(attribute)) {
    const { blobId, childNoteIds } = await session.etapi.note(noteId);
    if (blobId !== note.blobId || childNoteIds.length !== note.childNoteIds.length) {
      session.cannotUndo(noteId, "Content and children that Trilium copied from the template stay after an undo.");
    }
  }
  record(session, noteId, attribute, (undoing, current) => remove(undoing, current, attribute));
  return attribute;
}

export async function remove(session: Session, note: Note, attribute: Attribute): Promise<void> {
  await assertMayChange(session, note, attribute, false);
  await session.etapi.deleteAttribute(attribute.attributeId);
  // It comes back with its id, which earlier operations may still name.
  record(session, note.noteId, attribute.attributeId, (undoing, current) => add(undoing, current, attribute));
}

export async function assertMayReplace(
  session: Session,
  note: Note,
  attribute: Attribute,
  fields: AttributeFields,
): Promise<void> {
  await assertMayChange(session, note, attribute, false);
  await assertMayChange(session, note, fields, true);
}

/** Trilium patches only a label's value. For anything else a new attribute takes the old one's place. */
export async function replace(
  session: Session,
  note: Note,
  attribute: Attribute,
  fields: AttributeFields,
): Promise<Attribute> {
  if (isSame(attribute, fields)) return attribute;
  await assertMayReplace(session, note, attribute, fields);
  if (attribute.type === "label" && isSame(attribute, { ...fields, value: attribute.value })) {
    const patched = await session.etapi.patchLabel(attribute.attributeId, { value: fields.value });
    record(session, note.noteId, patched, (undoing, current) => replace(undoing, current, patched, attribute));
    return patched;
  }
  const { type, name, value, isInheritable } = fields;
  const added = await add(session, note, { type, name, value, isInheritable, position: attribute.position });
  await remove(session, note, attribute);
  return added;
}
