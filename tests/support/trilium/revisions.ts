// Revisions, explicit and automatic, and the list of recent changes built from them.
import { livingPlaces } from "./deletion.ts";
import { blank, newId, type Note, type Revision, setContent } from "./model.ts";
import type { Store } from "./store.ts";

const SNAPSHOT_INTERVAL_MS = 10 * 60_000;
const HISTORY_ROWS = 500;

export function saveRevision(store: Store, note: Note, source: Revision["source"], description = ""): void {
  if (store.isLocked(note)) throw new Error("Cannot update content of blob since protected session is not available.");
  const revision: Revision = {
    ...blank(note.title, note.mime, note.isProtected),
    revisionId: newId(),
    noteId: note.noteId,
    type: note.type,
    source,
    description,
    dateLastEdited: note.dateModified,
    utcDateLastEdited: note.utcDateModified,
  };
  store.revisions.set(revision.revisionId, revision);
  note.revisions.push(revision);

  // A revision owns copies of the attachments and points at those, so its text differs from the note's.
  let html = note.type === "text" ? note.content.toString() : undefined;
  for (const original of note.attachments) {
    const { attachmentId } = store.attach(revision.revisionId, original, original.content);
    html = html?.replaceAll(`attachments/${original.attachmentId}`, `attachments/${attachmentId}`).replace(
      /href="[^"]*"/g,
      (href) =>
        href.includes(`attachmentId=${original.attachmentId}`)
          ? `href="api/attachments/${attachmentId}/download"`
          : href,
    );
  }
  setContent(revision, html ?? note.content);
}

export function saveRevisionIfDue(store: Store, note: Note): void {
  if (!store.since("0.98.0") || ["file", "image"].includes(note.type) || store.isSet(note, "disableVersioning")) return;
  const latest = note.revisions.at(-1)?.utcDateModified ?? note.utcDateCreated;
  if (Date.now() - Date.parse(latest) >= SNAPSHOT_INTERVAL_MS) saveRevision(store, note, "auto");
}

export function history(store: Store, ancestorNoteId: string): object[] {
  const below = new Set([ancestorNoteId]);
  const edges = Map.groupBy([...store.branches.values(), ...store.deletedBranches.values()], (b) => b.parentNoteId);
  for (const noteId of below) edges.get(noteId)?.forEach((branch) => below.add(branch.noteId));

  const events = [...store.notes.values(), ...store.deletedNotes.values()]
    .filter((note) => below.has(note.noteId))
    .flatMap((note) => [
      { note, title: note.title, utcDate: note.utcDateCreated, date: note.dateCreated },
      ...[...note.revisions, ...note.deleteId ? [note] : []]
        .map(({ title, utcDateModified, dateModified }) => ({
          note,
          title,
          utcDate: utcDateModified,
          date: dateModified,
        })),
    ]);
  events.sort((a, b) => a.utcDate < b.utcDate ? 1 : -1);
  return events.slice(0, HISTORY_ROWS).map(({ note, title, utcDate, date }) => ({
    noteId: note.noteId,
    current_isDeleted: note.deleteId ? 1 : 0,
    current_deleteId: note.deleteId ?? null,
    current_title: store.isLocked(note) ? "[protected]" : note.title,
    current_isProtected: note.isProtected ? 1 : 0,
    title: store.isLocked(note) ? "[protected]" : title,
    utcDate,
    date,
    canBeUndeleted: note.deleteId ? livingPlaces(store, note).length > 0 : undefined,
  }));
}
