import { appendBlocks, imageBlock, keptAttachmentIdsIn, linkBlock } from "../../richtext/guard/references.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import { htmlToText } from "../../search/html_text.ts";
import { isPicture, type NoteFormat } from "./format.ts";
import { openSource } from "./source.ts";

/** Rich text: stored as HTML, and read and edited as Markdown. */
export const TEXT_NOTE: NoteFormat = {
  defaultMime: "text/html",
  isHtml: true,
  isScanned: true,
  open: (content) => openSource({ kind: "html", content }),
  searchText: htmlToText,
  tasks: { mark: /todo-list/, list: async (html) => (await loadRichtext()).listTasks({ kind: "html", content: html }) },
  hasLinks: (html) => /href=|src=|data-note-id=/.test(html),
  references: {
    idsIn: keptAttachmentIdsIn,
    link: (html, attachments) => appendBlocks(html, attachments.map(linkBlock).join("")),
    show: (html, attachment) => appendBlocks(html, (isPicture(attachment) ? imageBlock : linkBlock)(attachment)),
  },
};
