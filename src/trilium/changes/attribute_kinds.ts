import { ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { formatAttribute, isPassword, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { addAttribute, removeAttribute, replaceAttribute } from "../operations/attributes.ts";
import { partOf } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { AttributeState } from "./types.ts";

async function shown(call: TriliumCall, attribute: AttributeState): Promise<string> {
  if (attribute.type === "relation") return `~${attribute.name} to ${await access.nameOf(call, attribute.value)}`;
  return isPassword(attribute) ? `#${attribute.name}` : formatAttribute(attribute);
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
      const { noteId, before, after, twinIds = [] } = change;
      const note = await call.notes.get(noteId);
      const owned = note ? ownedAttributes(note) : [];
      if (before) {
        return owned.some((each) => each.attributeId === before.attributeId && isSameAttribute(each, before))
          ? undefined
          : change;
      }
      const added = owned.find((each) =>
        after!.attributeId
          ? each.attributeId === after!.attributeId
          : isSameAttribute(each, after!) && !twinIds.includes(each.attributeId)
      );
      return added && { ...change, after: { ...after!, attributeId: added.attributeId } };
    },
    async conflict(call, { noteId, before, after }) {
      await access.writableNote(call, noteId);
      const current = await ifFound(call.etapi.attribute((after ?? before)!.attributeId));
      const same = after ? current?.noteId === noteId && isSameAttribute(current, after) : !current;
      return same ? undefined : `An attribute of note ${noteId} has changed since.`;
    },
    revert: (call, { noteId, before, after }) =>
      withLock(call, noteId, async () => {
        const note = await access.writableNote(call, noteId);
        // A removed attribute comes back with its id, which earlier operations may still name.
        if (!after) await addAttribute(call, note, before!);
        else if (!before) await removeAttribute(call, note, after);
        else await replaceAttribute(call, note, after, before);
      }),
    invalidate({ backend }, { after }) {
      if (after && access.isExclusion(after)) backend.caches.hidden = undefined;
    },
  },
};
