import { createHash } from "node:crypto";

/** The `blobId` that Trilium gives these bytes. */
export function hashOf(bytes: Uint8Array): string {
  return createHash("sha512").update(bytes).digest("base64").slice(0, 20).replaceAll("+", "X").replaceAll("/", "Y");
}
