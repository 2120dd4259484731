import * as access from "../access/mod.ts";
import { isLink, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import { definitionsIn, isNamesake } from "../api/definitions.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";

// A definition such as #relation:sells="inverse=soldBy" has Trilium add and remove the opposite relation by itself. It
// undeletes a relation before its inverse, so it makes a new inverse just before the old one comes back.

type Relation = Pick<Attribute, "type" | "name" | "value">;

/** The name of the relation that Trilium keeps on the target of this one. */
export function inverseNameOf(owner: Note, relation: Relation): string | undefined {
  return definitionsIn(owner.attributes).find((definition) => isNamesake(definition, relation))?.inverse;
}

async function relationsBack(call: TriliumCall, owner: Note, relation: Relation): Promise<[Note, Attribute][]> {
  const target = relation.type === "relation" ? await call.notes.get(relation.value) : undefined;
  return target
    ? relationsOf([target]).filter(({ value }) => value === owner.noteId).map((back) => [target, back])
    : [];
}

/** The relations that Trilium removes together with this one. */
export async function inversesOf(call: TriliumCall, owner: Note, relation: Relation): Promise<Attribute[]> {
  const name = inverseNameOf(owner, relation);
  return name
    ? (await relationsBack(call, owner, relation)).map(([, back]) => back).filter((back) => back.name === name)
    : [];
}

/** Whether Trilium makes this relation by itself, as the inverse of another. */
export async function isInverse(call: TriliumCall, owner: Note, relation: Relation): Promise<boolean> {
  return (await relationsBack(call, owner, relation)).some((back) => inverseNameOf(...back) === relation.name);
}

/** For a relation that has come back, and had no inverse when it went: Trilium has made one all the same. */
export async function removeNewInverses(call: TriliumCall, relation: Relation & { noteId: string }): Promise<void> {
  const owner = await call.notes.get(relation.noteId);
  for (const inverse of owner ? await inversesOf(call, owner, relation) : []) {
    // Where the target defines the inverse too, the relation would go with it.
    if (inverseNameOf(await call.etapi.note(inverse.noteId), inverse)) continue;
    await sendUnrecorded(call, (writer) => writer.deleteAttribute(inverse.attributeId));
  }
}

const relationsOf = (notes: Note[]): Attribute[] =>
  notes.flatMap(ownedAttributes).filter((attribute) => attribute.type === "relation" && !isLink(attribute));

/** The relations between these notes and the notes that they relate to, in both directions. */
export async function relationsAround(call: TriliumCall, notes: Note[]): Promise<Attribute[]> {
  const ids = new Set(notes.map(({ noteId }) => noteId));
  const outgoing = relationsOf(notes);
  const targetIds = new Set(outgoing.map(({ value }) => value)).difference(ids);
  return [
    ...outgoing,
    ...relationsOf(await access.notesById(call, [...targetIds])).filter(({ value }) => ids.has(value)),
  ];
}

function doubledAmong(relations: Attribute[], knownIds: string[]): Attribute[] {
  return Map.groupBy(relations, ({ noteId, name, value }) => `${noteId} ${name} ${value}`).values()
    .filter((twins) => twins.length > 1)
    .flatMap((twins) => {
      const unknown = twins.filter(({ attributeId }) => !knownIds.includes(attributeId));
      const isMutual = relations.some(({ noteId, value }) => noteId === twins[0]!.value && value === twins[0]!.noteId);
      if (!isMutual) return [];
      // Without a known twin to go by, one is taken to be Trilium's doing.
      return unknown.length < twins.length ? unknown : unknown.slice(0, 1);
    }).toArray();
}

/** `knownIds` are the relations from before the deletion, where the journal has them. */
export async function removeDoubledInverses(call: TriliumCall, top: Note, knownIds: string[] = []): Promise<void> {
  const relations = await relationsAround(call, await access.subtreeOf(call, top));
  const doubled = doubledAmong(relations, knownIds);
  for (const { attributeId } of doubled) await sendUnrecorded(call, (writer) => writer.deleteAttribute(attributeId));
  // Where both sides define the inverse, removing the double takes the whole pair with it.
  const ends = new Set(doubled.flatMap(({ noteId, value }) => [noteId, value]));
  for (const relation of relations.filter((each) => ends.has(each.noteId) && !doubled.includes(each))) {
    const { attributeId, noteId, type, name, value, isInheritable, position } = relation;
    if (relationsOf([await call.etapi.note(noteId)]).some((owned) => isSameAttribute(owned, relation))) continue;
    const fields = { attributeId, noteId, type, name, value, isInheritable, position };
    await sendUnrecorded(call, (writer) => writer.postAttribute(fields));
  }
}
