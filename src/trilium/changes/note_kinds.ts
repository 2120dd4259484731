import { ConflictError, quote } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import type { NoteFields } from "../api/types.ts";
import { notebookIdOf, TREE, type TriliumCall, withLock } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { destroy, revive } from "../operations/delete.ts";
import { fingerprintOf, hasFingerprint } from "../operations/fingerprint.ts";
import { updateNote } from "../operations/metadata.ts";
import { viewOf } from "./content_kind.ts";
import { partOf, wholeNotes } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";

type Arrival = TriliumChange<"creation" | "undeletion">;

/** Between a request leaving us and Trilium dating it, with the error of a clock that comes in whole seconds. */
const CLOCK_SLACK_MS = 2_500;

const namesOf = (fields: NoteFields): (keyof NoteFields)[] => Object.keys(fields) as (keyof NoteFields)[];

/** A note that was left unfinished has no fingerprint. It is ours as far as nothing in it is younger than our last write. */
async function findArrival<C extends Arrival>(
  call: TriliumCall,
  change: C,
  lastWriteTime: number,
): Promise<C | undefined> {
  const note = await call.notes.get(change.noteId);
  if (!note || change.fingerprint !== undefined) return note && change;
  const subtree = await access.subtreeOf(call, note);
  const cutoff = lastWriteTime + (call.etapi.serverTime() - Date.now()) + CLOCK_SLACK_MS;
  const isUntouched = subtree.every(({ utcDateModified }) => Date.parse(utcDateModified.replace(" ", "T")) <= cutoff);
  return { ...change, fingerprint: isUntouched ? await fingerprintOf(call, note) : "edited since" };
}

async function arrivalConflict(call: TriliumCall, { noteId, fingerprint }: Arrival): Promise<string | undefined> {
  if (fingerprint === undefined || await hasFingerprint(call, await access.writableNote(call, noteId), fingerprint)) {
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

/** An undo died while it made the note again from the journal's copy. That undo has to be undone first. */
async function isHalfRebuilt({ backend }: TriliumCall, noteId: string): Promise<boolean> {
  return (await backend.journal()).recordsAbout(await notebookIdOf(backend), noteId).some(({ state, change }) =>
    state !== "undone" && "isRebuilt" in change && !("fingerprint" in change)
  );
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
    revert: (call, { noteId, before }) => updateNote(call, noteId, before),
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
    findApplied: async (call, change) =>
      await call.notes.get(change.noteId) && !await isHalfRebuilt(call, change.noteId) ? undefined : change,
    conflict: async (call, { noteId }) => await call.notes.get(noteId) && `Note ${noteId} exists again.`,
    revert: (call, change) =>
      withLock(call, TREE, async () => {
        await access.assertMayRestore(call, change);
        await revive(call, change.noteId, change);
      }),
    invalidate({ grant, backend: { caches } }, { titles }) {
      caches.inRoot.clear();
      for (const [id, title] of Object.entries(titles).reverse()) caches.deletedTitles.set(rootKey(grant, id), title);
    },
  },
};
