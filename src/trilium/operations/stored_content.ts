import { BackendError, ConflictError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { BOM, hashOf } from "../api/content.ts";
import type { Attachment, Bytes, Note, Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

/**
 * The bytes of exactly the version that `entity` describes, for a write to build on. A proxy can answer with an empty,
 * cut or foreign body, so the bytes must have the hash that Trilium gave with the metadata.
 */
export async function storedContent(
  { etapi }: TriliumCall,
  entity: Note | Attachment | Revision,
  maxBytes: number = PATH_UPLOAD_BYTES,
): Promise<Bytes> {
  const [name, id, lookup, content] = "revisionId" in entity
    ? ["Revision", entity.revisionId, etapi.revision, etapi.revisionContent]
    : "attachmentId" in entity
    ? ["Attachment", entity.attachmentId, etapi.attachment, etapi.attachmentContent]
    : ["Note", entity.noteId, etapi.note, etapi.content];
  const limit = sizeLimit(maxBytes, `${name} ${id} is over ${formatBytes(maxBytes)}, too large to change here.`);
  const bytes = await content(id, { limit });
  if (hashOf(bytes) === entity.blobId) return bytes;
  // Whatever decodes and encodes text on the way drops a BOM, and nothing else.
  const withBom = await new Blob([BOM, bytes]).bytes();
  if (hashOf(withBom) === entity.blobId) return withBom;
  if ((await lookup(id)).blobId !== entity.blobId) throw new ConflictError(`${name} ${id} changed while it was read.`);
  throw new BackendError(
    `What arrived as the content of ${name.toLowerCase()} ${id} is not what Trilium holds, so something between this ` +
      "server and Trilium has cut or replaced it. Try again.",
  );
}
