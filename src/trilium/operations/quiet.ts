import { setTimeout as delay } from "node:timers/promises";
import { BusyError } from "../../lib/errors.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

// While a person types, Trilium's editor saves about once a second. A write from outside makes it reload, and what was
// typed since its last save is lost. So a note that someone else has just saved is left alone until it falls quiet.

export const QUIET_MS = 3_000;
export const MAX_WAIT_MS = 15_000;
const POLL_MS = 250;
/** Trilium's clock comes in whole seconds, so on average it is this much later than it says. */
const CLOCK_LAG_MS = 500;
/** Creating a note takes a few saves in quick succession. */
const CREATION_MS = 300;

const timeOf = (utcDate: string): number => Date.parse(utcDate.replace(" ", "T"));
const saveOf = ({ noteId, utcDateModified, blobId }: Note): string => `save ${noteId} ${utcDateModified} ${blobId}`;

/** Tells all our processes that this version of the note is our own doing. */
export function markOwnSave({ backend }: TriliumCall, note: Note): void {
  backend.state.marks.set(saveOf(note));
}

/** Whether someone else has saved the note a moment ago. `note` must just have been fetched. */
export function isBeingEdited({ backend, etapi }: TriliumCall, note: Note): boolean {
  const saved = timeOf(note.utcDateModified);
  if (backend.quietMs === 0 || etapi.serverTime() + CLOCK_LAG_MS - saved >= backend.quietMs) return false;
  return Math.abs(saved - timeOf(note.utcDateCreated)) > CREATION_MS && !backend.state.marks.has(saveOf(note));
}

export const SAVED_OVER = "Someone else saved this note right after the change, perhaps without it. Read it again.";

/**
 * For a write that had to wait. The person may have gone on typing just before it, and the editor's next save would then
 * replace it. Other writes are not watched, since every call would be that much slower.
 */
export async function watchAfterWrite(call: TriliumCall, noteId: string, ourHash: string): Promise<void> {
  await delay(call.backend.quietMs / 2);
  const note = await call.etapi.note(noteId).catch(() => undefined);
  if (note && note.blobId !== ourHash) call.notices.add(SAVED_OVER);
}

/** Returns whether it had to wait, in which case `note` is outdated. `deadline` is by `performance.now()`. */
export async function waitUntilQuiet(call: TriliumCall, note: Note, deadline: number): Promise<boolean> {
  if (!isBeingEdited(call, note)) return false;
  // A save from a device whose clock is ahead lies in the future, so our own watch counts too.
  let [watched, since] = [note, performance.now()];
  while (isBeingEdited(call, watched) && performance.now() - since < call.backend.quietMs) {
    if (performance.now() > deadline) {
      throw new BusyError(
        `Someone is editing note ${note.noteId} in Trilium right now. Try again when they have paused.`,
      );
    }
    await delay(POLL_MS, undefined, { signal: call.signal });
    const current = await call.etapi.note(note.noteId);
    if (saveOf(current) !== saveOf(watched)) [watched, since] = [current, performance.now()];
  }
  // So that the write which follows does not wait for the same save again.
  markOwnSave(call, watched);
  call.notes.clear();
  return true;
}
