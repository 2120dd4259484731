import { ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { formatAttribute, isPassword, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import type { Attribute, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { addAttribute, removeAttribute, replaceAttribute } from "../operations/attributes.ts";
import { inverseNameOf, inversesOf, isInverse, removeNewInverses } from "../operations/inverses.ts";
import { partOf } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { AttributeState, TriliumChange } from "./types.ts";

async function shown(call: TriliumCall, attribute: AttributeState): Promise<string> {
  if (attribute.type === "relation") return `~${attribute.name} to ${await access.nameOf(call, attribute.value)}`;
  return isPassword(attribute) ? `#${attribute.name}` : formatAttribute(attribute);
}

type AttributeChange = TriliumChange<"attribute">;

/** Trilium makes an inverse relation again under a new id, so an equal one that has come since counts as ours. */
function findAdded(note: Note, { after, twinIds = [] }: AttributeChange): Attribute | undefined {
  const owned = ownedAttributes(note);
  const mayHaveNewId = after!.type === "relation" || !after!.attributeId;
  return owned.find(({ attributeId }) => attributeId === after!.attributeId) ??
    owned.find((each) => mayHaveNewId && isSameAttribute(each, after!) && !twinIds.includes(each.attributeId));
}

async function takeBackAddition(call: TriliumCall, note: Note, change: AttributeChange): Promise<void> {
  const { inverses = [], twinIds = [] } = change;
  const added = findAdded(note, change);
  if (!added) throw access.changedSince(`An attribute of note ${note.noteId}`);
  const doomed = await inversesOf(call, note, added);
  await removeAttribute(call, note, added);
  for (const inverse of inverses.filter((each) => doomed.some((other) => isSameAttribute(each, other)))) {
    const target = await access.writableNote(call, inverse.noteId);
    // Where the target defines the inverse too, it would bring the relation back.
    if (twinIds.length > 0 || !inverseNameOf(target, inverse)) await addAttribute(call, target, inverse);
  }
}

/** A removed attribute comes back with its id, which earlier operations may still name. */
async function takeBackRemoval(call: TriliumCall, note: Note, change: AttributeChange): Promise<void> {
  const { before, twinIds, inverses } = change;
  const lacksInverse = inverses?.length === 0 && (await inversesOf(call, note, before!)).length === 0;
  const remade = findAdded(note, { kind: "attribute", noteId: note.noteId, after: before, twinIds });
  if (remade && await isInverse(call, note, remade)) await removeAttribute(call, note, remade);
  await addAttribute(call, await access.writableNote(call, note.noteId), before!);
  if (lacksInverse) await removeNewInverses(call, before!);
  // Trilium makes the inverse again by itself, unless the target inherits one for now.
  for (const inverse of inverses ?? []) {
    const target = await access.writableNote(call, inverse.noteId);
    const isBack = ownedAttributes(target).some(({ name, value }) => name === inverse.name && value === inverse.value);
    if (!isBack) await addAttribute(call, target, inverse);
  }
}

export const ATTRIBUTE_KINDS: Kinds<"attribute"> = {
  attribute: {
    async describe(call, { before, after }) {
      if (!before || !after) return `${after ? "added" : "removed"} ${await shown(call, (after ?? before)!)}`;
      return `changed ${await shown(call, before)} to ${await shown(call, after)}`;
    },
    footprint({ noteId, before, after }) {
      const { attributeId, type, value } = (after ?? before)!;
      const { touches, needs } = partOf(noteId, `attribute ${attributeId}`);
      // A relation goes with its target, and its inverse with it.
      return type === "label"
        ? { touches, needs }
        : { touches: [...touches, `within ${value}`], needs: [...needs, `note ${value}`] };
    },
    async findApplied(call, change) {
      const { noteId, before, after } = change;
      const note = await call.notes.get(noteId);
      if (before) {
        const owned = note ? ownedAttributes(note) : [];
        return owned.some((each) => each.attributeId === before.attributeId && isSameAttribute(each, before))
          ? undefined
          : change;
      }
      const added = note && findAdded(note, change);
      return added && { ...change, after: { ...after!, attributeId: added.attributeId } };
    },
    async conflict(call, change) {
      const { noteId, before, after } = change;
      const note = await access.writableNote(call, noteId);
      const current = after ? findAdded(note, change) : await ifFound(call.etapi.attribute(before!.attributeId));
      const same = after ? current && isSameAttribute(current, after) : !current;
      return same ? undefined : `An attribute of note ${noteId} has changed since.`;
    },
    revert: (call, change) =>
      withLock(call, change.noteId, async () => {
        const { noteId, before, after } = change;
        const note = await access.writableNote(call, noteId);
        if (!after) await takeBackRemoval(call, note, change);
        else if (!before) await takeBackAddition(call, note, change);
        else await replaceAttribute(call, note, after, before);
      }),
    invalidate({ backend }, { after }) {
      if (after && access.isExclusion(after)) backend.caches.hidden = undefined;
    },
  },
};
