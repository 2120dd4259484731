import { ifFound, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { OwnedAttribute } from "../access/owned.ts";
import {
  type AttributeFields,
  checkName,
  formatAttribute,
  isLink,
  isPassword,
  isSameAttribute,
  ownedAttributes,
  withoutPassword,
} from "../api/attributes.ts";
import { isNamesake } from "../api/definitions.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import type { AttributeState } from "../changes/types.ts";
import { fieldsOf, type FittedAttribute, fitToFields } from "./fields.ts";

import { addAttribute, type AttributePattern, removeAttribute, replaceAttribute } from "./attributes.ts";

// The attribute changes that tools ask for. They respect a note's fields; an undo does not, and uses attributes.ts.

/** Checks the name, and reads a relation to `root` as one to the caller's root. */
function resolveAttribute<T extends AttributePattern>(call: TriliumCall, attribute: T): T {
  checkName(attribute.name);
  return attribute.type === "relation" && attribute.value
    ? { ...attribute, value: access.resolveId(call, attribute.value) }
    : attribute;
}

type Write = () => Promise<unknown>;

// Attributes by id.

/** `next` is the attribute as its field needs it, `rivals` the values beside which it cannot stand, `writes` what it entails. */
type Planned<T> = { next: T; rivals: Attribute[]; writes: Write[] };

async function planOne<T extends AttributeFields>(call: TriliumCall, note: Note, fields: T): Promise<Planned<T>> {
  const all = await fitToFields(call, note, [fields]);
  const fitted = all.pop()!;
  const { own } = await planAttributes(call, note, { attributes: all });
  return {
    next: { ...fields, name: fitted.name, value: fitted.value },
    rivals: fitted.field?.isSingle ? await namesakes(call, note, fitted) : [],
    writes: [...await planDisplacing(call, note, fitted), ...own],
  };
}

export function createAttribute(call: TriliumCall, { noteId, ...given }: NewAttribute): Promise<Attribute> {
  const fields = resolveAttribute(call, given);
  const { attributeId } = fields;
  const create = (): Promise<Attribute> =>
    withLock(call, access.resolveId(call, noteId), async () => {
      const note = await access.writableNote(call, noteId);
      if (attributeId !== undefined && await ifFound(call.etapi.attribute(attributeId))) {
        throw new UserError(`The id ${attributeId} is not free, and creating never overwrites. Leave attributeId out.`);
      }
      const { next, rivals, writes } = await planOne(call, note, fields);
      const same = rivals.find((each) => isSameAttribute(each, next));
      const others = rivals.filter((each) => !same || each.value !== same.value);
      await access.assertMayChange(call, note, next, true);
      for (const other of others) await access.assertMayChange(call, note, other, false);
      for (const write of writes) await write();
      for (const other of others) {
        await removeAttribute(call, note, other);
        call.notices.add(`The note takes one value of that name, so this replaces ${formatAttribute(other)}.`);
      }
      return same ?? await addAttribute(call, note, next);
    });
  return attributeId === undefined ? create() : withLock(call, `/attribute/${attributeId}`, create);
}

async function withAttribute<T>(call: TriliumCall, id: string, run: (owned: OwnedAttribute) => Promise<T>): Promise<T> {
  const { noteId } = (await access.visibleAttribute(call, id)).note;
  return await withLock(call, noteId, async () => {
    const { note, attribute } = await access.visibleAttribute(call, id);
    await access.assertWritable(call, note);
    return await run({ note, attribute });
  });
}

type AttributePatch = Partial<Omit<AttributeFields, "type">>;

export function updateAttribute(call: TriliumCall, id: string, changes: AttributePatch): Promise<AttributeState> {
  return withAttribute(call, id, async ({ note, attribute }) => {
    const { name = attribute.name, value = attribute.value, isInheritable = attribute.isInheritable } = changes;
    const fields = resolveAttribute(call, { type: attribute.type, name, value, isInheritable });
    if (isPassword(attribute) || (name === attribute.name && value === attribute.value)) {
      return withoutPassword(await replaceAttribute(call, note, attribute, fields));
    }
    const { next, rivals: [rival], writes } = await planOne(call, note, fields);
    if (rival && !isNamesake(attribute, next)) {
      throw new UserError(`The note takes one value of that name, and has ${formatAttribute(rival)}.`);
    }
    await access.assertMayReplace(call, note, attribute, next);
    for (const write of writes) await write();
    return await replaceAttribute(call, note, attribute, next);
  });
}

export function deleteAttribute(call: TriliumCall, attributeId: string): Promise<void> {
  access.assertMayDelete(call);
  return withAttribute(call, attributeId, ({ note, attribute }) => removeAttribute(call, note, attribute));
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

type AttributesChange = { attributes: AttributePattern[]; replacing?: boolean; dryRun: boolean };

/** Checked writes. `displacing` ones change other notes: they free a relation's target whose inverse takes one value. */
export type AttributePlan = Record<"displacing" | "own", Write[]>;

/** Trilium adds the inverse of a new relation to its target, also where the target may have only one. */
async function planDisplacing(call: TriliumCall, note: Note, relation: FittedAttribute): Promise<Write[]> {
  if (relation.type !== "relation" || !relation.field?.inverse) return [];
  const inverse = { type: "relation", name: relation.field.inverse } as const;
  const target = await access.visibleNote(call, relation.value);
  if (!(await fieldsOf(call, target))(inverse)?.isSingle) return [];
  const others = (await namesakes(call, target, inverse)).filter(({ value }) => value !== note.noteId);
  for (const other of others) {
    await access.assertMayChange(call, target, other, false);
    call.notices.add(`Note ${target.noteId} takes one ~${other.name}, so it loses ${formatAttribute(other)}.`);
  }
  return others.map((other) => () => removeAttribute(call, target, other));
}

/**
 * Plans giving a note each attribute that it lacks, in the form that its field needs. Its other values of the same name go
 * with `replacing`, or where the field takes one value. Checks every rule, and writes nothing.
 */
export async function planAttributes(
  call: TriliumCall,
  note: Note,
  { attributes, replacing }: Omit<AttributesChange, "dryRun">,
): Promise<AttributePlan> {
  const wanted = await fitToFields(call, note, attributes.map((attribute) => resolveAttribute(call, attribute)));
  const plan: AttributePlan = { displacing: [], own: [] };
  for (const group of Map.groupBy(wanted, ({ type, name }) => `${type} ${name.toLowerCase()}`).values()) {
    const owned = await namesakes(call, note, group[0]!);
    const byValue = new Map(group.map((attribute) => [attribute.value, attribute]));
    const isSingle = group[0]!.field?.isSingle;
    const spare = replacing || isSingle ? owned.filter(({ value }) => !byValue.has(value)) : [];
    for (const [value, given] of byValue) {
      const old = owned.find((attribute) => attribute.value === value) ?? spare.shift();
      const isInheritable = given.isInheritable ?? old?.isInheritable ?? false;
      const fields = { type: given.type, name: given.field?.name ?? old?.name ?? given.name, value, isInheritable };
      if (old && isSameAttribute(old, fields) && !isPassword(old)) continue;
      await (old ? access.assertMayReplace(call, note, old, fields) : access.assertMayChange(call, note, fields, true));
      plan.displacing.push(...await planDisplacing(call, note, given));
      plan.own.push(() => old ? replaceAttribute(call, note, old, fields) : addAttribute(call, note, fields));
    }
    for (const old of spare) {
      await access.assertMayChange(call, note, old, false);
      plan.own.push(() => removeAttribute(call, note, old));
    }
  }
  return plan;
}

/** Carries out `planAttributes`. Returns whether anything changed, or would. */
export function setAttributes(call: TriliumCall, noteId: string, change: AttributesChange): Promise<boolean> {
  return withLock(call, access.resolveId(call, noteId), async () => {
    const { displacing, own } = await planAttributes(call, await access.writableNote(call, noteId), change);
    if (!change.dryRun) { for (const write of [...displacing, ...own]) await write(); }
    return own.length > 0;
  });
}

/** Removes a note's own attributes that match. Returns whether anything changed, or would. */
export function removeAttributes(call: TriliumCall, noteId: string, change: AttributesChange): Promise<boolean> {
  const { attributes, dryRun } = change;
  access.assertMayDelete(call);
  const patterns = attributes.map((attribute) => resolveAttribute(call, attribute));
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
