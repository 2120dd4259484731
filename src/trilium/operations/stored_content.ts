import { BackendError, ConflictError, UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { asStored, isText } from "../api/content.ts";
import type { Attachment, Bytes, Note, Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";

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
  const stored = asStored(bytes, entity.blobId);
  if (stored) return stored;
  if ((await lookup(id)).blobId !== entity.blobId) throw new ConflictError(`${name} ${id} changed while it was read.`);
  if (isText(entity) && toText(bytes).includes("\ufffd")) {
    throw new UserError(
      `${name} ${id} is not UTF-8, so Trilium sends it with characters missing, and a change could not be undone. If ` +
        "it was uploaded as a binary file, give it the mime application/octet-stream again.",
    );
  }
  throw new BackendError(
    `What arrived as the content of ${name.toLowerCase()} ${id} is not what Trilium holds, so something between this ` +
      "server and Trilium has cut or replaced it. Try again.",
  );
}

/** Whether the note's content has parts that no caller may see, so that it must not leave the note as it is stored. */
export async function hasWithheldParts(call: TriliumCall, note: Note): Promise<boolean> {
  const { withheld } = formatOf(note);
  if (!withheld) return false;
  const text = toText(await storedContent(call, note));
  return withheld.shown(text) !== text;
}
