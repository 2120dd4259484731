import { ConflictError, NotFoundError, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { afterRenaming, type Renaming, tableAfterRenaming } from "../api/attribute_mentions.ts";
import {
  type AttributeFields,
  checkName,
  formatAttribute,
  isSameAttribute,
  labelOf,
  ownedAttributes,
} from "../api/attributes.ts";
import { definitionsIn, isNamesake, parseDefinition } from "../api/definitions.ts";
import { EVERY_NOTE } from "../api/query/write.ts";
import type { Attribute, Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { replaceAttachmentContent } from "./attachments.ts";
import { addAttribute, removeAttribute, replaceAttribute } from "./attributes.ts";
import { fieldsOf, groupingOf, viewTypeOf } from "./fields.ts";

type Named = Pick<Note, "noteId" | "title">;

export interface Renamed {
  /** How many attributes got the new name. */
  renamed: number;
  /** The notes whose definitions, settings or queries follow. */
  followed: Named[];
  /** Those that still use the old name. */
  unchanged: (Named & { reason: string })[];
}

/** One attribute's change. Without `old` it is only added; with `isDuplicate` the note has `next` already. */
type Step = { note: Note; old?: Attribute; next: AttributeFields; isDuplicate?: boolean };
type Layout = { note: Note; attachmentId: string; expectedHash: string; json: string };
/** `uses` are the attribute itself, `mentions` the labels that name it. */
type Plan = { uses: Step[]; mentions: Step[]; layouts: Layout[]; unchanged: Renamed["unchanged"] };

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
  const stored = toText(await call.etapi.attachmentContent(file.attachmentId));
  const json = tableAfterRenaming(stored, renaming);
  return json === stored ? [] : [{ note, attachmentId: file.attachmentId, expectedHash: file.blobId, json }];
}

async function planRenaming(call: TriliumCall, notes: Note[], top: Note, renaming: Renaming): Promise<Plan> {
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
  return plan;
}

/** While its definition stays, removing the old relation would make Trilium remove its inverse. */
function assertInversesFollow({ uses, mentions }: Plan): void {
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

async function carryOut(call: TriliumCall, { uses, mentions, layouts }: Plan): Promise<void> {
  const total = 2 * uses.length + mentions.length;
  let done = 0;
  const each = async (steps: Step[], write: (step: Step) => Promise<unknown> | undefined): Promise<void> => {
    for (const step of steps) {
      const { note: { noteId }, old } = step;
      await withLock(call, noteId, async () => {
        const note = await access.writableNote(call, noteId);
        if (old && !note.attributes.some((now) => now.attributeId === old.attributeId && isSameAttribute(now, old))) {
          throw new ConflictError(`An attribute of note ${noteId} was changed during the renaming. Try again.`);
        }
        await write({ ...step, note });
      });
      call.progress(++done, total);
    }
  };
  // In this order a relation is added and removed while no definition describes it, so Trilium leaves its inverse alone.
  // The same holds backwards, for an undo.
  await each(
    uses,
    ({ note, old, next, isDuplicate }) =>
      isDuplicate ? undefined : addAttribute(call, note, { ...next, position: old!.position }),
  );
  await each(
    mentions,
    ({ note, old, next, isDuplicate }) =>
      !old
        ? addAttribute(call, note, next)
        : isDuplicate
        ? removeAttribute(call, note, old)
        : replaceAttribute(call, note, old, next),
  );
  await each(uses, ({ note, old }) => removeAttribute(call, note, old!));
  for (const { attachmentId, expectedHash, json } of layouts) {
    await replaceAttachmentContent(call, attachmentId, { bytes: toBytes(json), expectedHash });
  }
}

type RenameRequest = Pick<Renaming, "name" | "newName"> & {
  type?: Attribute["type"];
  ancestorNoteId?: string;
  dryRun?: boolean;
};

/** Without a type, the name must be a label's or a relation's only. */
function typeOf(notes: Note[], { name, type }: RenameRequest): Attribute["type"] {
  const attributes = notes.flatMap(ownedAttributes);
  const known = [...attributes, ...attributes.flatMap((attribute) => parseDefinition(attribute) ?? [])];
  const types = (["label", "relation"] as const).filter((type) =>
    known.some((each) => isNamesake(each, { type, name }))
  );
  if (!type && types.length > 1) throw new UserError(`Both #${name} and ~${name} are in use. Say which with type.`);
  return type ?? types[0] ?? "label";
}

/** Names that Trilium's calendar and map read, and that no setting of the collection can change. */
const READ_BY_VIEWS = /^(?:(?:start|end)(?:Date|Time)|recurrence|geolocation)$/i;

export function renameAttribute(call: TriliumCall, request: RenameRequest): Promise<Renamed> {
  const { name, newName, ancestorNoteId = "root", dryRun } = request;
  checkName(name);
  checkName(newName);
  if (name === newName) throw new UserError("newName is the same as name.");
  return withLock(call, TREE, async () => {
    const top = await access.visibleNote(call, ancestorNoteId);
    const notes = await access.visibleMatches(call, EVERY_NOTE);
    const renaming = { type: typeOf(notes, request), name, newName };
    await access.assertRenamable(call, top, renaming);
    const plan = await planRenaming(call, notes, top, renaming);
    const { uses, mentions, layouts, unchanged } = plan;
    if (uses.length === 0 && !mentions.some(({ old, next }) => old && old.name !== next.name)) {
      const [blocked] = unchanged.filter(({ reason }) => !reason.includes("ancestorNoteId"));
      throw blocked
        ? new UserError(blocked.reason)
        : new NotFoundError(`No note there has a ${renaming.type} ${name} of its own.`);
    }
    const count = new Set([...uses, ...mentions].map(({ note }) => note)).size;
    if (count > BULK_NOTES) {
      throw new UserError(
        `That would change ${count} notes, and one change takes ${BULK_NOTES} at most. Use ancestorNoteId.`,
      );
    }
    assertInversesFollow(plan);
    if (READ_BY_VIEWS.test(name)) {
      call.notices.add(`Calendars and maps read #${name}, and will not find it under the new name.`);
    }
    if (!dryRun) {
      call.operation.isIndivisible = true;
      await withRollback(call, () => carryOut(call, plan));
    }
    const followed = [...new Set([...mentions, ...layouts].map(({ note }) => note))];
    return { renamed: uses.length, followed: followed.map(({ noteId, title }) => ({ noteId, title })), unchanged };
  });
}
