import { Buffer } from "node:buffer";
import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import type { FilesDir } from "../../lib/files_dir.ts";
import { BASE64_UPLOAD_BYTES, formatBytes } from "../../lib/limits.ts";
import { toBytes } from "../../lib/text.ts";
import type { Bytes } from "../../trilium/api/types.ts";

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
