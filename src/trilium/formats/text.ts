import { appendBlocks, attachmentIdsIn, imageBlock, linkBlock } from "../../richtext/guard/references.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import { htmlToText } from "../../search/html_text.ts";
import type { NoteFormat } from "./format.ts";
import { openSource } from "./source.ts";

/** Rich text: stored as HTML, and read and edited as Markdown. */
export const TEXT_NOTE: NoteFormat = {
  defaultMime: "text/html",
  isHtml: true,
  isScanned: true,
  open: (content) => openSource({ kind: "html", content }),
  searchText: htmlToText,
  tasks: { mark: "todo-list", list: async (html) => (await loadRichtext()).listTasks(html) },
  hasLinks: (html) => /href=|src=|data-note-id=/.test(html),
  references: {
    idsIn: attachmentIdsIn,
    link: (html, attachments) => appendBlocks(html, attachments.map(linkBlock).join("")),
    show(html, attachment) {
      const isImage = attachment.role === "image" && attachment.mime.startsWith("image/");
      return appendBlocks(html, isImage ? imageBlock(attachment) : linkBlock(attachment));
    },
  },
};
