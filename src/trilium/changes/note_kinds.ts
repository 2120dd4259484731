import { ConflictError, quote } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import type { NoteFields } from "../api/types.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { destroy, revive, waitForGhostTimers } from "../operations/delete.ts";
import { EDITED_SINCE, hasFingerprint } from "../operations/fingerprint.ts";
import { updateNote } from "../operations/metadata.ts";
import { viewOf } from "./content_kind.ts";
import { partOf, wholeNotes } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";

type Arrival = TriliumChange<"creation" | "undeletion">;

const namesOf = (fields: NoteFields): (keyof NoteFields)[] => Object.keys(fields) as (keyof NoteFields)[];

/** A note that was left unfinished has been given its fingerprint by now: see unfinished.ts. */
async function findArrival<C extends Arrival>(call: TriliumCall, change: C): Promise<C | undefined> {
  return await call.notes.get(change.noteId) && { fingerprint: EDITED_SINCE, ...change };
}

async function arrivalConflict(call: TriliumCall, change: Arrival): Promise<string | undefined> {
  const { noteId, fingerprint } = change;
  if (fingerprint === undefined) return;
  const ignoredIds = change.kind === "creation" ? change.companionIds : [];
  if (await hasFingerprint(call, await access.writableNote(call, noteId), fingerprint, ignoredIds)) return;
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

export const NOTE_KINDS: Kinds<"metadata" | "creation" | "undeletion" | "deletion"> = {
  metadata: {
    describe: (_call, { before, after }) =>
      namesOf(after).map((name) => `changed ${name} from ${quote(before[name]!)} to ${quote(after[name]!)}`).join(", "),
    footprint({ noteId, after }) {
      const { touches, needs } = partOf(noteId, "metadata");
      // Content is judged under its type, but a type is judged whatever the content.
      return {
        touches: after.type || after.mime ? [...touches, ...partOf(noteId, "content").touches] : touches,
        needs,
      };
    },
    async findApplied(call, change) {
      const note = await call.notes.get(change.noteId);
      return namesOf(change.before).every((name) => note?.[name] === change.before[name]) ? undefined : change;
    },
    async conflict(call, { noteId, after }) {
      const note = await access.writableNote(call, noteId);
      const changed = namesOf(after).filter((name) => note[name] !== after[name]);
      return changed.length > 0 ? `The ${changed.join(" and ")} of note ${noteId} has changed since.` : undefined;
    },
    revert: (call, { noteId, before }) => updateNote(call, noteId, before, { restoring: true }),
  },

  creation: {
    describe: async (call, { parentNoteId }) => `created under ${await access.nameOf(call, parentNoteId)}`,
    texts: async (_call, { text, type, mime = "" }) => text && ["", await viewOf({ type, mime }, text)],
    footprint: ({ noteId, parentNoteId }) => wholeNotes([noteId], [parentNoteId]),
    findApplied: findArrival,
    conflict: arrivalConflict,
    revert: revertArrival,
  },

  undeletion: {
    describe: () => "undeleted",
    footprint: ({ noteId, parentNoteIds }) => wholeNotes([noteId], parentNoteIds),
    findApplied: findArrival,
    conflict: arrivalConflict,
    revert: revertArrival,
    invalidate({ backend: { caches } }) {
      caches.inRoot.clear();
      caches.hidden = undefined;
    },
  },

  deletion: {
    describe(_call, { titles }) {
      const descendants = Object.keys(titles).length - 1;
      return descendants > 0 ? `deleted, with ${counted(descendants, "descendant")}` : "deleted";
    },
    footprint: ({ titles, parentNoteIds }) => wholeNotes(Object.keys(titles), parentNoteIds),
    findApplied: async (call, change) => await call.notes.get(change.noteId) ? undefined : change,
    conflict: async (call, { noteId }) => await call.notes.get(noteId) && `Note ${noteId} exists again.`,
    revert: (call, change) =>
      withLock(call, TREE, async () => {
        await access.assertMayRestore(call, change);
        await waitForGhostTimers(call, change.noteId);
        await revive(call, change.noteId, change);
      }),
    revertStartsOver: true,
    invalidate({ grant, backend: { caches } }, { titles }) {
      caches.inRoot.clear();
      for (const [id, title] of Object.entries(titles).reverse()) caches.deletedTitles.set(rootKey(grant, id), title);
    },
  },
};
