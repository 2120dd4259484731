import { appendBlocks, attachmentIdsIn, linkBlock } from "../../richtext/guard/references.ts";
import { quote } from "../../lib/errors.ts";
import type { Attachment } from "../api/types.ts";
import type { Session } from "../session.ts";

/**
 * Whenever a text note is saved, Trilium schedules the attachments that it does not refer to for erasure. So an
 * attachment gets a link at the end unless the writer saw its reference and took it out; `blind` says that the writer
 * replaced content without showing that it had read it.
 *
 * `restorable` is the content for an undo to put back, where that needs such links too.
 */
export async function keepAttachments(
  session: Session,
  noteId: string,
  before: string,
  after: string,
  blind: boolean,
): Promise<{ html: string; restorable?: string }> {
  const [referredBefore, referredAfter] = [attachmentIdsIn(before), attachmentIdsIn(after)];
  const living = (await session.etapi.attachments(noteId)).filter((each) => !each.utcDateScheduledForErasureSince);
  const orphans = living.filter(({ attachmentId }) => !referredAfter.has(attachmentId));
  const removed = blind ? [] : orphans.filter(({ attachmentId }) => referredBefore.has(attachmentId));
  const linked = orphans.filter((attachment) => !removed.includes(attachment));

  const names = (attachments: Attachment[]): string =>
    attachments.slice(0, 5).map(({ title }) => quote(title)).join(", ");
  if (removed.length > 0) {
    session.notice(
      `The note no longer refers to ${names(removed)}, which Trilium will erase in time unless you undo this.`,
    );
  }
  if (linked.length === 0) return { html: after };
  session.notice(
    `A link to ${names(linked)} was added at the end: Trilium erases attachments that a note does not refer to.`,
  );
  const neverReferred = linked.filter(({ attachmentId }) => !referredBefore.has(attachmentId));
  return {
    html: appendBlocks(after, linked.map(linkBlock).join("")),
    restorable: appendBlocks(before, neverReferred.map(linkBlock).join("")),
  };
}
