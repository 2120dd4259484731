import { ifFound, UserError } from "../../lib/errors.ts";
import { visibleAttribute } from "../access/owned.ts";
import { assertMayDelete } from "../access/rights.ts";
import { assertWritable, resolveId, writableNote } from "../access/visibility.ts";
import type { AttributeFields } from "../api/attributes.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import type { AttributeState } from "../changes/types.ts";
import { addAttribute, removeAttribute, replaceAttribute, resolveAttribute } from "./attribute_writes.ts";

// Attributes by id.

export function createAttribute(call: TriliumCall, { noteId, ...given }: NewAttribute): Promise<Attribute> {
  const fields = resolveAttribute(call, given);
  const { attributeId } = fields;
  const create = (): Promise<Attribute> =>
    withLock(call, resolveId(call, noteId), async () => {
      const note = await writableNote(call, noteId);
      if (attributeId !== undefined && await ifFound(call.etapi.attribute(attributeId))) {
        throw new UserError(`The id ${attributeId} is not free, and creating never overwrites. Leave attributeId out.`);
      }
      return await addAttribute(call, note, fields);
    });
  return attributeId === undefined ? create() : withLock(call, `/attribute/${attributeId}`, create);
}

async function withAttribute<T>(
  call: TriliumCall,
  attributeId: string,
  task: (note: Note, attribute: Attribute) => Promise<T>,
): Promise<T> {
  const { noteId } = (await visibleAttribute(call, attributeId)).note;
  return await withLock(call, noteId, async () => {
    const { note, attribute } = await visibleAttribute(call, attributeId);
    await assertWritable(call, note);
    return await task(note, attribute);
  });
}

export function updateAttribute(
  call: TriliumCall,
  attributeId: string,
  changes: Partial<Omit<AttributeFields, "type">>,
): Promise<AttributeState> {
  return withAttribute(call, attributeId, (note, attribute) => {
    const { name = attribute.name, value = attribute.value, isInheritable = attribute.isInheritable } = changes;
    return replaceAttribute(
      call,
      note,
      attribute,
      resolveAttribute(call, { type: attribute.type, name, value, isInheritable }),
    );
  });
}

export function deleteAttribute(call: TriliumCall, attributeId: string): Promise<void> {
  assertMayDelete(call);
  return withAttribute(call, attributeId, (note, attribute) => removeAttribute(call, note, attribute));
}
