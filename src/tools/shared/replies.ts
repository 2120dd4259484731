import { RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens, pageOfList, pageOfText, partialHash } from "../../lib/paging.ts";
import type { Note } from "../../trilium/api/types.ts";
import type { Content } from "../../trilium/operations/read_content.ts";
import type { Reply } from "../define.ts";

type About = (plainHash?: string) => object;

/**
 * Stored content, as a piece of its text or as a block of its bytes, beside what `about` tells. Only the last piece has the
 * plain hash, and only then is `about` given it.
 */
export function contentReply(uri: string, content: Content, offset?: number, about: About = () => ({})): Reply {
  const { mime, hash, text, bytes } = content;
  if (text === undefined) {
    return {
      json: { ...about(hash), mime, contentLength: bytes?.length, contentHash: hash },
      binary: bytes && { bytes, mime, uri },
    };
  }
  const whole = about(hash);
  const page = pageOfText(text, offset, Math.max(RESULT_TOKENS - estimateTokens(JSON.stringify(whole)), 1_000));
  if (page.nextOffset === undefined) return { json: { ...whole, content: page.text, contentHash: hash } };
  const cut = { truncated: true, nextOffset: page.nextOffset, totalLength: text.length };
  return { json: { ...about(), content: page.text, contentHash: partialHash(hash), ...cut } };
}

/** The fields of `source` that a result shows, in this order. */
export function pick<T extends object>(source: T, ...names: (keyof T)[]): object {
  return Object.fromEntries(names.map((name) => [name, source[name]]));
}

const CHILDREN_SHOWN = 100;
const ATTRIBUTE_TOKENS = 2_500;

/**
 * A note for a result. A folder of thousands, or a note with as many links, is cut with a count. The `blobId` is the plain
 * hash, so it is left to the read that shows the content's end.
 */
export function noteJson({ blobId: _, ...note }: Note): object {
  const { results: attributes, total } = pageOfList(note.attributes, { budget: ATTRIBUTE_TOKENS });
  const children = note.childNoteIds.length;
  return {
    ...note,
    childNoteIds: note.childNoteIds.slice(0, CHILDREN_SHOWN),
    childBranchIds: note.childBranchIds.slice(0, CHILDREN_SHOWN),
    attributes,
    ...(children > CHILDREN_SHOWN && { moreChildren: `${children} in all; get_tree lists them` }),
    ...(total > attributes.length && { moreAttributes: `${total} in all; read_note lists them` }),
  };
}
