import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import { isSystemId } from "../api/ids.ts";
import type { HistoryRow, Note, Revision } from "../api/types.ts";
import { notesById } from "../access/lookup.ts";
import { isVisible, visibleNote, visibleOwner } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { type Content, contentOf } from "./read_content.ts";

export type Change = Pick<HistoryRow, "noteId" | "date" | "canBeUndeleted"> & {
  title?: string;
  current_title?: string;
  current_isDeleted: boolean;
};

/**
 * Recent changes to visible notes, newest first. ETAPI cannot say whether a deleted note had #excludeFromLlm, so its
 * title is shown only if this process deleted it.
 */
export async function historyOf(session: Session, ancestorNoteId: string): Promise<Change[]> {
  const rows = await session.etapi.history((await visibleNote(session, ancestorNoteId)).noteId);
  const livingIds = new Set(rows.filter((row) => !row.current_isDeleted).map((row) => row.noteId));
  const visible = new Set<string>();
  for (const note of await notesById(session, [...livingIds])) {
    if (!isSystemId(note.noteId) && await isVisible(session, note)) visible.add(note.noteId);
  }
  return rows.flatMap(
    ({ noteId, title, current_title, current_isDeleted, current_isProtected, date, canBeUndeleted }): Change[] => {
      if (!current_isDeleted) {
        return visible.has(noteId) ? [{ noteId, title, current_title, current_isDeleted: false, date }] : [];
      }
      const known = session.connection.recent.deleted.get(noteId);
      return current_isProtected ? [] : [{ noteId, title: known, current_isDeleted: true, date, canBeUndeleted }];
    },
  );
}

export async function revisionsOf(session: Session, noteId: string): Promise<Revision[]> {
  const revisions = await session.etapi.revisions((await visibleNote(session, noteId)).noteId);
  return revisions.filter((revision) => !revision.isProtected);
}

/** A revision with its note, if both may be read. */
export async function visibleRevision(
  session: Session,
  revisionId: string,
): Promise<{ revision: Revision; note: Note }> {
  const missing = new NotFoundError(`There is no revision ${revisionId}. get_note_revisions lists a note's revisions.`);
  const revision = await ifFound(session.etapi.revision(revisionId));
  if (!revision) throw missing;
  const note = await visibleOwner(session, revision.noteId, missing);
  if (revision.isProtected) throw new UserError(`Revision ${revisionId} is protected.`);
  return { revision, note };
}

export async function getRevision(session: Session, revisionId: string): Promise<Revision> {
  return (await visibleRevision(session, revisionId)).revision;
}

export async function readRevision(session: Session, revisionId: string): Promise<Content> {
  const revision = await getRevision(session, revisionId);
  return await contentOf(revision, (options) => session.etapi.revisionContent(revisionId, options));
}
