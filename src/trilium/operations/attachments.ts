import { NotDocumentError } from "../../documents/mod.ts";
import { UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { hashMatches } from "../../lib/paging.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import type { OwnedAttachment } from "../access/owned.ts";
import { hashOf, isText } from "../api/content.ts";
import type { Attachment, AttachmentPatch, Bytes, NewAttachment, NewContent, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { applyChange, withRollback } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { assertKeptByUi } from "./drawn_notes.ts";
import { type Content, contentOf, rawContentOf } from "./read_content.ts";
import { type ReadBytes, viewFile } from "./read_files.ts";
import { assertStorable, isAttachmentAsLeft, losslessMime, upload } from "./uploads.ts";
import { saveRevision, writeContent } from "./write_content.ts";

export interface Attached {
  attachment: Attachment;
  /** Of the note, where its content got a reference. */
  contentHash?: string;
}

export async function attachmentsOf(call: TriliumCall, noteId: string): Promise<Attachment[]> {
  return await call.etapi.attachments((await access.visibleNote(call, noteId)).noteId);
}

export async function getAttachment(call: TriliumCall, attachmentId: string): Promise<Attachment> {
  return (await access.visibleAttachment(call, attachmentId)).attachment;
}

/** Text, a document's text or a picture. Any other file gives its bytes, as every file does with `asBytes`. */
export async function readAttachment(
  call: TriliumCall,
  id: string,
  { asBytes = false } = {},
): Promise<Content & { title: string }> {
  const attachment = await getAttachment(call, id);
  const { title, mime } = attachment;
  const read: ReadBytes = (options) => call.etapi.attachmentContent(id, options);
  if (asBytes) return { title, ...await rawContentOf(attachment, read) };
  if (isText(attachment)) return { title, ...await contentOf(call, attachment, read) };
  const { hash, view, picture, problem } = await viewFile(call, attachment, read);
  if (!problem) return { title, mime, hash, text: view?.text, picture };
  const cause = `Attachment ${id} cannot be shown, because ${problem.message}.`;
  if (!(problem instanceof NotDocumentError)) throw new UserError(`${cause} With encoding base64 you get its bytes.`);
  call.notices.add(`${cause} These are its bytes.`);
  return { title, ...await rawContentOf(attachment, read) };
}

/** Uploads a file, and refers to it where the note keeps only what it refers to. `formerId` is the id that it once had. */
async function attach(call: TriliumCall, note: Note, file: NewAttachment, formerId?: string): Promise<Attached> {
  await access.assertNotScript(call, note);
  return await withRollback(call, async () => {
    const attachment = await upload(call, note.noteId, file);
    const { references } = formatOf(note);
    if (!references) return { attachment };
    const refer = (content: string): string =>
      formerId && references.idsIn(content).has(formerId)
        ? content.replaceAll(formerId, attachment.attachmentId)
        : references.show(content, attachment);
    const { contentHash } = await writeContent(call, note.noteId, { rewrite: refer, revision: false });
    return { attachment, contentHash };
  });
}

/** ETAPI cannot choose an attachment's id, so the note's references follow it to its new one. */
export async function restoreAttachment(call: TriliumCall, deleted: Attachment, bytes: Bytes): Promise<void> {
  const note = await access.writableNote(call, deleted.ownerId);
  await access.assertNotShared(call, note);
  await attach(call, note, { ...deleted, bytes }, deleted.attachmentId);
}

export async function createAttachment(call: TriliumCall, ownerId: string, file: NewAttachment): Promise<Attached> {
  const note = await access.writableNote(call, ownerId);
  await access.assertNotShared(call, note);
  await access.assertInertFile(call, file, file.bytes);
  await assertKeptByUi(call, note, file);
  return await attach(call, note, { ...file, mime: losslessMime(call, file.mime, file.bytes) });
}

export function withAttachment<T>(
  call: TriliumCall,
  id: string,
  task: (owned: OwnedAttachment) => Promise<T>,
): Promise<T> {
  return withLock(call, `/attachment/${id}`, async () => {
    const { attachment, note } = await access.visibleAttachment(call, id);
    await access.assertWritable(call, note);
    await access.assertNotScript(call, note);
    await access.assertNotShared(call, note);
    return await task({ attachment, note });
  });
}

function bytesOf(call: TriliumCall, { attachmentId }: Attachment): Promise<Bytes> {
  const tooLarge = `The attachment is over ${formatBytes(PATH_UPLOAD_BYTES)}, too large to change here.`;
  return call.etapi.attachmentContent(attachmentId, { limit: sizeLimit(PATH_UPLOAD_BYTES, tooLarge) });
}

export function updateAttachment(call: TriliumCall, id: string, changes: AttachmentPatch): Promise<Attachment> {
  return withAttachment(call, id, async ({ attachment, note }) => {
    const { mime = attachment.mime, role = attachment.role, title = attachment.title } = changes;
    await assertKeptByUi(call, note, { mime, role, title }, id);
    access.assertNotPage(call, { role, mime });
    if (mime !== attachment.mime && (isText({ mime }) || /svg/i.test(mime))) {
      const bytes = await bytesOf(call, attachment);
      assertStorable({ mime }, bytes);
      await access.assertInertFile(call, { mime }, bytes);
    }
    const after = { ...attachment, ...changes };
    const change = { kind: "attachmentMetadata", noteId: attachment.ownerId, before: attachment, after } as const;
    return await applyChange(call, change, (writer) => writer.patchAttachment(id, changes), (after) => ({ after }));
  });
}

/** Returns the stored hash. */
export function replaceAttachmentContent(call: TriliumCall, id: string, content: NewContent): Promise<string> {
  const { bytes, expectedHash } = content;
  return withAttachment(call, id, async ({ attachment, note }) => {
    assertStorable(attachment, bytes);
    await access.assertInertFile(call, attachment, bytes);
    const earlier = await bytesOf(call, attachment);
    if (expectedHash !== undefined && !hashMatches(expectedHash, hashOf(earlier))) {
      throw access.changedSince(`Attachment ${id}`);
    }
    access.assertSeenWhole(`attachment ${id}`, isText(attachment) ? toText(earlier) : "", expectedHash);
    const blobId = hashOf(bytes);
    if (blobId === hashOf(earlier)) return blobId;
    // A note's revision holds a copy of its attachments.
    await saveRevision(call, note);
    if (!await isAttachmentAsLeft(call, attachment)) throw access.changedSince(`Attachment ${id}`);
    const after = { ...attachment, blobId };
    const change = { kind: "attachmentContent", noteId: note.noteId, attachment: after, before: earlier } as const;
    await applyChange(call, change, (writer) => writer.putAttachmentContent(id, bytes));
    return blobId;
  });
}

export function deleteAttachment(call: TriliumCall, id: string): Promise<void> {
  access.assertMayDelete(call);
  return withAttachment(call, id, async ({ attachment, note }) => {
    const { noteId } = note;
    const before = (attachment.contentLength ?? 0) > PATH_UPLOAD_BYTES ? undefined : await bytesOf(call, attachment);
    const irreversible = before ? undefined : "The attachment is too large to keep for an undo.";
    const change = { kind: "attachmentDeletion", noteId, attachment, before, irreversible } as const;
    await applyChange(call, change, (writer) => writer.deleteAttachment(id));
    if (formatOf(note).references && !attachment.utcDateScheduledForErasureSince) {
      call.notices.add(`Its link or image stays in note ${noteId}, and edit_note can remove it.`);
    }
  });
}
