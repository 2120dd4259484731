import { createHash } from "node:crypto";

/** The `blobId` that Trilium gives these bytes. */
export function hashOf(bytes: Uint8Array): string {
  return createHash("sha512").update(bytes).digest("base64").slice(0, 20).replaceAll("+", "X").replaceAll("/", "Y");
}

export const EMPTY_BLOB_ID = "z4PhNX7vuL3xVChQ1m2A";

/** An id for a new note, in Trilium's own form. */
export function newNoteId(): string {
  return hashOf(crypto.getRandomValues(new Uint8Array(16))).slice(0, 12);
}

const TEXT_MIMES = /^text\/|^application\/(x-)?(javascript|json|sql)\b|^image\/svg\+xml/;

/** Whether content of this kind is shown and edited as text. Attachments have no `type`. */
export function isText({ type, mime }: { type?: string; mime: string }): boolean {
  return (type !== undefined && type !== "file" && type !== "image") || TEXT_MIMES.test(mime);
}
