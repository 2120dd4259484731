import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { quote, UserError } from "../../lib/errors.ts";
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
