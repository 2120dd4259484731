import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { mimeForBytes, mimeOfFile } from "../../lib/mime.ts";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool, type Tool } from "../define.ts";
import { Hash, Id, Mime, NoteId, Offset, Title } from "../shared/params.ts";
import { contentReply, pick } from "../shared/replies.ts";
import { replacementFor, UPLOAD, uploadedBytes } from "../shared/upload.ts";

export const ATTACHMENT_TOOLS: Tool[] = [
  defineTool({
    name: "get_note_attachments",
    access: "read",
    description: "A note's attachments.",
    input: { noteId: NoteId, offset: Offset },
    run: async ({ noteId, offset }, { trilium }) => ({
      json: pageOfList(await trilium.attachmentsOf(noteId), { offset }),
    }),
  }),
  defineTool({
    name: "get_attachment",
    access: "read",
    description: "An attachment's metadata.",
    input: { attachmentId: Id },
    run: async ({ attachmentId }, { trilium }) => ({ json: await trilium.getAttachment(attachmentId) }),
  }),
  defineTool({
    name: "get_attachment_content",
    access: "read",
    compact: true,
    description: "An attachment's text or picture; with encoding, its bytes.",
    input: { attachmentId: Id, offset: Offset, encoding: UPLOAD.encoding },
    async run({ attachmentId, offset, encoding }, { trilium }) {
      const content = await trilium.readAttachment(attachmentId, { asBytes: encoding === "base64" });
      const about = (): object => ({ title: content.title });
      return contentReply(`trilium://attachments/${attachmentId}`, content, offset, about);
    },
  }),
  defineTool({
    name: "create_attachment",
    access: "create",
    compact: true,
    description: "Attach a file to the note ownerId. A text note shows or links it at its end.",
    input: {
      ownerId: NoteId,
      title: Title.optional(),
      content: z.string().optional(),
      ...UPLOAD,
      mime: Mime.optional(),
      role: Id.optional(),
      position: z.int().optional(),
    },
    async run({ ownerId, position, ...args }, { trilium, files }) {
      const title = args.title || args.path?.trim().split(/[\\/]/).at(-1);
      if (!title) throw new UserError("Give the attachment a title, such as its file name.");
      const bytes = await uploadedBytes(args, files);
      const mime = mimeForBytes(bytes, args.mime ?? await mimeOfFile(args.path, title)) ??
        (args.path || args.encoding ? "application/octet-stream" : "text/plain");
      const role = args.role ?? (mime.startsWith("image/") ? "image" : "file");
      const file = { role, mime, title, position, bytes };
      const { attachment, contentHash } = await trilium.createAttachment(ownerId, file);
      const stored = pick(attachment, "attachmentId", "ownerId", "role", "mime", "title", "contentLength");
      return { json: { ...stored, noteContentHash: contentHash } };
    },
  }),
  defineTool({
    name: "update_attachment_metadata",
    access: "update",
    description: "Change an attachment's title, role, mime or position.",
    input: {
      attachmentId: Id,
      title: Title.optional(),
      role: Id.optional(),
      mime: Mime.optional(),
      position: z.int().optional(),
    },
    async run({ attachmentId, ...changes }, { trilium }) {
      if (Object.keys(changes).length === 0) {
        throw new UserError("Give at least one of title, role, mime and position.");
      }
      return { json: await trilium.updateAttachment(attachmentId, changes) };
    },
  }),
  defineTool({
    name: "update_attachment_content",
    access: "update",
    description: "Replace an attachment's content.",
    input: { attachmentId: Id, attachmentContent: z.string().optional(), expectedHash: Hash.optional(), ...UPLOAD },
    async run({ attachmentId, attachmentContent: content, expectedHash, ...upload }, context) {
      const { trilium } = context;
      const attachment = await trilium.getAttachment(attachmentId);
      const { bytes, newMime } = await replacementFor(attachment, { content, ...upload }, context);
      const contentHash = await trilium.replaceAttachmentContent(attachmentId, { bytes, expectedHash });
      if (newMime) await trilium.updateAttachment(attachmentId, { mime: newMime });
      return { json: { attachmentId, contentHash } };
    },
  }),
  defineTool({
    name: "delete_attachment",
    access: "delete",
    description: "Delete an attachment.",
    input: { attachmentId: Id },
    async run({ attachmentId }, { trilium }) {
      await trilium.deleteAttachment(attachmentId);
      return { json: { success: true } };
    },
  }),
];
