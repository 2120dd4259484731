import type { Picture } from "../../documents/mod.ts";
import { UserError } from "../../lib/errors.ts";
import { BLOCK_BYTES, RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens, pageOfList, pageOfText, partialHash } from "../../lib/paging.ts";
import type { Note } from "../../trilium/api/types.ts";
import type { Content, ViewedNote } from "../../trilium/operations/read_content.ts";
import type { Fields, Reply, ToolContext } from "../define.ts";

type About = (plainHash?: string) => object;

/** A picture's size in pixels, and whether the result holds a copy in its place. */
function describePicture({ width, height, original }: Picture): string {
  return original ? `${original}, shown as a JPEG of ${width}x${height}` : `${width}x${height}`;
}

/** For read_note: a picture, a PDF's page with its text, or why a file cannot be shown. Bytes are never sent unasked. */
export function fileReply(viewed: ViewedNote, about: Fields, notices: ToolContext["notices"]): Reply {
  const { hash, picture, view, pageCount, problem, attachment } = viewed;
  if (!picture) {
    notices.add(
      `${attachment ? "get_attachment_content with encoding base64" : "get_note_content"} returns its bytes.`,
    );
    const text = `(This file cannot be shown, because ${problem?.message}.)`;
    return { fields: { ...about, contentHash: hash }, text };
  }
  if (!view) return { fields: { ...about, picture: describePicture(picture), contentHash: hash }, picture };
  const fields = { ...about, pages: pageCount, contentHash: partialHash(hash) };
  return { fields, text: pageOfText(view.text).text, picture };
}

function bytesReply(uri: string, { mime, hash }: Content, bytes: Uint8Array, offset: number, about: About): Reply {
  const contentLength = bytes.length;
  if (offset > 0 && offset >= contentLength) {
    throw new UserError(`offset ${offset} is past the end: the file has ${contentLength} bytes.`);
  }
  const end = offset + BLOCK_BYTES;
  const cut = end < contentLength && { truncated: true, nextOffset: end };
  return {
    json: { ...about(hash), mime, contentLength, contentHash: hash, ...cut },
    // A piece of a PDF is no PDF.
    binary: { bytes: bytes.subarray(offset, end), mime: cut || offset ? "application/octet-stream" : mime, uri },
  };
}

/**
 * Stored content, as a picture or a piece of its text or bytes, beside what `about` tells. Only the last piece of text has the
 * plain hash, and only then is `about` given it.
 */
export function contentReply(uri: string, content: Content, offset?: number, about: About = () => ({})): Reply {
  const { mime, hash, text, bytes, picture } = content;
  if (bytes) return bytesReply(uri, content, bytes, offset ?? 0, about);
  if (text === undefined) {
    return { json: { ...about(hash), mime, picture: picture && describePicture(picture), contentHash: hash }, picture };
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
