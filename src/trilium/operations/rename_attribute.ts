import { ConflictError, NotFoundError, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { toBytes } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import type { Renaming } from "../api/attribute_mentions.ts";
import { checkName, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import { isNamesake, parseDefinition } from "../api/definitions.ts";
import { EVERY_NOTE } from "../api/query/write.ts";
import type { Attribute, Note } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { replaceAttachmentContent } from "./attachments.ts";
import { addAttribute, removeAttribute, replaceAttribute } from "./attributes.ts";
import { assertInversesFollow, type Plan, planRenaming, type Step, type Unchanged } from "./rename_plan.ts";

export interface Renamed {
  /** How many attributes got the new name. */
  renamed: number;
  /** The notes whose definitions, settings or queries follow. */
  followed: Pick<Note, "noteId" | "title">[];
  unchanged: Unchanged[];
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

/** Without a type, the name must be a label's or a relation's only, in the notes under `top`. */
async function typeOf(call: TriliumCall, notes: Note[], top: Note, name: string): Promise<Attribute["type"]> {
  const types = new Set<Attribute["type"]>();
  for (const note of notes) {
    const attributes = ownedAttributes(note);
    const known = [...attributes, ...attributes.flatMap((attribute) => parseDefinition(attribute) ?? [])];
    for (const { type } of known.filter((each) => isNamesake(each, { type: each.type, name }))) {
      if (await access.isUnder(call, note, top.noteId)) types.add(type);
    }
  }
  if (types.size > 1) throw new UserError(`Both #${name} and ~${name} are in use. Say which with type.`);
  return [...types][0] ?? "label";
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
    const renaming = { type: request.type ?? await typeOf(call, notes, top, name), name, newName };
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
