import { Buffer } from "node:buffer";
import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import type { FilesDir } from "../../lib/files_dir.ts";
import { BASE64_UPLOAD_BYTES, formatBytes } from "../../lib/limits.ts";
import { mimeForBytes } from "../../lib/mime.ts";
import { toBytes } from "../../lib/text.ts";
import { isText } from "../../trilium/api/content.ts";
import type { Bytes, ContentKind } from "../../trilium/api/types.ts";
import type { ToolContext } from "../define.ts";

/** Beside a content parameter. */
export const UPLOAD = {
  encoding: z.enum(["base64"]).optional(),
  path: z.string().min(1).optional().describe("File in FILES_DIR, instead of content"),
};

interface Upload {
  content?: string;
  encoding?: "base64";
  path?: string;
}

/** Buffer skips what it cannot decode, which would store a damaged file without a word. */
function fromBase64(content: string): Bytes {
  const digits = content.replace(/^\s*data:[^,]*;base64,/i, "").replace(/\s+/g, "").replace(/==?$/, "");
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) throw new UserError("The content is not base64.");
  return new Uint8Array(Buffer.from(digits, "base64"));
}

export async function uploadedBytes({ content, encoding, path }: Upload, files: FilesDir): Promise<Bytes> {
  if (path !== undefined) {
    if (content) throw new UserError("Give content or path, not both.");
    return await files.read(path);
  }
  if (content === undefined) throw new UserError("Give content, or the path of a file in FILES_DIR.");
  const bytes = encoding ? fromBase64(content) : toBytes(content);
  if (bytes.length > BASE64_UPLOAD_BYTES) {
    throw new UserError(`The content is over ${formatBytes(BASE64_UPLOAD_BYTES)}. Upload a larger file by its path.`);
  }
  return bytes;
}

/** New content for a note or attachment, and the mime to give it where its bytes call for another. */
export async function replacementFor(
  kind: ContentKind,
  upload: Upload,
  { files, trilium }: ToolContext,
): Promise<{ bytes: Bytes; newMime?: string }> {
  const bytes = await uploadedBytes(upload, files);
  if (isText(kind)) return { bytes: await trilium.toUtf8(bytes) };
  const mime = mimeForBytes(bytes, kind.mime);
  if (kind.type === "image" && !mime?.startsWith("image/")) {
    throw new UserError("The content is not a picture, so an image note cannot hold it.");
  }
  // Trilium labels its own JPEGs image/jpg.
  return { bytes, newMime: mime === kind.mime.replace("/jpg", "/jpeg") ? undefined : mime };
}
