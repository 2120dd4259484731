import * as access from "../access/mod.ts";
import { type AttributeFields, formatAttribute, isLink, ownedAttributes, withoutPassword } from "../api/attributes.ts";
import { definitionsIn, isNamesake } from "../api/definitions.ts";
import type { Attribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { addAttribute } from "./attributes.ts";
import { fieldsOf } from "./fields.ts";

// The attributes of a merged note, and the relations that point at it. They are only added: the earlier ones go with the
// deleted note, and come back with it.

/** These say what one note is, or how it is filed, and would be wrong on another. */
const OWN_TO_A_NOTE =
  /^(?:archived|template|inbox|clipperInbox|calendarRoot|(?:date|week|month|quarter|year)Note|excludeFromLlm|top|bottom|readOnly)$/i;
/** Of these Trilium reads only the first. */
const READ_ONCE =
  /^(?:iconClass|color|viewType|sorted|sortDirection|language|geolocation|(?:start|end)(?:Date|Time)|(?:label|relation|board|calendar):.*)$/i;

/** An attribute for `note` to get. */
export type Grafted = { note: Note; fields: AttributeFields };

export function graft(note: Note, { type, name, value, isInheritable }: AttributeFields): Grafted {
  return { note, fields: { type, name, value, isInheritable } };
}

const isSameValue = (a: AttributeFields, b: AttributeFields): boolean => isNamesake(a, b) && a.value === b.value;

type Brought = { grafts: Grafted[]; left: string[] };

/** Which of the sources' own attributes the target gets, and which it does not although they differ from its own. */
export async function planAttributesFrom(call: TriliumCall, sources: Note[], target: Note): Promise<Brought> {
  const merged = new Set([target, ...sources].map(({ noteId }) => noteId));
  const offered: Attribute[] = [];
  for (const attribute of sources.flatMap(ownedAttributes)) {
    const isDerived = isLink(attribute) || attribute.name === "internalBookmark";
    if (isDerived || (attribute.type === "relation" && merged.has(attribute.value))) continue;
    if (await access.isTargetKnown(call, attribute)) offered.push(attribute);
  }
  const fieldOf = await fieldsOf(call, target);
  const defined = definitionsIn([
    ...offered,
    ...(await Promise.all(sources.map((each) => access.shownAttributes(call, each)))).flat(),
  ]);
  const held: AttributeFields[] = ownedAttributes(target);
  const brought: Brought = { grafts: [], left: [] };
  for (const attribute of offered) {
    if (held.some((each) => isSameValue(each, attribute))) continue;
    const field = fieldOf(attribute) ?? defined.find((definition) => isNamesake(definition, attribute));
    const isSingle = field?.isSingle || READ_ONCE.test(attribute.name) || access.isTemplateRelation(attribute);
    const isTaken = isSingle && held.some((each) => isNamesake(each, attribute));
    const isGuarded = await access.obstacleTo(
      call,
      target,
      () => access.assertMayChange(call, target, attribute, true),
    );
    // A guarded value may be a password, so it is not shown.
    if (isGuarded) brought.left.push(formatAttribute({ ...attribute, value: "" }));
    else if (isTaken || (attribute.type === "label" && OWN_TO_A_NOTE.test(attribute.name))) {
      brought.left.push(formatAttribute(withoutPassword(attribute)));
    } else {
      held.push(attribute);
      brought.grafts.push(graft(target, attribute));
    }
  }
  return brought;
}

/** Adds those that are still missing. Trilium adds a relation's inverse itself, so relations that have one come first. */
export async function addGrafts(call: TriliumCall, grafts: Grafted[], onEach: () => void): Promise<void> {
  const rank = ({ note, fields }: Grafted): number =>
    fields.type === "label"
      ? 0
      : definitionsIn(note.attributes).some((each) => isNamesake(each, fields) && each.inverse)
      ? 1
      : 2;
  for (const { note: { noteId }, fields } of grafts.toSorted((a, b) => rank(a) - rank(b))) {
    await withLock(call, noteId, async () => {
      const note = await access.writableNote(call, noteId);
      if (!ownedAttributes(note).some((each) => isSameValue(each, fields))) await addAttribute(call, note, fields);
    });
    onEach();
  }
}
