import { ifFound, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { type AttributeFields, formatAttribute, isLink, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import type { AttributeState } from "../changes/types.ts";
import {
  addAttribute,
  type AttributePattern,
  removeAttribute,
  replaceAttribute,
  resolveAttribute,
} from "./attribute_writes.ts";

// Attributes by id.

export function createAttribute(call: TriliumCall, { noteId, ...given }: NewAttribute): Promise<Attribute> {
  const fields = resolveAttribute(call, given);
  const { attributeId } = fields;
  const create = (): Promise<Attribute> =>
    withLock(call, access.resolveId(call, noteId), async () => {
      const note = await access.writableNote(call, noteId);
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
  const { noteId } = (await access.visibleAttribute(call, attributeId)).note;
  return await withLock(call, noteId, async () => {
    const { note, attribute } = await access.visibleAttribute(call, attributeId);
    await access.assertWritable(call, note);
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
  access.assertMayDelete(call);
  return withAttribute(call, attributeId, (note, attribute) => removeAttribute(call, note, attribute));
}

// A note's attributes by name.

/** The note's own attributes of this type and name, in any letter case, apart from relations to hidden notes. */
async function namesakes(call: TriliumCall, note: Note, { type, name }: AttributePattern): Promise<Attribute[]> {
  const found: Attribute[] = [];
  for (const owned of ownedAttributes(note)) {
    const matches = owned.type === type && owned.name.toLowerCase() === name.toLowerCase();
    if (matches && await access.isTargetKnown(call, owned)) found.push(owned);
  }
  return found;
}

/**
 * Gives a note each attribute that it lacks. With `replacing`, its other values of the same names go. Every rule is checked
 * before the first change. Returns whether anything changed, or would.
 */
export function setAttributes(
  call: TriliumCall,
  noteId: string,
  given: AttributePattern[],
  { replacing, dryRun }: { replacing: boolean; dryRun: boolean },
): Promise<boolean> {
  const wanted = given.map((attribute) => resolveAttribute(call, attribute));
  return withLock(call, access.resolveId(call, noteId), async () => {
    const note = await access.writableNote(call, noteId);
    const writes: (() => Promise<unknown>)[] = [];
    for (const group of Map.groupBy(wanted, ({ type, name }) => `${type} ${name.toLowerCase()}`).values()) {
      const owned = await namesakes(call, note, group[0]!);
      const byValue = new Map(group.map((attribute) => [attribute.value ?? "", attribute]));
      const spare = replacing ? owned.filter(({ value }) => !byValue.has(value)) : [];
      for (const [value, { type, name, isInheritable }] of byValue) {
        const old = owned.find((attribute) => attribute.value === value) ?? spare.shift();
        const fields = {
          type,
          name: old?.name ?? name,
          value,
          isInheritable: isInheritable ?? old?.isInheritable ?? false,
        };
        if (old && isSameAttribute(old, fields)) continue;
        await (old
          ? access.assertMayReplace(call, note, old, fields)
          : access.assertMayChange(call, note, fields, true));
        writes.push(() => old ? replaceAttribute(call, note, old, fields) : addAttribute(call, note, fields));
      }
      for (const old of spare) {
        await access.assertMayChange(call, note, old, false);
        writes.push(() => removeAttribute(call, note, old));
      }
    }
    if (!dryRun) { for (const write of writes) await write(); }
    return writes.length > 0;
  });
}

/** Removes a note's own attributes that match. Returns whether anything changed, or would. */
export function removeAttributes(
  call: TriliumCall,
  noteId: string,
  given: AttributePattern[],
  { dryRun }: { dryRun: boolean },
): Promise<boolean> {
  access.assertMayDelete(call);
  const patterns = given.map((attribute) => resolveAttribute(call, attribute));
  const matches = (attribute: Attribute, { type, name, value }: AttributePattern): boolean =>
    attribute.type === type && attribute.name.toLowerCase() === name.toLowerCase() &&
    (value ?? attribute.value) === attribute.value;
  return withLock(call, access.resolveId(call, noteId), async () => {
    const note = await access.writableNote(call, noteId);
    const matching = (await access.shownAttributes(call, note))
      .filter((attribute) => !isLink(attribute) && patterns.some((pattern) => matches(attribute, pattern)));
    const owned = matching.filter((attribute) => attribute.noteId === note.noteId);
    const [inherited] = matching;
    if (inherited && owned.length === 0) {
      throw new UserError(`It inherits ${formatAttribute(inherited)} from note ${inherited.noteId}; remove it there.`);
    }
    for (const attribute of owned) await access.assertMayChange(call, note, attribute, false);
    if (!dryRun) { for (const attribute of owned) await removeAttribute(call, note, attribute); }
    return owned.length > 0;
  });
}
