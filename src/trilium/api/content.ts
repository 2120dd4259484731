import { Buffer } from "node:buffer";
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

export const BOM: Uint8Array<ArrayBuffer> = Uint8Array.of(0xef, 0xbb, 0xbf);

export function startsWithBom(bytes: Uint8Array): boolean {
  return BOM.every((byte, index) => bytes[index] === byte);
}

export function withBom(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.concat([BOM, bytes]));
}

/**
 * The stored bytes that `received` stands for, or undefined if it is not the content with this hash. Trilium leaves out
 * the BOM when it sends text that it has stored as a binary file.
 */
export function asStored(received: Uint8Array<ArrayBuffer>, blobId: string): Uint8Array<ArrayBuffer> | undefined {
  if (hashOf(received) === blobId) return received;
  const whole = withBom(received);
  return hashOf(whole) === blobId ? whole : undefined;
}

/** Whether `stored` is `sent`, give or take what Trilium respells when it saves: a BOM, links, and copied attachments' ids. */
export function isSameOnceSaved(stored: Uint8Array, sent: Uint8Array): boolean {
  const [first, second] = [stored, sent].map((bytes) =>
    Buffer.from(bytes).toString("latin1")
      .replace(/^(?:\xef\xbb\xbf)+/, "")
      .replace(/href="[^"]*attachmentId=[^"]*"|(?<=api\/attachments\/|data-attachment-id=")\w+/g, "")
      .replace(/(href|src)="[^"]*?(?=#root|api\/(?:images|attachments)\/)/g, '$1="')
  );
  return first === second;
}
