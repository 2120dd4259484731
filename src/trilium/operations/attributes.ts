import * as access from "../access/mod.ts";
import { type AttributeFields, isPassword, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, NewAttribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { amendChange, applyChange, recordChange } from "../changes/apply.ts";
import { watchTemplateCopy } from "../changes/template_copy.ts";
import type { AttributeState, TriliumChange } from "../changes/types.ts";
import { inverseNameOf, inversesOf } from "./inverses.ts";

// Changes to a single attribute. The caller holds the note's lock.

/** An attribute as a caller names it: what is left out does not matter. */
export type AttributePattern = Pick<Attribute, "type" | "name"> & Partial<AttributeFields>;

function stateOf({ attributeId, noteId, type, name, value, isInheritable, position }: AttributeState): AttributeState {
  return { attributeId, noteId, type, name, value, isInheritable, position };
}

function twinIdsOf(note: Note, attribute: AttributeState): string[] {
  return ownedAttributes(note).filter((each) => isSameAttribute(each, attribute)).map((each) => each.attributeId);
}

type AttributeToAdd = Omit<NewAttribute, "noteId">;

export async function addAttribute(call: TriliumCall, note: Note, fields: AttributeToAdd): Promise<Attribute> {
  const { noteId } = note;
  await access.assertMayChange(call, note, fields, true);
  // Trilium chooses the id: it does not count an attribute that comes with one as new, and would not apply a template.
  const after = stateOf({ ...fields, noteId, attributeId: fields.attributeId ?? "" });
  const irreversible = access.isExclusion(fields) ? "Only the owner can remove #excludeFromLlm again." : undefined;
  const twinIds = twinIdsOf(note, after);
  const inverses = (await inversesOf(call, note, after)).map(stateOf);
  const watch = access.isTemplateRelation(fields) ? await watchTemplateCopy(call, noteId, after.value) : undefined;
  const unfilled = watch?.unfilled;
  const change: TriliumChange<"attribute"> = { kind: "attribute", noteId, after, twinIds, unfilled, irreversible };
  if (inverses.length > 0) change.inverses = inverses;
  const learnt = (stored: Attribute): { after: AttributeState } => ({ after: stateOf(stored) });
  const attribute = await applyChange(
    call,
    change,
    (writer) => writer.postAttribute({ ...after, attributeId: fields.attributeId }, twinIds),
    learnt,
  );
  if (watch) {
    for (const copy of await watch.copied()) recordChange(call, copy);
    amendChange(call, change, { unfilled: undefined });
  }
  return attribute;
}

export async function removeAttribute(call: TriliumCall, note: Note, attribute: AttributeState): Promise<void> {
  await access.assertMayChange(call, note, attribute, false);
  // The caller may hold the attribute as it is shown, without a password's value.
  const stored = note.attributes.find(({ attributeId }) => attributeId === attribute.attributeId) ?? attribute;
  const [before, twinIds] = [stateOf(stored), twinIdsOf(note, stored)];
  const change: TriliumChange<"attribute"> = { kind: "attribute", noteId: note.noteId, before, twinIds };
  if (inverseNameOf(note, stored)) change.inverses = (await inversesOf(call, note, stored)).map(stateOf);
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
  // Answering "unchanged" would confirm a guess at a password.
  if (isSameAttribute(attribute, fields) && !isPassword(fields)) return attribute;
  await access.assertMayReplace(call, note, attribute, fields);
  if (type === "label" && isSameAttribute({ ...attribute, value }, fields)) {
    const before = stateOf(attribute);
    const change = { kind: "attribute", noteId: note.noteId, before, after: { ...before, value } } as const;
    return await applyChange(call, change, (writer) => writer.patchLabel(attribute.attributeId, { value }));
  }
  // Removing a relation makes Trilium remove its inverse, and with that every twin of the relation.
  const isTwin = type === "relation" && isSameAttribute({ ...attribute, isInheritable }, fields);
  if (isTwin) await removeAttribute(call, note, attribute);
  const added = await addAttribute(call, note, { ...fields, position: attribute.position });
  if (!isTwin) await removeAttribute(call, note, attribute);
  return added;
}
