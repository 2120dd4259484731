import type { Footprint } from "../../journal/change.ts";
import { ConflictError, ifFound, quote } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { EMPTY_BLOB_ID, hashOf } from "../api/content.ts";
import type { Attachment, Bytes } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import {
  replaceAttachmentContent,
  restoreAttachment,
  takeBackUpload,
  updateAttachment,
} from "../operations/attachments.ts";
import { storedContent } from "../operations/stored_content.ts";
import { isAttachmentAsLeft } from "../operations/uploads.ts";
import { isAsLeft, revertedText } from "./content_kind.ts";
import { partOf } from "./footprint.ts";
import type { Kinds } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";

async function conflictWith(call: TriliumCall, left: Attachment): Promise<string | undefined> {
  await access.writableNote(call, left.ownerId);
  if (!await isAttachmentAsLeft(call, left)) {
    return `Attachment ${left.attachmentId} has been changed or deleted since.`;
  }
}

function attachmentNow(call: TriliumCall, { attachmentId }: Attachment): Promise<Attachment | undefined> {
  return ifFound(call.etapi.attachment(attachmentId));
}

function footprintOf({ ownerId, attachmentId }: Attachment): Footprint {
  return partOf(ownerId, `attachment ${attachmentId}`);
}

/** The attachment's bytes without the change, or why there are none. */
async function revertedContent(
  call: TriliumCall,
  change: TriliumChange<"attachmentContent">,
): Promise<{ bytes: Bytes; expectedHash: string } | { conflict: string }> {
  await access.writableNote(call, change.noteId);
  const { attachmentId, mime } = change.attachment;
  const current = await attachmentNow(call, change.attachment);
  if (current?.mime !== mime) return { conflict: `Attachment ${attachmentId} has been changed or deleted since.` };
  if (isAsLeft(current, change)) return { bytes: change.before, expectedHash: current.blobId };
  const text = change.after ? toText(await storedContent(call, current)) : "";
  const reverted = await revertedText(`attachment ${attachmentId}`, current, change, text);
  return "conflict" in reverted ? reverted : { bytes: toBytes(reverted.content), expectedHash: current.blobId };
}

export const ATTACHMENT_KINDS: Kinds<"upload" | "attachmentMetadata" | "attachmentContent" | "attachmentDeletion"> = {
  upload: {
    describe: (_call, { attachment }) => `attached ${quote(attachment.title)}`,
    footprint: ({ attachment }) => footprintOf(attachment),
    // An upload is two requests, so it can have stopped with an empty attachment whose id we never learnt.
    async findApplied(call, change) {
      const { attachmentId, title } = change.attachment;
      const found = (await ifFound(call.etapi.attachments(change.noteId)))?.findLast((each) =>
        attachmentId ? each.attachmentId === attachmentId : each.title === title && each.blobId === EMPTY_BLOB_ID
      );
      return found?.blobId === EMPTY_BLOB_ID ? { ...change, attachment: found } : found && change;
    },
    conflict: (call, { attachment }) => conflictWith(call, attachment),
    revert: (call, { attachment }) => takeBackUpload(call, attachment),
    invalidate: ({ backend }, { attachment }) => void backend.caches.uploaded.set(attachment.attachmentId, true),
  },

  attachmentMetadata: {
    describe: (_call, { before, after }) =>
      `changed attachment ${quote(before.title)}${after.title === before.title ? "" : ` to ${quote(after.title)}`}`,
    footprint: ({ after }) => footprintOf(after),
    async findApplied(call, change) {
      const isAsBefore = await isAttachmentAsLeft(call, change.before) &&
        (await attachmentNow(call, change.before))?.position === change.before.position;
      return isAsBefore ? undefined : change;
    },
    conflict: (call, { after }) => conflictWith(call, after),
    revert: (call, { before: { attachmentId, role, mime, title, position } }) =>
      updateAttachment(call, attachmentId, { role, mime, title, position }),
  },

  attachmentContent: {
    describe: (_call, { attachment }) => `changed the content of attachment ${quote(attachment.title)}`,
    texts: (_call, { before, after }) => Promise.resolve(after && [toText(before), toText(after)]),
    footprint: ({ attachment }) => footprintOf(attachment),
    findApplied: async (call, change) =>
      (await attachmentNow(call, change.attachment))?.blobId === hashOf(change.before) ? undefined : change,
    async conflict(call, change) {
      const reverted = await revertedContent(call, change);
      return "conflict" in reverted ? reverted.conflict : undefined;
    },
    async revert(call, change) {
      const reverted = await revertedContent(call, change);
      if ("conflict" in reverted) throw new ConflictError(reverted.conflict);
      await replaceAttachmentContent(call, change.attachment.attachmentId, reverted);
    },
  },

  attachmentDeletion: {
    describe: (_call, { attachment }) => `deleted attachment ${quote(attachment.title)}`,
    footprint({ attachment }) {
      // Bringing it back also gives its references a new id.
      const { touches, needs } = footprintOf(attachment);
      return { touches: [...touches, ...partOf(attachment.ownerId, "content").touches], needs };
    },
    findApplied: async (call, change) => await attachmentNow(call, change.attachment) ? undefined : change,
    conflict: async (call, { attachment }) =>
      await attachmentNow(call, attachment) && `Attachment ${attachment.attachmentId} exists again.`,
    revert: restoreAttachment,
    revertStartsOver: true,
  },
};
