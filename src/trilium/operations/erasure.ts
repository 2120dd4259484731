import { quote } from "../../lib/errors.ts";
import type { Attachment, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";

/**
 * Whenever a note with references is saved, Trilium schedules the attachments that it does not refer to for erasure. So an
 * attachment gets a link at the end unless the writer saw its reference and took it out; `blind` says that the writer
 * replaced content without showing that it had read it.
 *
 * `restorable` is the content for an undo to put back, where that needs such links too.
 */
export async function keepAttachments(
  call: TriliumCall,
  note: Note,
  before: string,
  after: string,
  blind: boolean,
): Promise<{ content: string; restorable?: string }> {
  const { references } = formatOf(note);
  if (!references) return { content: after };
  const [referredBefore, referredAfter] = [references.idsIn(before), references.idsIn(after)];
  const living = (await call.etapi.attachments(note.noteId)).filter((each) => !each.utcDateScheduledForErasureSince);
  const orphans = living.filter(({ attachmentId }) => !referredAfter.has(attachmentId));
  const removed = blind ? [] : orphans.filter(({ attachmentId }) => referredBefore.has(attachmentId));
  const linked = orphans.filter((attachment) => !removed.includes(attachment));

  const names = (attachments: Attachment[]): string =>
    attachments.slice(0, 5).map(({ title }) => quote(title)).join(", ");
  if (removed.length > 0) {
    call.notices.add(
      `The note no longer refers to ${names(removed)}, which Trilium will erase in time unless you undo this.`,
    );
  }
  if (linked.length === 0) return { content: after };
  call.notices.add(
    `A link to ${names(linked)} was added at the end: Trilium erases attachments that a note does not refer to.`,
  );
  const neverReferred = linked.filter(({ attachmentId }) => !referredBefore.has(attachmentId));
  return {
    content: references.link(after, linked),
    restorable: references.link(before, neverReferred),
  };
}
