import { UserError } from "../../lib/errors.ts";
import { formatAttribute, isLink, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import { assertMayChange } from "../access/attribute_rules.ts";
import { shownAttributes } from "../access/hidden.ts";
import { assertMayDelete, resolveId, writableNote } from "../access/visibility.ts";
import { isTargetKnown } from "./read_notes.ts";
import type { Session } from "../session.ts";
import { add, assertMayReplace, type AttributePattern, isSame, remove, replace, resolved } from "./attribute_steps.ts";

// A note's attributes by name.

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
