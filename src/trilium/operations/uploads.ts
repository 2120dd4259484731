import { isUtf8 } from "node:buffer";
import { ifFound, quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { imageAddress, keptAttachmentIdsIn } from "../../richtext/guard/references.ts";
import type { Images } from "../access/html.ts";
import { hashOf, isText } from "../api/content.ts";
import { hasHistory } from "../api/etapi.ts";
import type { Attachment, ContentKind, NewAttachment, Note } from "../api/types.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import { applyChange, sendUnrecorded } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { completeRecent } from "../changes/unfinished.ts";
import { formatOf } from "../formats/mod.ts";
import { storedContent } from "./stored_content.ts";

// Storing an attachment. attachments.ts adds the reference that its note needs to keep it.

/** Trilium decodes text-like content as UTF-8, and would replace every other byte. */
export function assertStorable(kind: ContentKind, bytes: Uint8Array): void {
  if (isText(kind) && !isUtf8(bytes)) {
    const advice = "Convert it, or store it as a file of type application/octet-stream.";
    throw new UserError(
      `The content is not UTF-8, and Trilium would damage it as ${kind.mime || kind.type}. ${advice}`,
    );
  }
}

/** The type under which a new file keeps all its bytes. */
export function losslessMime(call: TriliumCall, mime: string, bytes: Uint8Array): string {
  if (!isText({ mime }) || isUtf8(bytes)) return mime;
  call.notices.add(`It is not UTF-8, so it is stored as application/octet-stream: as ${mime} Trilium would damage it.`);
  return "application/octet-stream";
}

/** ETAPI takes bytes only in a PUT, so this creates an empty attachment and then fills it. Use it within `withRollback`. */
export async function upload(call: TriliumCall, noteId: string, file: NewAttachment): Promise<Attachment> {
  const { role, mime, title, position, bytes } = file;
  const content = { blobId: hashOf(bytes), contentLength: bytes.length };
  const planned = { role, mime, title, position, ...content, ownerId: noteId, attachmentId: "", utcDateModified: "" };
  const change: TriliumChange<"upload"> = { kind: "upload", noteId, attachment: planned };
  const learnt = (created: Attachment): { attachment: Attachment } => ({ attachment: { ...created, ...content } });
  await applyChange(call, change, (writer) => writer.postAttachment(noteId, file), learnt);
  await sendUnrecorded(call, (writer) => writer.putAttachmentContent(change.attachment.attachmentId, bytes));
  return change.attachment;
}

/** Stores images as attachments, and returns the address of each by its `src`. */
export async function uploadImages(call: TriliumCall, noteId: string, images: Images): Promise<Map<string, string>> {
  const addresses = new Map<string, string>();
  for (const [src, { bytes, mime, name }] of images) {
    addresses.set(src, imageAddress(await upload(call, noteId, { role: "image", mime, title: name, bytes })));
  }
  return addresses;
}

export async function isAttachmentAsLeft(call: TriliumCall, left: Attachment): Promise<boolean> {
  const current = await ifFound(call.etapi.attachment(left.attachmentId));
  return (["blobId", "title", "role", "mime"] as const).every((name) => current?.[name] === left[name]);
}

const ERASED_ROLES = ["image", "file", "favicon", "coverImage"];

/** Those of `unnamed` that Trilium would erase from a note that names only the attachments in `named`. */
async function endangered(call: TriliumCall, unnamed: Attachment[], named: Attachment[]): Promise<Attachment[]> {
  // Up to 0.101, Trilium erases attachments of any role.
  const erasesAll = unnamed.some(({ role }) => !ERASED_ROLES.includes(role)) && !hasHistory(await call.etapi.appInfo());
  const erased = unnamed.filter(({ role }) => erasesAll || ERASED_ROLES.includes(role));
  if (!erased.some(({ role }) => role === "image")) return erased;
  // An embedded drawing keeps its pictures, which it names by their titles.
  const drawings = named.filter(({ mime, contentLength = 0 }) =>
    /excalidraw|json/.test(mime) && contentLength <= EDIT_BYTES
  );
  const scenes = await Promise.all(
    drawings.map(async (each) => toText(await storedContent(call, each))),
  );
  return erased.filter(({ role, title }) =>
    role !== "image" || !scenes.some((scene) => scene.includes(JSON.stringify(title)))
  );
}

/** The attachments that Trilium would erase if the note were saved as a text note with this content. */
export async function endangeredBy(call: TriliumCall, noteId: string, html: string): Promise<Attachment[]> {
  const referred = keptAttachmentIdsIn(html);
  const living = (await call.etapi.attachments(noteId)).filter((each) => !each.utcDateScheduledForErasureSince);
  const isNamed = ({ attachmentId }: Attachment): boolean => referred.has(attachmentId);
  return await endangered(call, living.filter((each) => !isNamed(each)), living.filter(isNamed));
}

/** What a creation that broke off has uploaded. An undo need not keep these, and a link would make the note look edited. */
async function leftoversIn(call: TriliumCall, { noteId }: Note): Promise<string[]> {
  const journal = await call.backend.journal();
  const notebook = await notebookIdOf(call.backend);
  await completeRecent(call, journal, notebook);
  return journal.recordsAbout(notebook, noteId).flatMap(({ change }) =>
    (change as TriliumChange<"creation">).leftoverIds ?? []
  );
}

/** `blind` says that the writer replaced content without showing that it had read it. */
type Save = { before: string; after: string; blind: boolean; moved?: Set<string> };
/** `restorable` is the content for an undo to put back, where that needs added links too: those to `keptIds`. */
type Kept = { content: string; restorable?: string; keptIds?: string[] };

/**
 * Whenever a note with references is saved, Trilium schedules the attachments that it does not refer to for erasure. So an
 * attachment gets a link at the end unless the writer saw its reference and took it out.
 */
export async function keepAttachments(
  call: TriliumCall,
  note: Note,
  { before, after, blind, moved }: Save,
): Promise<Kept> {
  const { references, isHtml } = formatOf(note);
  if (!references) return { content: after };
  const [referredBefore, referredAfter] = [references.idsIn(before), references.idsIn(after)];
  const living = (await call.etapi.attachments(note.noteId)).filter((each) => !each.utcDateScheduledForErasureSince);
  const orphans = living.filter(({ attachmentId }) => !referredAfter.has(attachmentId) && !moved?.has(attachmentId));
  const removed = blind ? [] : orphans.filter(({ attachmentId }) => referredBefore.has(attachmentId));
  const unnamed = orphans.filter((attachment) => !removed.includes(attachment));
  const linked = await endangered(call, unnamed, living.filter(({ attachmentId }) => referredAfter.has(attachmentId)));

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
  const leftoverIds = await leftoversIn(call, note);
  const neverReferred = linked.filter(({ attachmentId: id }) => !referredBefore.has(id) && !leftoverIds.includes(id));
  const content = references.link(after, linked);
  // Only in a text note does a save of ours start the erasure, so any other can get back exactly what it had.
  if (!isHtml || neverReferred.length === 0) return { content };
  const keptIds = neverReferred.map(({ attachmentId }) => attachmentId);
  return { content, restorable: references.link(before, neverReferred), keptIds };
}
