import { z } from "zod";
import { UserError } from "../../../lib/errors.ts";
import { defineTool } from "../../define.ts";
import { Id, Mime, Title } from "../../shared/params.ts";

export const updateAttachmentMetadata = defineTool({
  name: "update_attachment_metadata",
  backend: "trilium",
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
    if (Object.keys(changes).length === 0) throw new UserError("Give at least one of title, role, mime and position.");
    return { json: await trilium.updateAttachment(attachmentId, changes) };
  },
});
