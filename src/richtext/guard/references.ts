import { escapeHtml } from "../../lib/text.ts";

// Trilium finds references with regular expressions, not a parser: also in comments, and only in double quotes. These
// functions must find exactly what Trilium will.

/** An image that Trilium already holds, as an attachment or as an image note. */
export function isStoredImage(src: string): boolean {
  return /^api\/(?:attachments\/\w+\/image|images\/\w+)(?:\/(?!(?:\.|%2[eE]){2}$)[^/\\]*)?$/.test(src);
}

function idsIn(html: string, attribute: string, pattern: RegExp): string[] {
  // A look-ahead, since one value may end in the name of the next attribute.
  const values = [...html.matchAll(new RegExp(`${attribute}="(?=([^"]*))`, "g"))].map((match) => match[1]!);
  return values.flatMap((value) => [...value.matchAll(pattern)].map((match) => match[1]!));
}

/** Trilium keeps these attachments, and copies in those that belong to another note. */
export function attachmentIdsIn(html: string): Set<string> {
  return new Set([
    ...idsIn(html, "src", /api\/attachments\/(\w+)\/image/g),
    ...idsIn(html, "href", /attachmentId=(\w+)/g),
  ]);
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

export function imageBlock(attachment: Attached): string {
  return `<figure class="image"><img src="${imageAddress(attachment)}"></figure>`;
}

/** Adds blocks at the end of a note, in front of its footnote list. */
export function appendBlocks(html: string, blocks: string): string {
  const footnotes = html.lastIndexOf('<ol class="footnote-section');
  return footnotes < 0 ? html + blocks : html.slice(0, footnotes) + blocks + html.slice(footnotes);
}
