import { ifFound, UserError } from "../../../core/errors.ts";
import { formatAttribute, isLink, ownedAttributes } from "../../../trilium/attributes.ts";
import type { Attribute, NewAttribute, Note } from "../../../trilium/types.ts";
import { assertMayChange, checkName, isExclusion } from "../access/attribute_rules.ts";
import { shownAttributes } from "../access/hidden.ts";
import { isTemplateRelation } from "../access/templates.ts";
import { assertMayDelete, assertWritable, resolveId, writableNote } from "../access/visibility.ts";
import { isTargetKnown, visibleAttribute } from "../read/notes.ts";
import type { Session } from "../session.ts";

export type AttributeFields = Pick<Attribute, "type" | "name" | "value" | "isInheritable">;

/** An attribute as a caller names it: what is left out does not matter. */
export type AttributePattern = Pick<Attribute, "type" | "name"> & Partial<AttributeFields>;

function isSame(a: AttributeFields, b: AttributeFields): boolean {
  return a.type === b.type && a.name === b.name && a.value === b.value && a.isInheritable === b.isInheritable;
}

function resolved<T extends AttributePattern>(session: Session, attribute: T): T {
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

async function add(session: Session, note: Note, fields: Omit<NewAttribute, "noteId">): Promise<Attribute> {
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

async function remove(session: Session, note: Note, attribute: Attribute): Promise<void> {
  await assertMayChange(session, note, attribute, false);
  await session.etapi.deleteAttribute(attribute.attributeId);
  // It comes back with its id, which earlier operations may still name.
  record(session, note.noteId, attribute.attributeId, (undoing, current) => add(undoing, current, attribute));
}

async function assertMayReplace(
  session: Session,
  note: Note,
  attribute: Attribute,
  fields: AttributeFields,
): Promise<void> {
  await assertMayChange(session, note, attribute, false);
  await assertMayChange(session, note, fields, true);
}

/** Trilium patches only a label's value. For anything else a new attribute takes the old one's place. */
async function replace(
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

/** The note's own attributes of this type and name, in any letter case, apart from relations to hidden notes. */
async function namesakes(session: Session, note: Note, { type, name }: AttributePattern): Promise<Attribute[]> {
  const found: Attribute[] = [];
  for (const owned of ownedAttributes(note)) {
    const matches = owned.type === type && owned.name.toLowerCase() === name.toLowerCase();
    if (matches && await isTargetKnown(session, owned)) found.push(owned);
  }
  return found;
}

/**
 * Gives a note each attribute that it lacks. With `replacing`, its other values of the same names go. Every rule is checked
 * before the first change. Gives whether anything changed, or would.
 */
export function setAttributes(
  session: Session,
  noteId: string,
  given: AttributePattern[],
  { replacing, dryRun }: { replacing: boolean; dryRun: boolean },
): Promise<boolean> {
  const wanted = given.map((attribute) => resolved(session, attribute));
  return session.exclusively(resolveId(session, noteId), async () => {
    const note = await writableNote(session, noteId);
    const steps: (() => Promise<unknown>)[] = [];
    for (const group of Map.groupBy(wanted, ({ type, name }) => `${type} ${name.toLowerCase()}`).values()) {
      const owned = await namesakes(session, note, group[0]!);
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
        if (old && isSame(old, fields)) continue;
        await (old ? assertMayReplace(session, note, old, fields) : assertMayChange(session, note, fields, true));
        steps.push(() => old ? replace(session, note, old, fields) : add(session, note, fields));
      }
      for (const old of spare) {
        await assertMayChange(session, note, old, false);
        steps.push(() => remove(session, note, old));
      }
    }
    if (!dryRun) { for (const step of steps) await step(); }
    return steps.length > 0;
  });
}

/** Removes a note's own attributes that match. Gives whether anything changed, or would. */
export function removeAttributes(
  session: Session,
  noteId: string,
  given: AttributePattern[],
  { dryRun }: { dryRun: boolean },
): Promise<boolean> {
  assertMayDelete(session);
  const patterns = given.map((attribute) => resolved(session, attribute));
  const matches = (attribute: Attribute, { type, name, value }: AttributePattern): boolean =>
    attribute.type === type && attribute.name.toLowerCase() === name.toLowerCase() &&
    (value ?? attribute.value) === attribute.value;
  return session.exclusively(resolveId(session, noteId), async () => {
    const note = await writableNote(session, noteId);
    const matching = (await shownAttributes(session, note))
      .filter((attribute) => !isLink(attribute) && patterns.some((pattern) => matches(attribute, pattern)));
    const owned = matching.filter((attribute) => attribute.noteId === note.noteId);
    const [inherited] = matching;
    if (inherited && owned.length === 0) {
      throw new UserError(`It inherits ${formatAttribute(inherited)} from note ${inherited.noteId}; remove it there.`);
    }
    for (const attribute of owned) await assertMayChange(session, note, attribute, false);
    if (!dryRun) { for (const attribute of owned) await remove(session, note, attribute); }
    return owned.length > 0;
  });
}
