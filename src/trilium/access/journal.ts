import type { ChangeRecord, ShownSubject } from "../../journal/change.ts";
import { ifFound, quote } from "../../lib/errors.ts";
import { log } from "../../lib/log.ts";
import { notebookIdOf, type TriliumBackend, type TriliumCall } from "../backend.ts";
import type { TriliumChange } from "../changes/types.ts";
import { isConcealed, isVisible, resolveId, visibleNote } from "./visibility.ts";

// What a caller may learn from the journal. It goes by the notes as they are now, not as they were then.

const ERASED = {
  kind: "permanent",
  what: "changed; the note has been protected since",
  irreversible: "The note has been protected since, so the journal has erased what it held.",
};

/** Erases what the journal holds of notes that have turned out to be protected. Never rejects. */
export async function reportProtected(backend: TriliumBackend, noteIds: string[]): Promise<void> {
  const { erased } = backend.caches;
  const unchecked = noteIds.filter((id) => !erased.has(id));
  if (unchecked.length === 0) return;
  try {
    const [journal, notebook] = await Promise.all([backend.journal(), notebookIdOf(backend)]);
    for (const noteId of unchecked) {
      journal.erase(notebook, noteId, { ...ERASED, noteId } as TriliumChange);
      erased.set(noteId, true);
    }
  } catch (error) {
    log(`A protected note could not be erased from the journal yet. ${(error as Error).message}`);
  }
}

/** ETAPI says nothing of a deleted note, so one that we deleted is judged by the places where it lay. */
async function shownInJournal(
  call: TriliumCall,
  noteId: string,
  seen = new Set<string>(),
): Promise<ShownSubject | undefined> {
  const note = await call.notes.get(noteId);
  if (note) return await isVisible(call, note) ? { id: noteId, title: note.title } : undefined;
  const records = (await call.backend.journal()).recordsAbout(await notebookIdOf(call.backend), noteId, 1);
  const deletion = records.find(({ state }) => state !== "undone")?.change as TriliumChange | undefined;
  if (deletion?.kind !== "deletion") {
    return call.grant.trilium.root === "root" ? { id: noteId, isWithheld: true } : undefined;
  }
  let isShown = deletion.parentNoteIds.length === 0 && deletion.root === call.grant.trilium.root;
  for (const id of deletion.parentNoteIds.filter((id) => !seen.has(id))) {
    const parent = await shownInJournal(call, id, seen.add(id));
    isShown ||= parent !== undefined && !parent.isWithheld;
  }
  return isShown ? { id: noteId, title: deletion.titles[noteId] } : undefined;
}

export async function shownSubject(call: TriliumCall, record: ChangeRecord): Promise<ShownSubject | undefined> {
  const [change, id] = [record.change as TriliumChange, record.subject];
  const shown = await shownInJournal(call, id);
  if (shown && !shown.isWithheld) return shown;
  const note = await call.notes.get(id);
  // A note that was never made, and one that left the caller's root with this very branch, are judged by the parent.
  const parentId = change.kind === "creation" && !note && record.state !== "applied"
    ? change.parentNoteId
    : change.kind === "branchRemoval" && note && !isConcealed(note)
    ? change.place.parentNoteId
    : undefined;
  const parent = parentId && await call.notes.get(parentId);
  return parent && await isVisible(call, parent) ? { id } : shown;
}

/** Names a note that a change mentions, such as the parent that its subject was moved from. */
export async function nameOf(call: TriliumCall, noteId: string): Promise<string> {
  const shown = await shownInJournal(call, noteId);
  return shown?.title === undefined ? "another note" : `${quote(shown.title)} (${noteId})`;
}

/** The journal's name for a note that a caller asks about. A hidden note has no changes, like one that does not exist. */
export async function journalSubjectOf(call: TriliumCall, noteId: string): Promise<string> {
  const id = resolveId(call, noteId);
  await ifFound(visibleNote(call, noteId));
  return id;
}
