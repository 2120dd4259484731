import { appendBlocks, attachmentIdsIn, imageBlock, linkBlock } from "../../richtext/guard/references.ts";
import { ifFound, UserError } from "../../lib/errors.ts";
import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { hashMatches } from "../../lib/partial_hash.ts";
import { toText } from "../../lib/text.ts";
import { hashOf } from "../api/blob.ts";
import { isText } from "../api/mime.ts";
import type { Attachment, AttachmentFields, Bytes, Note } from "../api/types.ts";
import { assertInertFile, assertNotPage, assertNotScript } from "../access/scripts.ts";
import { assertMayDelete, assertWritable, writableNote } from "../access/visibility.ts";
import { visibleAttachment } from "./read_content.ts";
import type { Session } from "../session.ts";
import { assertSeenWhole, changedSince, saveRevision, writeContent } from "./write_content.ts";
import { assertStorable, attachmentConflict, losslessMime, withUploads } from "./uploads.ts";

/** Uploads a file. A text note gets `refer(content, attachment)` as its content, since it keeps only what it refers to. */
async function attach(
  session: Session,
  note: Note,
  fields: AttachmentFields,
  bytes: Bytes,
  refer: (html: string, attachment: Attachment) => string,
): Promise<{ attachment: Attachment; contentHash?: string }> {
  await assertNotScript(session, note);
  return await withUploads(session, note.noteId, async (upload) => {
    const attachment = await upload(fields, bytes);
    if (note.type !== "text") return { attachment };
    const { contentHash } = await writeContent(session, note.noteId, (html) => refer(html, attachment), {
      revision: false,
    });
    return { attachment, contentHash };
  });
}

function withReference(html: string, attachment: Attachment): string {
  const shows = attachment.role === "image" && attachment.mime.startsWith("image/");
  return appendBlocks(html, shows ? imageBlock(attachment) : linkBlock(attachment));
}

export async function createAttachment(
  session: Session,
  ownerId: string,
  fields: AttachmentFields,
  bytes: Bytes,
): Promise<{ attachment: Attachment; contentHash?: string }> {
  const note = await writableNote(session, ownerId);
  await assertInertFile(session, fields, bytes);
  return await attach(
    session,
    note,
    { ...fields, mime: losslessMime(session, fields.mime, bytes) },
    bytes,
    withReference,
  );
}

function withAttachment<T>(
  session: Session,
  id: string,
  task: (attachment: Attachment, note: Note) => Promise<T>,
): Promise<T> {
  return session.exclusively(`/attachment/${id}`, async () => {
    const { attachment, note } = await visibleAttachment(session, id);
    await assertWritable(session, note);
    await assertNotScript(session, note);
    return await task(attachment, note);
  });
}

function bytesOf(session: Session, { attachmentId }: Attachment): Promise<Bytes> {
  const tooLarge = (): Error =>
    new UserError(`The attachment is over ${formatBytes(PATH_UPLOAD_BYTES)}, too large to change here.`);
  return session.etapi.attachmentContent(attachmentId, { limit: { bytes: PATH_UPLOAD_BYTES, tooLarge } });
}

export function updateAttachment(
  session: Session,
  id: string,
  changes: Partial<AttachmentFields>,
): Promise<Attachment> {
  return withAttachment(session, id, async (attachment) => {
    const { mime = attachment.mime } = changes;
    assertNotPage(session, { role: changes.role ?? attachment.role, mime });
    if (mime !== attachment.mime && (isText({ mime }) || /svg/i.test(mime))) {
      const bytes = await bytesOf(session, attachment);
      assertStorable({ mime }, bytes);
      await assertInertFile(session, { mime }, bytes);
    }
    const updated = await session.etapi.patchAttachment(id, changes);
    const { role, title, position } = attachment;
    session.record({
      noteId: attachment.ownerId,
      conflict: (undoing) => attachmentConflict(undoing, updated),
      revert: (undoing) => updateAttachment(undoing, id, { role, mime: attachment.mime, title, position }),
    });
    return updated;
  });
}

/** Gives the stored hash. */
export function replaceAttachmentContent(
  session: Session,
  id: string,
  bytes: Bytes,
  expectedHash?: string,
): Promise<string> {
  return withAttachment(session, id, async (attachment, note) => {
    assertStorable(attachment, bytes);
    await assertInertFile(session, attachment, bytes);
    const earlier = await bytesOf(session, attachment);
    if (expectedHash !== undefined && !hashMatches(expectedHash, hashOf(earlier))) {
      throw changedSince(`Attachment ${id}`);
    }
    assertSeenWhole(`attachment ${id}`, isText(attachment) ? toText(earlier) : "", expectedHash);
    const blobId = hashOf(bytes);
    if (blobId === hashOf(earlier)) return blobId;
    // A note's revision holds a copy of its attachments.
    await saveRevision(session, note);
    if (await attachmentConflict(session, attachment)) throw changedSince(`Attachment ${id}`);
    await session.etapi.putAttachmentContent(id, bytes);
    recordReplacement(session, { ...attachment, blobId }, earlier);
    return blobId;
  });
}

/** Apart from the write, so that the undo log keeps the earlier bytes alive and not the new ones too. */
function recordReplacement(session: Session, left: Attachment, earlier: Bytes): void {
  session.record({
    noteId: left.ownerId,
    bytes: earlier.length,
    conflict: (undoing) => attachmentConflict(undoing, left),
    revert: (undoing) => replaceAttachmentContent(undoing, left.attachmentId, earlier, left.blobId),
  });
}

export function deleteAttachment(session: Session, id: string): Promise<void> {
  assertMayDelete(session);
  return withAttachment(session, id, async (attachment, { noteId, type }) => {
    const bytes = (attachment.contentLength ?? 0) > PATH_UPLOAD_BYTES ? undefined : await bytesOf(session, attachment);
    await session.etapi.deleteAttachment(id);
    if (type === "text" && !attachment.utcDateScheduledForErasureSince) {
      session.notice(`Its link or image stays in note ${noteId}, and edit_note can remove it.`);
    }
    if (!bytes) return session.cannotUndo(noteId, "The attachment is too large to keep for an undo.");
    session.record({
      noteId,
      bytes: bytes.length,
      conflict: async (undoing) => await ifFound(undoing.etapi.attachment(id)) && `Attachment ${id} exists again.`,
      // ETAPI cannot choose an attachment's id, so the note's references follow it to its new one.
      revert: async (undoing) =>
        attach(
          undoing,
          await writableNote(undoing, noteId),
          attachment,
          bytes,
          (html, restored) =>
            attachmentIdsIn(html).has(id) ? html.replaceAll(id, restored.attachmentId) : withReference(html, restored),
        ),
    });
  });
}
