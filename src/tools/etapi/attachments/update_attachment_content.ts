import { z } from "zod";
import { defineTool } from "../../define.ts";
import { Hash, Id } from "../../shared/params.ts";
import { UPLOAD, uploadedBytes } from "../../shared/upload.ts";

export const updateAttachmentContent = defineTool({
  name: "update_attachment_content",
  backend: "trilium",
  access: "update",
  description: "Replace an attachment's content.",
  input: { attachmentId: Id, attachmentContent: z.string().optional(), expectedHash: Hash.optional(), ...UPLOAD },
  async run({ attachmentId, attachmentContent: content, expectedHash, ...upload }, { trilium, files }) {
    const bytes = await uploadedBytes({ content, ...upload }, files);
    return {
      json: { attachmentId, contentHash: await trilium.replaceAttachmentContent(attachmentId, bytes, expectedHash) },
    };
  },
});
