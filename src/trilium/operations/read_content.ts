import { UserError } from "../../lib/errors.ts";
import { BLOCK_BYTES, formatBytes } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { hashOf, isText } from "../api/content.ts";
import type { ReadOptions } from "../api/transport.ts";
import type { Attachment, Bytes, ContentKind, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";

/** Text, or bytes that fit one block, or neither where bytes were not asked for. */
export interface Content {
  mime: string;
  hash: string;
  text?: string;
  bytes?: Bytes;
}

const BLOCK_LIMIT: ReadOptions["limit"] = {
  bytes: BLOCK_BYTES,
  tooLarge: () =>
    new UserError(
      `The content is larger than the ${formatBytes(BLOCK_BYTES)} that a result can carry. ` +
        "export_note can write its note to a file in FILES_DIR.",
    ),
};

/** Reads the content of a note, attachment or revision in the form that suits its kind. */
export async function contentOf(kind: ContentKind, read: (options?: ReadOptions) => Promise<Bytes>): Promise<Content> {
  const asText = isText(kind);
  const bytes = await read(asText ? undefined : { limit: BLOCK_LIMIT });
  return { mime: kind.mime, hash: hashOf(bytes), ...(asText ? { text: toText(bytes) } : { bytes }) };
}

/** A note and its content. Binary content is read only with `binary`. */
export async function readNote(
  call: TriliumCall,
  noteId: string,
  { binary = false }: { binary?: boolean } = {},
): Promise<{ note: Note; content: Content }> {
  const id = access.resolveId(call, noteId);
  const { texts } = call.backend.caches;
  const cached = texts.get(id);
  const unwanted = new AbortController();
  const checked = access.visibleNote(call, noteId);
  // Nearly every note that is asked for is visible text, so its content is requested beside its metadata.
  const early = cached
    ? undefined
    : call.etapi.content(id, { signal: AbortSignal.any([call.signal, unwanted.signal]) });
  early?.catch(() => {});
  try {
    const note = await checked;
    let content: Content = { mime: note.mime, hash: note.blobId };
    if (!isText(note)) {
      unwanted.abort();
      if (binary) content = await contentOf(note, (options) => call.etapi.content(id, options));
    } else if (cached?.hash === note.blobId) content.text = cached.text;
    else content = await contentOf(note, () => early ?? call.etapi.content(id));

    if (content.text !== undefined && content.hash === note.blobId) {
      texts.set(id, { text: content.text, hash: content.hash });
    } else texts.delete(id);
    if (content.text === "") content.text = formatOf(note).placeholder ?? "";
    return { note: await access.shownNote(call, note), content };
  } catch (error) {
    unwanted.abort();
    texts.delete(id);
    throw error;
  }
}

export async function attachmentsOf(call: TriliumCall, noteId: string): Promise<Attachment[]> {
  return await call.etapi.attachments((await access.visibleNote(call, noteId)).noteId);
}

export async function getAttachment(call: TriliumCall, attachmentId: string): Promise<Attachment> {
  return (await access.visibleAttachment(call, attachmentId)).attachment;
}

export async function readAttachment(
  call: TriliumCall,
  id: string,
): Promise<{ attachment: Attachment; content: Content }> {
  const attachment = await getAttachment(call, id);
  return {
    attachment,
    content: await contentOf(attachment, (options) => call.etapi.attachmentContent(id, options)),
  };
}
