import { UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isSystemId } from "../api/ids.ts";
import type { HistoryRow, Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { applyChange, withRollback } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { updateNote } from "./metadata.ts";
import { type Content, contentOf } from "./read_content.ts";
import { withLivingAttachments } from "./revision_attachments.ts";
import { revisionDescription } from "./store.ts";
import { storedContent } from "./stored_content.ts";
import { writeContent, type Written } from "./write_content.ts";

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
  const rows = await call.etapi.history((await access.visibleNote(call, ancestorNoteId)).noteId);
  const livingIds = new Set(rows.filter((row) => !row.current_isDeleted).map((row) => row.noteId));
  const visible = new Set<string>();
  for (const note of await access.notesById(call, [...livingIds])) {
    if (!isSystemId(note.noteId) && await access.isVisible(call, note)) visible.add(note.noteId);
  }
  return rows.flatMap((row): HistoryEntry[] => {
    const { noteId, title, current_title, current_isDeleted, current_isProtected, date, canBeUndeleted } = row;
    if (!current_isDeleted) {
      return visible.has(noteId) ? [{ noteId, title, current_title, current_isDeleted: false, date }] : [];
    }
    const known = call.backend.caches.deletedTitles.get(rootKey(call.grant, noteId));
    return current_isProtected ? [] : [{ noteId, title: known, current_isDeleted: true, date, canBeUndeleted }];
  });
}

export async function revisionsOf(call: TriliumCall, noteId: string): Promise<Revision[]> {
  const revisions = await call.etapi.revisions((await access.visibleNote(call, noteId)).noteId);
  return revisions.filter((revision) => !revision.isProtected);
}

export async function getRevision(call: TriliumCall, revisionId: string): Promise<Revision> {
  return (await access.visibleRevision(call, revisionId)).revision;
}

export async function readRevision(call: TriliumCall, revisionId: string): Promise<Content> {
  const revision = await getRevision(call, revisionId);
  return await contentOf(call, revision, (options) => call.etapi.revisionContent(revisionId, options));
}

export async function createRevision(call: TriliumCall, noteId: string): Promise<string> {
  const { noteId: id } = await access.writableNote(call, noteId);
  const irreversible = "ETAPI cannot remove a revision.";
  const change = { kind: "permanent", noteId: id, what: "saved a revision", irreversible } as const;
  await applyChange(call, change, (writer) => writer.postRevision(id, revisionDescription(call)));
  return id;
}

/** Gives a note the content and title of a revision, after saving what it holds now as another. */
export async function restoreRevision(call: TriliumCall, revisionId: string): Promise<Written> {
  const { revision, note } = await access.visibleRevision(call, revisionId);
  await access.assertWritable(call, note);
  if (revision.type !== note.type) {
    throw new UserError(
      `The revision is of type ${revision.type} and the note of type ${note.type}. Change the note's type first.`,
    );
  }
  const bytes = await storedContent(call, revision);
  const written = await withRollback(call, async () => {
    const text = formatOf(note).references && await withLivingAttachments(call, revision, toText(bytes));
    return await writeContent(call, note.noteId, {
      rewrite: () => text?.content ?? bytes,
      // The caller need not have read the present content, since it is kept as a revision and for undo.
      expectedHash: note.blobId,
      whole: true,
      trustedAttachmentIds: text?.copies,
    });
  });
  const { title } = await updateNote(call, note.noteId, { title: revision.title });
  return { ...written, note: { ...written.note, title } };
}
