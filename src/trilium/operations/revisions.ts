import { attachmentAddress, attachmentIdsIn } from "../../richtext/guard/references.ts";
import { ifFound, UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import type { Revision } from "../api/types.ts";
import { assertWritable, writableNote } from "../access/visibility.ts";
import { visibleRevision } from "./history.ts";
import type { Session } from "../session.ts";
import { writeContent, type Written } from "./write_content.ts";
import { updateNote } from "./metadata.ts";

export async function createRevision(session: Session, noteId: string): Promise<string> {
  const note = await writableNote(session, noteId);
  await session.etapi.postRevision(note.noteId);
  session.cannotUndo(note.noteId, "ETAPI cannot remove a revision.");
  return note.noteId;
}

/**
 * A revision refers to its own copies of the note's attachments, and to files by a download address that does not keep
 * them. Each goes back to the note's attachment with the same bytes; the rest are `copies` for Trilium to copy in.
 */
async function withLivingAttachments(
  session: Session,
  { revisionId, noteId }: Revision,
  stored: string,
): Promise<{ html: string; copies: Set<string> }> {
  let html = stored.replace(
    /href="api\/attachments\/(\w+)\/download"/g,
    (_, attachmentId: string) => `href="${attachmentAddress({ attachmentId, ownerId: noteId })}"`,
  );
  const living = await session.etapi.attachments(noteId);
  const copies = new Set<string>();
  for (const id of attachmentIdsIn(html)) {
    const copy = await ifFound(session.etapi.attachment(id));
    if (copy?.ownerId !== revisionId) continue;
    const same = living.filter(({ blobId, role }) => blobId === copy.blobId && role === copy.role);
    const original = same.find(({ title }) => title === copy.title) ?? same[0];
    if (original) html = html.replaceAll(id, original.attachmentId);
    else copies.add(id);
  }
  return { html, copies };
}

/** Gives a note the content and title of a revision, after saving what it holds now as another. */
export async function restoreRevision(session: Session, revisionId: string): Promise<Written> {
  const { revision, note } = await visibleRevision(session, revisionId);
  await assertWritable(session, note);
  if (revision.type !== note.type) {
    throw new UserError(
      `The revision is of type ${revision.type} and the note of type ${note.type}. Change the note's type first.`,
    );
  }
  const bytes = await session.etapi.revisionContent(revisionId);
  const text = note.type === "text" ? await withLivingAttachments(session, revision, toText(bytes)) : undefined;
  const written = await writeContent(session, note.noteId, () => text?.html ?? bytes, {
    // The caller need not have read the present content, since it is kept as a revision and for undo.
    expectedHash: note.blobId,
    whole: true,
    trustedAttachmentIds: text?.copies,
  });
  const { title } = await updateNote(session, note.noteId, { title: revision.title });
  return { ...written, note: { ...written.note, title } };
}
