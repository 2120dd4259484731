import { isUtf8 } from "node:buffer";
import type { FetchedImage } from "../../clipper/client.ts";
import { imageAddress } from "../../richtext/guard/references.ts";
import { ifFound, UserError } from "../../lib/errors.ts";
import { mapPooled } from "../../lib/pool.ts";
import { hashOf } from "../api/blob.ts";
import { isText } from "../api/mime.ts";
import type { Attachment, AttachmentFields, Bytes } from "../api/types.ts";
import { writableNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";

// Attachments as such. attachments.ts adds what a text note needs in its content to keep them.

/** Trilium decodes text-like content as UTF-8, and would replace every other byte. */
export function assertStorable(kind: { type?: string; mime: string }, bytes: Uint8Array): void {
  if (isText(kind) && !isUtf8(bytes)) {
    throw new UserError(
      `The content is not UTF-8, and Trilium would damage it as ${
        kind.mime || kind.type
      }. Convert it, or store it as ` +
        "a file of type application/octet-stream.",
    );
  }
}

/** The type under which a new file keeps all its bytes. */
export function losslessMime(session: Session, mime: string, bytes: Uint8Array): string {
  if (!isText({ mime }) || isUtf8(bytes)) return mime;
  session.notice(`It is not UTF-8, so it is stored as application/octet-stream: as ${mime} Trilium would damage it.`);
  return "application/octet-stream";
}

/** Runs `task`, which may call `upload`. If it fails, what it uploaded is removed again. */
export async function withUploads<T>(
  session: Session,
  ownerId: string,
  task: (upload: (fields: AttachmentFields, bytes: Bytes) => Promise<Attachment>, keep: () => void) => Promise<T>,
): Promise<T> {
  const { touched } = session.call.operation;
  let pending: { attachment: Attachment; bytes: Bytes }[] = [];
  const upload = async (fields: AttachmentFields, bytes: Bytes): Promise<Attachment> => {
    const created = await session.etapi.postAttachment(ownerId, fields);
    const attachment = { ...created, blobId: hashOf(bytes), contentLength: bytes.length };
    session.connection.recent.uploaded.set(attachment.attachmentId, true);
    pending.push({ attachment, bytes });
    await session.etapi.putAttachmentContent(attachment.attachmentId, bytes);
    return attachment;
  };
  const keep = (): void => {
    for (const { attachment } of pending) recordUpload(session, attachment);
    pending = [];
  };
  try {
    const result = await task(upload, keep);
    keep();
    return result;
  } catch (error) {
    const removeAll = (): Promise<unknown> =>
      Promise.all(pending.map(({ attachment }) => session.etapi.deleteAttachment(attachment.attachmentId)));
    // If Trilium cannot be reached for this either, the first error says why.
    if (pending.length > 0) await session.harmlessly(removeAll, touched).catch(() => {});
    throw error;
  }
}

/** Stores images as attachments, and gives the address of each by its `src`. */
export async function uploadImages(
  images: Map<string, FetchedImage>,
  upload: (fields: AttachmentFields, bytes: Bytes) => Promise<Attachment>,
): Promise<Map<string, string>> {
  return new Map(
    await mapPooled([...images], 4, async ([src, { bytes, mime, name }]): Promise<[string, string]> => {
      return [src, imageAddress(await upload({ role: "image", mime, title: name }, bytes))];
    }),
  );
}

/** Says how an attachment is no longer `expected`, if it is not. */
export async function attachmentConflict(session: Session, expected: Attachment): Promise<string | undefined> {
  await writableNote(session, expected.ownerId);
  const current = await ifFound(session.etapi.attachment(expected.attachmentId));
  const same = current && (["blobId", "title", "role", "mime"] as const).every((key) => current[key] === expected[key]);
  return same ? undefined : `Attachment ${expected.attachmentId} has been changed or deleted since.`;
}

function recordUpload(session: Session, attachment: Attachment): void {
  session.record({
    noteId: attachment.ownerId,
    conflict: (undoing) => attachmentConflict(undoing, attachment),
    async revert(undoing): Promise<void> {
      await undoing.etapi.deleteAttachment(attachment.attachmentId);
      undoing.cannotUndo(attachment.ownerId, "An attachment that an undo has removed has to be uploaded again.");
    },
  });
}
