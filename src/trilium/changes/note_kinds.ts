import { ConflictError, quote } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { NoteFields } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { fingerprintOf } from "../operations/create.ts";
import { destroy, revive } from "../operations/delete.ts";
import { updateNote } from "../operations/metadata.ts";
import { writeContent } from "../operations/write_content.ts";
import type { Kinds } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";

type Arrival = TriliumChange<"creation" | "undeletion">;

async function arrivalConflict(call: TriliumCall, { noteId, fingerprint }: Arrival): Promise<string | undefined> {
  if (fingerprint === undefined || fingerprint === await fingerprintOf(call, await access.writableNote(call, noteId))) {
    return;
  }
  return `Note ${noteId} has been edited, labelled, moved or given attachments or children since.`;
}

/** A note that we made or brought back may go again without the right to delete, as long as it is as we left it. */
function revertArrival(call: TriliumCall, change: Arrival): Promise<unknown> {
  // With the note's own lock too, so that no write of ours lands between the check and the deletion.
  return withLock(call, TREE, () =>
    withLock(call, change.noteId, async () => {
      const conflict = await arrivalConflict(call, change);
      if (conflict) throw new ConflictError(conflict);
      return await destroy(call, await access.writableNote(call, change.noteId));
    }));
}

export const NOTE_KINDS: Kinds<"content" | "metadata" | "creation" | "undeletion" | "deletion"> = {
  content: {
    describe: () => "changed the content",
    async conflict(call, { noteId, type, mime, afterHash }) {
      const note = await access.writableNote(call, noteId);
      // Under another type the earlier bytes would mean something else, and they go back unchecked.
      const same = note.blobId === afterHash && note.type === type && note.mime === mime;
      return same ? undefined : `The content of note ${noteId} has changed since.`;
    },
    revert: (call, { noteId, type, mime, before, afterHash }) =>
      writeContent(call, noteId, {
        rewrite(_, note) {
          if (note.type !== type || note.mime !== mime) throw access.changedSince(`Note ${noteId}`);
          return before;
        },
        expectedHash: afterHash,
        whole: true,
        restoring: true,
      }),
  },

  metadata: {
    describe: ({ after }) =>
      `set ${Object.entries(after).map(([name, value]) => `${name} to ${quote(value)}`).join(", ")}`,
    async conflict(call, { noteId, after }) {
      const note = await access.writableNote(call, noteId);
      const changed = (Object.keys(after) as (keyof NoteFields)[]).filter((name) => note[name] !== after[name]);
      return changed.length > 0 ? `The ${changed.join(" and ")} of note ${noteId} has changed since.` : undefined;
    },
    revert: (call, { noteId, before }) => updateNote(call, noteId, before),
  },

  creation: { describe: ({ title }) => `created ${quote(title)}`, conflict: arrivalConflict, revert: revertArrival },

  undeletion: {
    describe: () => "undeleted",
    conflict: arrivalConflict,
    revert: revertArrival,
    invalidate({ backend: { caches } }) {
      caches.inRoot.clear();
      caches.hidden = undefined;
    },
  },

  deletion: {
    describe: ({ noteId, titles }) => `deleted ${quote(titles[noteId]!)}`,
    conflict: async (call, { noteId }) => await call.notes.get(noteId) && `Note ${noteId} exists again.`,
    revert: (call, change) =>
      withLock(call, TREE, async () => {
        await access.assertMayRestore(call, change);
        await revive(call, change.noteId);
      }),
    invalidate({ grant, backend: { caches } }, { titles }) {
      caches.inRoot.clear();
      for (const [id, title] of Object.entries(titles).reverse()) caches.deletedTitles.set(rootKey(grant, id), title);
    },
  },
};
