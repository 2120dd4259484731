import * as access from "../access/mod.ts";
import { isLink, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";

// Trilium undeletes a relation before its inverse, so it makes a new inverse just before the old one comes back.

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
      const isInverse = relations.some(({ noteId, value }) => noteId === twins[0]!.value && value === twins[0]!.noteId);
      if (!isInverse) return [];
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
