import { ifFound, quote } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { Attachment } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { replaceAttachmentContent, restoreAttachment, updateAttachment } from "../operations/attachments.ts";
import { isAttachmentAsLeft } from "../operations/uploads.ts";
import { applyChange } from "./apply.ts";
import type { Kinds } from "./kinds.ts";

async function conflictWith(call: TriliumCall, left: Attachment): Promise<string | undefined> {
  await access.writableNote(call, left.ownerId);
  if (!await isAttachmentAsLeft(call, left)) {
    return `Attachment ${left.attachmentId} has been changed or deleted since.`;
  }
}

export const ATTACHMENT_KINDS: Kinds<"upload" | "attachmentMetadata" | "attachmentContent" | "attachmentDeletion"> = {
  upload: {
    describe: ({ attachment }) => `attached ${quote(attachment.title)}`,
    conflict: (call, { attachment }) => conflictWith(call, attachment),
    revert(call, { noteId, attachment }) {
      const irreversible = "An attachment that an undo has removed has to be uploaded again.";
      const change = { kind: "attachmentDeletion", noteId, attachment, irreversible } as const;
      return applyChange(call, change, (writer) => writer.deleteAttachment(attachment.attachmentId));
    },
    invalidate: ({ backend }, { attachment }) => void backend.caches.uploaded.set(attachment.attachmentId, true),
  },

  attachmentMetadata: {
    describe: ({ after }) => `changed the details of attachment ${quote(after.title)}`,
    conflict: (call, { after }) => conflictWith(call, after),
    revert: (call, { before: { attachmentId, role, mime, title, position } }) =>
      updateAttachment(call, attachmentId, { role, mime, title, position }),
  },

  attachmentContent: {
    describe: ({ attachment }) => `replaced attachment ${quote(attachment.title)}`,
    conflict: (call, { attachment }) => conflictWith(call, attachment),
    revert: (call, { attachment, before }) =>
      replaceAttachmentContent(call, attachment.attachmentId, { bytes: before, expectedHash: attachment.blobId }),
  },

  attachmentDeletion: {
    describe: ({ attachment }) => `deleted attachment ${quote(attachment.title)}`,
    conflict: async (call, { attachment: { attachmentId } }) =>
      await ifFound(call.etapi.attachment(attachmentId)) && `Attachment ${attachmentId} exists again.`,
    revert: (call, { attachment, before }) => restoreAttachment(call, attachment, before!),
  },
};
