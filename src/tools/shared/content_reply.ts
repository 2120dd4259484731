import { RESULT_TOKENS } from "../../core/limits.ts";
import { estimateTokens, pageOfText } from "../../core/paging.ts";
import { partialHash } from "../../core/partial_hash.ts";
import type { Content } from "../../policy/trilium/read/content.ts";
import type { Reply } from "../define.ts";

/** Stored content beside `about`: a piece of its text, or its bytes as a block. Only the last piece has the plain hash. */
export function contentReply(
  uri: string,
  { mime, hash, text, bytes }: Content,
  offset?: number,
  about: object = {},
): Reply {
  if (text === undefined) {
    return {
      json: { ...about, mime, contentLength: bytes?.length, contentHash: hash },
      binary: bytes && { bytes, mime, uri },
    };
  }
  const page = pageOfText(text, offset, Math.max(RESULT_TOKENS - estimateTokens(JSON.stringify(about)), 1_000));
  if (page.nextOffset === undefined) return { json: { ...about, content: page.text, contentHash: hash } };
  const cut = { truncated: true, nextOffset: page.nextOffset, totalLength: text.length };
  // A `blobId` is the plain hash.
  const withoutHash = JSON.parse(JSON.stringify(about, (key, value) => key === "blobId" ? undefined : value));
  return { json: { ...withoutHash, content: page.text, contentHash: partialHash(hash), ...cut } };
}
