import { ifFound, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { OwnedAttribute } from "../access/owned.ts";
import {
  type AttributeFields,
  checkName,
  formatAttribute,
  isLink,
  isSameAttribute,
  ownedAttributes,
} from "../api/attributes.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { applyChange, recordChange } from "../changes/apply.ts";
import type { AttributeState, TriliumChange } from "../changes/types.ts";

// Changes to a single attribute. The caller holds the note's lock.

/** An attribute as a caller names it: what is left out does not matter. */
export type AttributePattern = Pick<Attribute, "type" | "name"> & Partial<AttributeFields>;

/** Checks the name, and reads a relation to `root` as one to the caller's root. */
function resolveAttribute<T extends AttributePattern>(call: TriliumCall, attribute: T): T {
  checkName(attribute.name);
  return attribute.type === "relation" && attribute.value
    ? { ...attribute, value: access.resolveId(call, attribute.value) }
    : attribute;
}

function stateOf({ attributeId, noteId, type, name, value, isInheritable, position }: AttributeState): AttributeState {
  return { attributeId, noteId, type, name, value, isInheritable, position };
}

type AttributeToAdd = Omit<NewAttribute, "noteId">;

export async function addAttribute(call: TriliumCall, note: Note, fields: AttributeToAdd): Promise<Attribute> {
  const { noteId } = note;
  await access.assertMayChange(call, note, fields, true);
  // Trilium chooses the id: it does not count an attribute that comes with one as new, and would not apply a template.
  const after = stateOf({ ...fields, noteId, attributeId: fields.attributeId ?? "" });
  const irreversible = access.isExclusion(fields) ? "Only the owner can remove #excludeFromLlm again." : undefined;
  const change: TriliumChange<"attribute"> = { kind: "attribute", noteId, after, irreversible };
  const learnt = (stored: Attribute): { after: AttributeState } => ({ after: stateOf(stored) });
  const attribute = await applyChange(
    call,
    change,
    (writer) => writer.postAttribute({ ...after, attributeId: fields.attributeId }),
    learnt,
  );
  if (access.isTemplateRelation(attribute)) {
    const { blobId, childNoteIds } = await call.etapi.note(noteId);
    if (blobId !== note.blobId || childNoteIds.length !== note.childNoteIds.length) {
      const irreversible = "Content and children that Trilium copied from the template stay after an undo.";
      recordChange(call, { kind: "permanent", noteId, what: "filled from its template", irreversible });
    }
  }
  return attribute;
}

export async function removeAttribute(call: TriliumCall, note: Note, attribute: AttributeState): Promise<void> {
  await access.assertMayChange(call, note, attribute, false);
  const change = { kind: "attribute", noteId: note.noteId, before: stateOf(attribute) } as const;
  await applyChange(call, change, (writer) => writer.deleteAttribute(attribute.attributeId));
}

/** Trilium patches only a label's value. For anything else a new attribute takes the old one's place. */
export async function replaceAttribute(
  call: TriliumCall,
  note: Note,
  attribute: AttributeState,
  { type, name, value, isInheritable }: AttributeFields,
): Promise<AttributeState> {
  const fields = { type, name, value, isInheritable };
  if (isSameAttribute(attribute, fields)) return attribute;
  await access.assertMayReplace(call, note, attribute, fields);
  if (type === "label" && isSameAttribute({ ...attribute, value }, fields)) {
    const before = stateOf(attribute);
    const change = { kind: "attribute", noteId: note.noteId, before, after: { ...before, value } } as const;
    return await applyChange(call, change, (writer) => writer.patchLabel(attribute.attributeId, { value }));
  }
  const added = await addAttribute(call, note, { ...fields, position: attribute.position });
  await removeAttribute(call, note, attribute);
  return added;
}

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
  return withAttribute(call, id, ({ note, attribute }) => {
    const { name = attribute.name, value = attribute.value, isInheritable = attribute.isInheritable } = changes;
    const fields = resolveAttribute(call, { type: attribute.type, name, value, isInheritable });
    return replaceAttribute(call, note, attribute, fields);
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

/**
 * Gives a note each attribute that it lacks. With `replacing`, its other values of the same names go. Every rule is checked
 * before the first change. Returns whether anything changed, or would.
 */
export function setAttributes(call: TriliumCall, noteId: string, change: AttributesChange): Promise<boolean> {
  const { attributes, replacing, dryRun } = change;
  const wanted = attributes.map((attribute) => resolveAttribute(call, attribute));
  return withLock(call, access.resolveId(call, noteId), async () => {
    const note = await access.writableNote(call, noteId);
    const writes: (() => Promise<unknown>)[] = [];
    for (const group of Map.groupBy(wanted, ({ type, name }) => `${type} ${name.toLowerCase()}`).values()) {
      const owned = await namesakes(call, note, group[0]!);
      const byValue = new Map(group.map((attribute) => [attribute.value ?? "", attribute]));
      const spare = replacing ? owned.filter(({ value }) => !byValue.has(value)) : [];
      for (const [value, given] of byValue) {
        const old = owned.find((attribute) => attribute.value === value) ?? spare.shift();
        const isInheritable = given.isInheritable ?? old?.isInheritable ?? false;
        const fields = { type: given.type, name: old?.name ?? given.name, value, isInheritable };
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
