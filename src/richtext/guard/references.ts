import { escapeHtml } from "../../lib/text.ts";

// Trilium finds references with regular expressions, not a parser: also in comments, and only in double quotes. These
// functions must find at least what Trilium will.

/** An image that Trilium already holds, as an attachment or as an image note. */
export function isStoredImage(src: string): boolean {
  return /^api\/(?:attachments\/\w+\/image|images\/\w+)(?:\/(?!(?:\.|%2[eE]){2}$)[^/\\]*)?$/.test(src);
}

// A look-ahead, since one value may end in the name of the next attribute.
const ATTRIBUTE = /(?<![\w:.-])([\w:.-]+)\s*=\s*(?="([^"]*)|'([^']*)|([^\s"'>]{1,500}))/g;
const ADDRESS = /api\/attachments\/(\w+)|attachmentId=(\w+)/g;

const idsInAddresses = (text: string): string[] => [...text.matchAll(ADDRESS)].map((match) => match[1] ?? match[2]!);

function idsInAttributes(html: string, counts: (name: string, value: string, isDoubleQuoted: boolean) => boolean) {
  const ids = new Set<string>();
  if (!/attachment/i.test(html)) return ids;
  for (const [, name, doubleQuoted, singleQuoted, unquoted] of html.matchAll(ATTRIBUTE)) {
    const value = doubleQuoted ?? singleQuoted ?? unquoted!;
    if (!counts(name!, value, doubleQuoted !== undefined)) continue;
    for (const id of idsInAddresses(value)) ids.add(id);
    if (/^data-.*attachment-?ids?$/i.test(name!)) { for (const id of value.match(/\w+/g) ?? []) ids.add(id); }
  }
  return ids;
}

/**
 * Every attachment that an attribute names, by its address or as `data-attachment-id`. Each Trilium release adds
 * attributes, so any may be one that makes it keep the attachment, or copy it in from another note.
 */
export function attachmentIdsIn(html: string): Set<string> {
  return idsInAttributes(html, () => true);
}

/** Like `attachmentIdsIn`, without the forms of `src` and `href` that Trilium is known to overlook. */
export function keptAttachmentIdsIn(html: string): Set<string> {
  return idsInAttributes(html, (name, value, isDoubleQuoted) => {
    if (name === "href") return isDoubleQuoted && value.includes("attachmentId=");
    return isDoubleQuoted && (name !== "src" || /api\/attachments\/\w+\/image/.test(value));
  });
}

/** In a Markdown note, Trilium counts an address wherever it stands. */
export function attachmentIdsInMarkdown(text: string): Set<string> {
  return new Set(idsInAddresses(text)).union(attachmentIdsIn(text));
}

/** The addresses that Trilium would fetch or decode after saving `html`. */
export function unstoredImagesIn(html: string): Set<string> {
  const sources = [...html.matchAll(/<img[^>]*/gi)].flatMap(([tag]) => [...tag.matchAll(/\ssrc=['"](?=([^'"]+))/gi)]);
  return new Set(sources.map((match) => match[1]!).filter((src) => !isStoredImage(src)));
}

interface Attached {
  attachmentId: string;
  ownerId: string;
  title: string;
}

export function imageAddress({ attachmentId, title }: Attached): string {
  const name = encodeURIComponent(title.toWellFormed()).replace(/['()]|^\.+$/g, "_");
  return `api/attachments/${attachmentId}/image/${name || "image"}`;
}

export function attachmentAddress({ attachmentId, ownerId }: Omit<Attached, "title">): string {
  return `#root/${ownerId}?viewMode=attachments&amp;attachmentId=${attachmentId}`;
}

export function linkBlock(attachment: Attached): string {
  return `<p><a class="reference-link" href="${attachmentAddress(attachment)}">${escapeHtml(attachment.title)}</a></p>`;
}

/** Takes out what `linkBlock` made, whatever the attachment was called then. */
export function withoutLinkBlock(html: string, attachment: Omit<Attached, "title">): string {
  const [start, end] = linkBlock({ ...attachment, title: "\n" }).split("\n").map(RegExp.escape);
  return html.replace(new RegExp(`${start}[^<]*${end}`), "");
}

export function imageBlock(attachment: Attached): string {
  return `<figure class="image"><img src="${imageAddress(attachment)}"></figure>`;
}

/** Adds blocks at the end of a note, in front of its footnote list. */
export function appendBlocks(html: string, blocks: string): string {
  const footnotes = html.lastIndexOf('<ol class="footnote-section');
  return footnotes < 0 ? html + blocks : html.slice(0, footnotes) + blocks + html.slice(footnotes);
}
