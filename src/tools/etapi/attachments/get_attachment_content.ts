import { defineTool } from "../../define.ts";
import { contentReply } from "../../shared/content_reply.ts";
import { Id, Offset } from "../../shared/params.ts";

export const getAttachmentContent = defineTool({
  name: "get_attachment_content",
  backend: "trilium",
  access: "read",
  compact: true,
  description: "An attachment's text, image or file.",
  input: { attachmentId: Id, offset: Offset },
  async run({ attachmentId, offset }, { trilium }) {
    const { attachment, content } = await trilium.readAttachment(attachmentId);
    return contentReply(`trilium://attachments/${attachmentId}`, content, offset, () => ({ title: attachment.title }));
  },
});
