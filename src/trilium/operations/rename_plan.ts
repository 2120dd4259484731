import { UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { afterRenaming, type Renaming, tableAfterRenaming } from "../api/attribute_mentions.ts";
import { type AttributeFields, formatAttribute, isSameAttribute, labelOf, ownedAttributes } from "../api/attributes.ts";
import { definitionsIn, isNamesake, parseDefinition } from "../api/definitions.ts";
import { isSystemId } from "../api/ids.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { fieldsOf, groupingOf, viewTypeOf } from "./fields.ts";
import { storedContent } from "./stored_content.ts";

// All that renaming an attribute has to change, found and checked before the first write.

/** A note that goes on using the old name. */
export type Unchanged = Pick<Note, "noteId" | "title"> & { reason: string };

/** One attribute's change. Without `old` it is only added; with `isDuplicate` the note has `next` already. */
export type Step = { note: Note; old?: Attribute; next: AttributeFields; isDuplicate?: boolean };
type Layout = { note: Note; attachmentId: string; expectedHash: string; json: string };
/** `uses` are the attribute itself, `mentions` the labels that name it. */
export type Plan = { uses: Step[]; mentions: Step[]; layouts: Layout[]; unchanged: Unchanged[] };

async function stepsOf(call: TriliumCall, note: Note, renaming: Renaming): Promise<Step[]> {
  const steps: Step[] = [];
  const owned = ownedAttributes(note);
  for (const old of owned) {
    const next = afterRenaming(old, renaming);
    if (isSameAttribute(old, next) || !await access.isTargetKnown(call, old)) continue;
    steps.push({ note, old, next, isDuplicate: owned.some((each) => isSameAttribute(each, next)) });
  }
  // A board that groups by the default name has no label to change.
  if (viewTypeOf(note) === "board" && !labelOf(note, "board:groupBy") && isNamesake(groupingOf(note), renaming)) {
    steps.push({ note, next: { type: "label", name: "board:groupBy", value: renaming.newName, isInheritable: false } });
  }
  return steps;
}

/** The renaming must not leave a note with two definitions of one name, or two values of a single field. */
async function assertNoClash(call: TriliumCall, { note, old, next, isDuplicate }: Step): Promise<void> {
  if (!old || isDuplicate || isNamesake(old, next)) return;
  const rival = ownedAttributes(note).find((each) => isNamesake(each, next) && each.value !== next.value);
  if (!rival || !await access.isTargetKnown(call, rival)) return;
  const fieldOf = await fieldsOf(call, note);
  if (!parseDefinition(next) && !fieldOf(old)?.isSingle && !fieldOf(next)?.isSingle) return;
  throw new UserError(
    `Note ${note.noteId} has both ${formatAttribute(old)} and ${
      formatAttribute(rival)
    }, and can have only one. Remove one first.`,
  );
}

async function layoutOf(call: TriliumCall, note: Note, renaming: Renaming): Promise<Layout[]> {
  const file = (await call.etapi.attachments(note.noteId)).find(({ title }) => title === "table.json");
  if (!file) return [];
  const stored = toText(await storedContent(call, file));
  const json = tableAfterRenaming(stored, renaming);
  return json === stored ? [] : [{ note, attachmentId: file.attachmentId, expectedHash: file.blobId, json }];
}

export async function planRenaming(call: TriliumCall, notes: Note[], top: Note, renaming: Renaming): Promise<Plan> {
  const plan: Plan = { uses: [], mentions: [], layouts: [], unchanged: [] };
  for (const note of notes) {
    const steps = await stepsOf(call, note, renaming);
    const isTable = viewTypeOf(note) === "table";
    if (steps.length === 0 && !isTable) continue;
    const isUse = ({ old }: Step): boolean => old !== undefined && isNamesake(old, renaming);
    const isInside = await access.isUnder(call, note, top.noteId);
    if (!isInside && steps.every(isUse)) continue;
    const reason = !isInside ? "It lies outside ancestorNoteId." : await access.obstacleTo(call, note, async () => {
      for (const { old, next } of steps) await access.assertMayReplace(call, note, old ?? next, next);
    });
    if (reason) {
      if (steps.length > 0) plan.unchanged.push({ noteId: note.noteId, title: note.title, reason });
      continue;
    }
    for (const step of steps) {
      await assertNoClash(call, step);
      (isUse(step) ? plan.uses : plan.mentions).push(step);
    }
    if (isTable) plan.layouts.push(...await layoutOf(call, note, renaming));
  }
  const builtIn = plan.uses.flatMap(({ note }) => note.attributes).filter((attribute) =>
    isSystemId(attribute.noteId) && !isSameAttribute(attribute, afterRenaming(attribute, renaming))
  );
  for (const { noteId, title } of await access.notesById(call, [...new Set(builtIn.map(({ noteId }) => noteId))])) {
    plan.unchanged.push({ noteId, title, reason: "This built-in template goes on showing a field of the old name." });
  }
  return plan;
}

/** While its definition stays, removing the old relation would make Trilium remove its inverse. */
export function assertInversesFollow({ uses, mentions }: Plan): void {
  const following = new Set(mentions.map(({ old }) => old?.attributeId));
  for (const { note, old } of uses) {
    const staying = note.attributes.filter(({ attributeId }) => !following.has(attributeId));
    if (definitionsIn(staying).some((definition) => definition.inverse && isNamesake(definition, old!))) {
      throw new UserError(
        `~${
          old!.name
        } on note ${note.noteId} has an inverse, whose definition this call cannot change. Widen ancestorNoteId.`,
      );
    }
  }
}
