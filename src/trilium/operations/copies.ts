import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { ifFound, quote, UserError } from "../../lib/errors.ts";
import { keptAttachmentIdsIn } from "../../richtext/guard/references.ts";
import type { Attachment } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { storedContent } from "./stored_content.ts";
import { upload } from "./uploads.ts";

// ETAPI cannot give an attachment to another note, so content that moves takes copies along. Trilium would make some of
// them itself, but it overlooks Markdown notes, and a picture's second appearance.

/** Each copy, by the id of its original. */
export type Copies = Map<string, Attachment>;

function tooLarge({ title }: Attachment): string {
  return `The attachment ${quote(title)} is over ${formatBytes(PATH_UPLOAD_BYTES)}, too large to copy here.`;
}

export function assertCopyable(attachments: Attachment[]): void {
  const large = attachments.find(({ contentLength = 0 }) => contentLength > PATH_UPLOAD_BYTES);
  if (large) throw new UserError(tooLarge(large));
}

/** The caller has checked that it may read the originals. Use it within `withRollback`. */
export async function copyAttachments(call: TriliumCall, originals: Attachment[], noteId: string): Promise<Copies> {
  const copies: Copies = new Map();
  for (const original of originals) {
    const { attachmentId, role, mime, title } = original;
    const bytes = await storedContent(call, original);
    copies.set(attachmentId, await upload(call, noteId, { role, mime, title, bytes }));
  }
  return copies;
}

const REFERENCE =
  /(#root[\w/]*)(\?viewMode=attachments&(?:amp;)?attachmentId=)(\w+)|(api\/attachments\/|attachmentId=|attachment-id=["'])(\w+)/g;

export function referToCopies(content: string, copies: Copies): string {
  if (copies.size === 0) return content;
  return content.replace(REFERENCE, (reference, path, query, linkedId, prefix, id) => {
    const copy = copies.get(linkedId ?? id);
    return copy ? `${path ? `#root/${copy.ownerId}${query}` : prefix}${copy.attachmentId}` : reference;
  });
}

/** The attachment that Trilium would use instead of making a copy. */
function twinOf(original: Attachment, own: Attachment[]): Attachment | undefined {
  return own.find(({ role, blobId }) => role === original.role && blobId === original.blobId);
}

/**
 * Gives a text note its own copy of each attachment of another note or revision that `html` newly refers to. Trilium would
 * do so on saving, but then no undo would know of them. Use it within `withRollback`, on screened HTML.
 */
export async function withOwnAttachments(
  call: TriliumCall,
  noteId: string,
  before: string,
  html: string,
): Promise<string> {
  const added = keptAttachmentIdsIn(html).difference(keptAttachmentIdsIn(before));
  if (added.size === 0) return html;
  const own = await call.etapi.attachments(noteId);
  const copies: Copies = new Map();
  for (const id of added.difference(new Set(own.map(({ attachmentId }) => attachmentId)))) {
    const original = await ifFound(call.etapi.attachment(id));
    if (!original || (original.contentLength ?? 0) > PATH_UPLOAD_BYTES) continue;
    const twin = twinOf(original, [...own, ...copies.values()]);
    copies.set(id, twin ?? (await copyAttachments(call, [original], noteId)).get(id)!);
  }
  return referToCopies(html, copies);
}

/**
 * The copies that Trilium has made at a save between `earlier` and `current`, of other notes' attachments that `earlier`
 * referred to. A template's content arrives with such references.
 */
export async function copiesMadeSince(
  call: TriliumCall,
  noteId: string,
  earlier: string,
  current: string,
): Promise<Copies> {
  const [was, is] = [keptAttachmentIdsIn(earlier), keptAttachmentIdsIn(current)];
  const copies: Copies = new Map();
  if (was.isSubsetOf(is) || is.isSubsetOf(was)) return copies;
  const added = (await call.etapi.attachments(noteId))
    .filter(({ attachmentId }) => is.has(attachmentId) && !was.has(attachmentId));
  for (const id of was.difference(is)) {
    const original = await ifFound(call.etapi.attachment(id));
    const copy = original && original.ownerId !== noteId && twinOf(original, added);
    if (copy) copies.set(id, copy);
  }
  return copies;
}
