import { NotDocumentError } from "../../documents/mod.ts";
import { UserError } from "../../lib/errors.ts";
import { hashMatches } from "../../lib/paging.ts";
import { toText } from "../../lib/text.ts";
import { withoutLinkBlock } from "../../richtext/guard/references.ts";
import * as access from "../access/mod.ts";
import type { OwnedAttachment } from "../access/owned.ts";
import { hashOf, isText } from "../api/content.ts";
import type { Attachment, AttachmentPatch, NewAttachment, NewContent, Note } from "../api/types.ts";
import { notebookIdOf, type TriliumCall, withLock } from "../backend.ts";
import { applyChange, withRollback } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import { assertKeptByUi } from "./drawn_notes.ts";
import { type Content, contentOf, rawContentOf } from "./read_content.ts";
import { type ReadBytes, viewFile } from "./read_files.ts";
import { saveRevision } from "./store.ts";
import { storedContent } from "./stored_content.ts";
import { assertStorable, isAttachmentAsLeft, losslessMime, upload } from "./uploads.ts";
import { writeContent } from "./write_content.ts";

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

/** Uploads a file, and refers to it where the note keeps only what it refers to. */
async function attach(call: TriliumCall, note: Note, file: NewAttachment): Promise<Attached> {
  await access.assertNotScript(call, note);
  return await withRollback(call, async () => {
    const attachment = await upload(call, note.noteId, file);
    const { references } = formatOf(note);
    if (!references) return { attachment };
    const refer = (content: string): string => references.show(content, attachment);
    const { contentHash } = await writeContent(call, note.noteId, { rewrite: refer, revision: false });
    return { attachment, contentHash };
  });
}

/** ETAPI cannot choose an attachment's id, so the note's references and the journal follow it to its new one. */
export async function restoreAttachment(
  call: TriliumCall,
  deletion: TriliumChange<"attachmentDeletion">,
): Promise<void> {
  const { noteId, attachment: deleted, before: bytes, wasReferenced } = deletion;
  const note = await access.writableNote(call, noteId);
  await access.assertNotScript(call, note);
  await access.assertNotShared(call, note);
  await withRollback(call, async () => {
    const restored = await upload(call, noteId, { ...deleted, bytes });
    const [oldId, newId] = [deleted.attachmentId, restored.attachmentId];
    const { references } = formatOf(note);
    const rewrite = (content: string): string =>
      content.includes(oldId) ? content.replaceAll(oldId, newId) : references!.show(content, restored);
    if (references && wasReferenced) await writeContent(call, noteId, { rewrite, revision: false, restoring: true });
    (await call.backend.journal()).renameId(await notebookIdOf(call.backend), noteId, oldId, newId);
  });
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

export function updateAttachment(call: TriliumCall, id: string, changes: AttachmentPatch): Promise<Attachment> {
  return withAttachment(call, id, async ({ attachment, note }) => {
    const { mime = attachment.mime, role = attachment.role, title = attachment.title } = changes;
    await assertKeptByUi(call, note, { mime, role, title }, id);
    access.assertNotPage(call, { role, mime });
    if (mime !== attachment.mime && (isText({ mime }) || /svg/i.test(mime))) {
      const bytes = await storedContent(call, attachment);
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
    const earlier = await storedContent(call, attachment);
    if (expectedHash !== undefined && !hashMatches(expectedHash, hashOf(earlier))) {
      throw access.changedSince(`Attachment ${id}`);
    }
    access.assertSeenWhole(`attachment ${id}`, isText(attachment) ? toText(earlier) : "", expectedHash);
    const blobId = hashOf(bytes);
    if (blobId === hashOf(earlier)) return blobId;
    const versions = { before: earlier, after: isText(attachment) ? bytes : undefined, afterHash: blobId };
    const change = { kind: "attachmentContent", noteId: note.noteId, attachment, ...versions } as const;
    await applyChange(call, change, async (writer) => {
      // A note's revision holds a copy of its attachments.
      await saveRevision(call, note);
      const check = async (): Promise<void> => {
        if (!await isAttachmentAsLeft(call, attachment)) throw access.changedSince(`Attachment ${id}`);
      };
      await writer.putAttachmentContent(id, bytes, { blobId: attachment.blobId, check });
    });
    return blobId;
  });
}

/** Also for undoing an upload of ours, which needs no right to delete. Returns the id of a note that still refers to it. */
export function removeAttachment(call: TriliumCall, id: string): Promise<string | undefined> {
  return withAttachment(call, id, async ({ attachment, note }) => {
    const { noteId } = note;
    const before = await storedContent(call, attachment);
    const wasReferenced = formatOf(note).references?.idsIn(toText(await storedContent(call, note))).has(id) ?? false;
    const change = { kind: "attachmentDeletion", noteId, attachment, before, wasReferenced } as const;
    await applyChange(call, change, (writer) => writer.deleteAttachment(id));
    return wasReferenced ? noteId : undefined;
  });
}

/** A link that a later write added, only so that Trilium would keep the attachment, goes with it. */
export async function takeBackUpload(call: TriliumCall, attachment: Attachment): Promise<void> {
  const { attachmentId, ownerId } = attachment;
  const records = (await call.backend.journal()).recordsAbout(await notebookIdOf(call.backend), ownerId);
  const wasLinked = records.some(({ change }) => (change as TriliumChange<"content">).keptIds?.includes(attachmentId));
  if (wasLinked && isText(await access.writableNote(call, ownerId))) {
    const rewrite = (content: string): string => withoutLinkBlock(content, attachment);
    await writeContent(call, ownerId, { rewrite, revision: false, movedAttachmentIds: new Set([attachmentId]) });
  }
  await removeAttachment(call, attachmentId);
}

export async function deleteAttachment(call: TriliumCall, id: string): Promise<void> {
  access.assertMayDelete(call);
  const noteId = await removeAttachment(call, id);
  if (noteId) call.notices.add(`Its link or image stays in note ${noteId}, and edit_note can remove it.`);
}
