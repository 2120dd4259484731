import { notesById } from "../access/lookup.ts";
import { visibleRevision } from "../access/owned.ts";
import { isVisible, visibleNote } from "../access/visibility.ts";
import { isSystemId } from "../api/ids.ts";
import type { HistoryRow, Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { type Content, contentOf } from "./read_content.ts";

export type HistoryEntry = Pick<HistoryRow, "noteId" | "date" | "canBeUndeleted"> & {
  title?: string;
  current_title?: string;
  current_isDeleted: boolean;
};

/**
 * Recent changes to visible notes, newest first. ETAPI cannot say whether a deleted note had #excludeFromLlm, so its
 * title is shown only if this process deleted it.
 */
export async function historyOf(call: TriliumCall, ancestorNoteId: string): Promise<HistoryEntry[]> {
  const rows = await call.etapi.history((await visibleNote(call, ancestorNoteId)).noteId);
  const livingIds = new Set(rows.filter((row) => !row.current_isDeleted).map((row) => row.noteId));
  const visible = new Set<string>();
  for (const note of await notesById(call, [...livingIds])) {
    if (!isSystemId(note.noteId) && await isVisible(call, note)) visible.add(note.noteId);
  }
  return rows.flatMap(
    (
      { noteId, title, current_title, current_isDeleted, current_isProtected, date, canBeUndeleted },
    ): HistoryEntry[] => {
      if (!current_isDeleted) {
        return visible.has(noteId) ? [{ noteId, title, current_title, current_isDeleted: false, date }] : [];
      }
      const known = call.backend.caches.deletedTitles.get(rootKey(call.grant, noteId));
      return current_isProtected ? [] : [{ noteId, title: known, current_isDeleted: true, date, canBeUndeleted }];
    },
  );
}

export async function revisionsOf(call: TriliumCall, noteId: string): Promise<Revision[]> {
  const revisions = await call.etapi.revisions((await visibleNote(call, noteId)).noteId);
  return revisions.filter((revision) => !revision.isProtected);
}

export async function getRevision(call: TriliumCall, revisionId: string): Promise<Revision> {
  return (await visibleRevision(call, revisionId)).revision;
}

export async function readRevision(call: TriliumCall, revisionId: string): Promise<Content> {
  const revision = await getRevision(call, revisionId);
  return await contentOf(revision, (options) => call.etapi.revisionContent(revisionId, options));
}
