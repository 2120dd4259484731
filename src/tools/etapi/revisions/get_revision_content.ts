import { defineTool } from "../../define.ts";
import { contentReply } from "../../shared/content_reply.ts";
import { Id, Offset } from "../../shared/params.ts";

export const getRevisionContent = defineTool({
  name: "get_revision_content",
  backend: "trilium",
  access: "read",
  description: "A revision's stored content.",
  input: { revisionId: Id, offset: Offset },
  async run({ revisionId, offset }, { trilium }) {
    return contentReply(`trilium://revisions/${revisionId}`, await trilium.readRevision(revisionId), offset);
  },
});
