import { z } from "zod";
import { UserError } from "../../../lib/errors.ts";
import { mimeOfFile } from "../../../lib/mime.ts";
import { defineTool } from "../../define.ts";
import { Id, Mime, NoteId, Title } from "../../shared/params.ts";
import { UPLOAD, uploadedBytes } from "../../shared/upload.ts";

export const createAttachment = defineTool({
  name: "create_attachment",
  backend: "trilium",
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
    const mime = args.mime ?? await mimeOfFile(args.path, title) ??
      (args.path || args.encoding ? "application/octet-stream" : "text/plain");
    const role = args.role ?? (mime.startsWith("image/") ? "image" : "file");
    const { attachment, contentHash } = await trilium.createAttachment(ownerId, { role, mime, title, position }, bytes);
    const { attachmentId, contentLength } = attachment;
    return {
      json: {
        attachmentId,
        ownerId: attachment.ownerId,
        role,
        mime: attachment.mime,
        title,
        contentLength,
        noteContentHash: contentHash,
      },
    };
  },
});
