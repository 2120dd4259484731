import { ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { formatAttribute, isSameAttribute } from "../api/attributes.ts";
import { withLock } from "../backend.ts";
import { addAttribute, removeAttribute, replaceAttribute } from "../operations/attributes.ts";
import type { Kinds } from "./kinds.ts";

export const ATTRIBUTE_KINDS: Kinds<"attribute"> = {
  attribute: {
    describe: ({ before, after }) =>
      after ? `${before ? "set" : "added"} ${formatAttribute(after)}` : `removed ${formatAttribute(before!)}`,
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
