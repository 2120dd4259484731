import { attachmentAddress, attachmentIdsInMarkdown, imageAddress } from "../../richtext/guard/references.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import { lineEndingOf } from "../../richtext/source.ts";
import type { Attachment } from "../api/types.ts";
import { CODE_NOTE } from "./code.ts";
import { isPicture, type NoteFormat } from "./format.ts";
import { openSource } from "./source.ts";

const LINK_TARGET = /#root\/(?:\w+\/)*(\w+)(?:\?viewMode=attachments&(?:amp;)?attachmentId=(\w+))?/g;

const labelOf = ({ title }: Attachment) => `[${title.replace(/\s+/g, " ").replace(/[\\[\]`*_<&$~]/g, "\\$&")}]`;
const linkTo = (file: Attachment) => `${labelOf(file)}(${attachmentAddress(file).replace("&amp;", "&")})`;
const imageOf = (file: Attachment) => `!${labelOf(file)}(${imageAddress(file)})`;

function withParagraphs(text: string, paragraphs: string[]): string {
  const newline = lineEndingOf(text);
  const gap = text === "" || /\n\r?\n$/.test(text.slice(-3)) ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  return paragraphs.length === 0 ? text : text + gap + paragraphs.join(newline + newline) + newline;
}

/** A code note that holds Markdown. It has sections, tasks, links and attachments, as a text note does. */
export const MARKDOWN_NOTE: NoteFormat = {
  ...CODE_NOTE,
  open: (content) => openSource({ kind: "markdown", content }),
  tasks: {
    mark: /\s\[.\]\s/,
    list: async (content) => (await loadRichtext()).listTasks({ kind: "markdown", content }),
  },
  hasLinks: (text) => /#root|\[\[|api\/(?:images|attachments)\//.test(text),
  linkTargets: (text) => new Set(text.matchAll(LINK_TARGET).map((ids) => ids.slice(1).filter(Boolean).join("/"))),
  references: {
    idsIn: attachmentIdsInMarkdown,
    link: (text, attachments) => withParagraphs(text, attachments.map(linkTo)),
    show: (text, attachment) => withParagraphs(text, [(isPicture(attachment) ? imageOf : linkTo)(attachment)]),
  },
};
