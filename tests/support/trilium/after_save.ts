// What Trilium does to a text note or relation map after a PUT of its content. Creating a note does none of it.
import { Buffer } from "node:buffer";
import { type Note, now, setContent, touch } from "./model.ts";
import type { Store } from "./store.ts";

const LINK_PATTERNS = {
  imageLink: /src="[^"]*api\/images\/(\w+)\//g,
  internalLink: /href="[^"]*#root[\w/]*\/(\w+)\/?"/g,
  includeNoteLink: /<(?:section|figure) class="include-note[^>]+data-note-id="(\w+)"/g,
};
const ATTACHMENT_REFERENCE = /src="[^"]*api\/attachments\/(\w+)\/image|href="[^"]+attachmentId=(\w+)/g;
/** From 0.107: an included attachment, and a link preview's pictures. */
const DATA_REFERENCE = /data-attachment-id="(\w+)"|data-(?:image|favicon)="[^"]*api\/attachments\/(\w+)\/image/g;
const LINK_PREVIEW = /<(?:section|span)\b[^>]*\bclass="[^"]*link-(?:embed|mention)[^>]*>/gi;

export function afterSave(store: Store, note: Note): void {
  const sent = note.content.toString();
  if (note.type === "relationMap") return followLinks(store, note, sent, { relationMapLink: /"noteId": ?"(\w+)"/g });
  if (note.type !== "text") return;
  note.scannedAt = Date.now();
  if (store.since("0.107.0")) fetchPreviewPictures(store, sent);
  let html = storeInlineFiles(store, note, storeImages(store, note, sent))
    .replace(/src="[^"]*\/(api\/(?:images|attachments)\/)/g, 'src="$1')
    .replace(/href="[^"]*#root/g, 'href="#root');
  followLinks(store, note, html, LINK_PATTERNS);
  html = adoptAttachments(store, note, html);
  if (html !== sent) setContent(note, html);
}

function storeImages(store: Store, note: Note, html: string): string {
  return html.replace(/<img[^>]*?\ssrc=["']([^"'>]+)["']/gi, (tag, src: string) => {
    const [, format, base64] = /^data:image\/([a-z]+);base64,(.*)/s.exec(src) ?? [];
    const isOwn = /api\/images\/|api\/attachments\/.+\/image/.test(src);
    const isClipperId = src.length === 20 && !/^http/i.test(src);
    if (base64 === undefined && (isOwn || isClipperId)) return tag;
    note.imageStoredAt = Date.now();
    if (base64 === undefined) {
      store.fetchedImages.push(src.replaceAll("&amp;", "&"));
      return tag;
    }
    const fields = { role: "image", mime: `image/${format}`, title: `inline image.${format}` };
    const { attachmentId } = store.attach(note.noteId, fields, Buffer.from(base64, "base64"));
    return `<img src="api/attachments/${attachmentId}/image/inline%20image"`;
  });
}

function fetchPreviewPictures(store: Store, html: string): void {
  for (const [tag] of html.matchAll(LINK_PREVIEW)) {
    for (const [, address = ""] of tag.matchAll(/\bdata-(?:image|favicon)="(https?:[^"]*)"/gi)) {
      store.fetchedImages.push(address.replaceAll("&amp;", "&"));
    }
  }
}

function storeInlineFiles(store: Store, note: Note, html: string): string {
  const dataLink = /<a[^>]*?\shref=["']data:([^;"'>]+);base64,([^"'>]+)["'][^>]*>(.*?)<\/a>/gi;
  return html.replace(dataLink, (_link, mime: string, base64: string, label: string) => {
    const fields = { role: "file", mime: mime.toLowerCase(), title: label.replace(/<[^>]*>/g, "") };
    const { attachmentId } = store.attach(note.noteId, fields, Buffer.from(base64, "base64"));
    const href = `#root/${note.noteId}?viewMode=attachments&attachmentId=${attachmentId}`;
    return `<a class="reference-link" href="${href}">${fields.title}</a>`;
  });
}

function followLinks(store: Store, note: Note, content: string, patterns: Record<string, RegExp>): void {
  for (const [name, pattern] of Object.entries(patterns)) {
    const missing = new Set(Array.from(content.matchAll(pattern), (match) => match[1] ?? ""));
    for (const relation of note.attributes.filter((a) => a.type === "relation" && a.name === name)) {
      if (!missing.delete(relation.value)) store.removeAttribute(relation);
    }
    for (const value of missing) {
      if (store.notes.has(value)) store.putAttribute({ noteId: note.noteId, type: "relation", name, value });
    }
  }
}

/** Marks unreferenced attachments for erasure, and gives the note its own copy of any that belong to another. */
function adoptAttachments(store: Store, note: Note, html: string): string {
  const matches = [
    ...html.matchAll(ATTACHMENT_REFERENCE),
    ...store.since("0.107.0") ? html.matchAll(DATA_REFERENCE) : [],
  ];
  const referenced = new Set(matches.map((match) => match[1] ?? match[2] ?? ""));
  for (const attachment of note.attachments) {
    const isUsed = referenced.delete(attachment.attachmentId);
    if (store.since("0.103.0") && !/^(?:image|file|favicon|coverImage)$/.test(attachment.role)) continue;
    if (isUsed === !attachment.utcDateScheduledForErasureSince) continue;
    attachment.utcDateScheduledForErasureSince = isUsed ? null : now().utcDateModified;
    touch(attachment);
  }
  for (const foreign of [...referenced].flatMap((id) => store.attachments.get(id) ?? [])) {
    const own = note.attachments.find(({ role, blobId }) => role === foreign.role && blobId === foreign.blobId) ??
      store.attach(note.noteId, foreign, foreign.content);
    own.utcDateScheduledForErasureSince = null;
    const ownHref = `href="#root/${note.noteId}?viewMode=attachments&amp;attachmentId=${own.attachmentId}"`;
    // Trilium rewrites only the first image that shows the attachment, but every link to it.
    html = html
      .replace(`attachments/${foreign.attachmentId}/image`, `attachments/${own.attachmentId}/image`)
      .replaceAll(`data-attachment-id="${foreign.attachmentId}"`, `data-attachment-id="${own.attachmentId}"`)
      .replace(/href="[^"]*"/g, (href) => href.includes(`attachmentId=${foreign.attachmentId}`) ? ownHref : href);
  }
  return html;
}
