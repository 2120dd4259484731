import { ifFound, UserError } from "../../lib/errors.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { assertMayDelete, assertWritable, resolveId, writableNote } from "../access/visibility.ts";
import { visibleAttribute } from "./read_notes.ts";
import type { Session } from "../session.ts";
import { add, type AttributeFields, remove, replace, resolved } from "./attribute_steps.ts";

// Attributes by id.

export function createAttribute(session: Session, { noteId, ...given }: NewAttribute): Promise<Attribute> {
  const fields = resolved(session, given);
  const { attributeId } = fields;
  const create = (): Promise<Attribute> =>
    session.exclusively(resolveId(session, noteId), async () => {
      const note = await writableNote(session, noteId);
      if (attributeId !== undefined && await ifFound(session.etapi.attribute(attributeId))) {
        throw new UserError(`The id ${attributeId} is not free, and creating never overwrites. Leave attributeId out.`);
      }
      return await add(session, note, fields);
    });
  return attributeId === undefined ? create() : session.exclusively(`/attribute/${attributeId}`, create);
}

async function withAttribute<T>(
  session: Session,
  attributeId: string,
  task: (note: Note, attribute: Attribute) => Promise<T>,
): Promise<T> {
  const { noteId } = (await visibleAttribute(session, attributeId)).note;
  return await session.exclusively(noteId, async () => {
    const { note, attribute } = await visibleAttribute(session, attributeId);
    await assertWritable(session, note);
    return await task(note, attribute);
  });
}

export function updateAttribute(
  session: Session,
  attributeId: string,
  changes: Partial<Omit<AttributeFields, "type">>,
): Promise<Attribute> {
  return withAttribute(session, attributeId, (note, attribute) => {
    const { name = attribute.name, value = attribute.value, isInheritable = attribute.isInheritable } = changes;
    return replace(session, note, attribute, resolved(session, { type: attribute.type, name, value, isInheritable }));
  });
}

export function deleteAttribute(session: Session, attributeId: string): Promise<void> {
  assertMayDelete(session);
  return withAttribute(session, attributeId, (note, attribute) => remove(session, note, attribute));
}
