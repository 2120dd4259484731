import { ifFound, UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { attachmentAddress, attachmentIdsIn } from "../../richtext/guard/references.ts";
import { visibleRevision } from "../access/owned.ts";
import { assertWritable, writableNote } from "../access/visibility.ts";
import type { Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { updateNote } from "./metadata.ts";
import { writeContent, type Written } from "./write_content.ts";

export async function createRevision(call: TriliumCall, noteId: string): Promise<string> {
  const { noteId: id } = await writableNote(call, noteId);
  const irreversible = "ETAPI cannot remove a revision.";
  const change = { kind: "permanent", noteId: id, what: "saved a revision", irreversible } as const;
  await applyChange(call, change, (writer) => writer.postRevision(id));
  return id;
}

/**
 * A revision refers to its own copies of the note's attachments, and to files by a download address that does not keep
 * them. Each goes back to the note's attachment with the same bytes; the rest are `copies` for Trilium to copy in.
 */
async function withLivingAttachments(
  call: TriliumCall,
  { revisionId, noteId }: Revision,
  stored: string,
): Promise<{ html: string; copies: Set<string> }> {
  let html = stored.replace(
    /href="api\/attachments\/(\w+)\/download"/g,
    (_, attachmentId: string) => `href="${attachmentAddress({ attachmentId, ownerId: noteId })}"`,
  );
  const living = await call.etapi.attachments(noteId);
  const copies = new Set<string>();
  for (const id of attachmentIdsIn(html)) {
    const copy = await ifFound(call.etapi.attachment(id));
    if (copy?.ownerId !== revisionId) continue;
    const same = living.filter(({ blobId, role }) => blobId === copy.blobId && role === copy.role);
    const original = same.find(({ title }) => title === copy.title) ?? same[0];
    if (original) html = html.replaceAll(id, original.attachmentId);
    else copies.add(id);
  }
  return { html, copies };
}

/** Gives a note the content and title of a revision, after saving what it holds now as another. */
export async function restoreRevision(call: TriliumCall, revisionId: string): Promise<Written> {
  const { revision, note } = await visibleRevision(call, revisionId);
  await assertWritable(call, note);
  if (revision.type !== note.type) {
    throw new UserError(
      `The revision is of type ${revision.type} and the note of type ${note.type}. Change the note's type first.`,
    );
  }
  const bytes = await call.etapi.revisionContent(revisionId);
  const text = formatOf(note).isHtml ? await withLivingAttachments(call, revision, toText(bytes)) : undefined;
  const written = await writeContent(call, note.noteId, () => text?.html ?? bytes, {
    // The caller need not have read the present content, since it is kept as a revision and for undo.
    expectedHash: note.blobId,
    whole: true,
    trustedAttachmentIds: text?.copies,
  });
  const { title } = await updateNote(call, note.noteId, { title: revision.title });
  return { ...written, note: { ...written.note, title } };
}
