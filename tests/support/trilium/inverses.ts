// A definition such as #relation:shop="inverse=sells" has Trilium keep the opposite relation on each target.
import type { Attribute } from "./model.ts";
import type { Store } from "./store.ts";

function inverseNames(store: Store, { noteId, type, name, value }: Attribute): string[] {
  if (type !== "relation" || !store.notes.has(value)) return [];
  return store.attributesOf(store.note(noteId))
    .filter((definition) => definition.type === "label" && definition.name === `relation:${name}`)
    .flatMap((definition) => /(?:^|,)\s*inverse[^=,]*=([^,=]+)/.exec(definition.value)?.[1]?.trim() || []);
}

const isRelation = (name: string, targetId: string) => (attribute: Attribute) =>
  attribute.type === "relation" && attribute.name === name && attribute.value === targetId;

export function addInverses(store: Store, relation: Attribute): void {
  const { noteId, value, isInheritable } = relation;
  for (const name of inverseNames(store, relation)) {
    if (store.attributesOf(store.note(value)).some(isRelation(name, noteId))) continue;
    addInverses(store, store.putAttribute({ noteId: value, type: "relation", name, value: noteId, isInheritable }));
  }
}

export function removeWithInverses(store: Store, attribute: Attribute): void {
  store.removeAttribute(attribute);
  for (const name of inverseNames(store, attribute)) {
    for (const inverse of store.note(attribute.value).attributes.filter(isRelation(name, attribute.noteId))) {
      if (store.attributes.has(inverse.attributeId)) removeWithInverses(store, inverse);
    }
  }
}
