import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import { BLOCK_BYTES, formatBytes } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { hashOf } from "../api/blob.ts";
import { isText } from "../api/mime.ts";
import type { ReadOptions } from "../api/transport.ts";
import type { Attachment, Bytes, Note } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { resolveId, visibleNote, visibleOwner } from "../access/visibility.ts";
import type { Session } from "../session.ts";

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
export async function contentOf(
  kind: { type?: string; mime: string },
  read: (options?: ReadOptions) => Promise<Bytes>,
): Promise<Content> {
  const asText = isText(kind);
  const bytes = await read(asText ? undefined : { limit: BLOCK_LIMIT });
  return { mime: kind.mime, hash: hashOf(bytes), ...(asText ? { text: toText(bytes) } : { bytes }) };
}

/** A note and its content. Binary content is read only with `binary`. */
export async function readNote(
  session: Session,
  noteId: string,
  { binary = false }: { binary?: boolean } = {},
): Promise<{ note: Note; content: Content }> {
  const id = resolveId(session, noteId);
  const { texts } = session.connection.recent;
  const kept = texts.get(id);
  const unwanted = new AbortController();
  const drop = (): void => unwanted.abort(session.call.signal.reason);
  session.call.signal.addEventListener("abort", drop);
  const checked = visibleNote(session, noteId);
  // Nearly every note that is asked for is visible text, so its content is requested beside its metadata.
  const early = kept ? undefined : session.etapi.content(id, { signal: unwanted.signal });
  early?.catch(() => {});
  try {
    const stored = await checked;
    if (!isText(stored)) drop();
    const content: Content = isText(stored) && kept?.hash === stored.blobId
      ? { mime: stored.mime, ...kept }
      : isText(stored) || binary
      ? await contentOf(stored, (options) => options || !early ? session.etapi.content(id, options) : early)
      : { mime: stored.mime, hash: stored.blobId };
    if (content.text !== undefined && content.hash === stored.blobId) texts.set(id, content.text, content.hash);
    else texts.delete(id);
    if (stored.type === "doc" && content.text === "") {
      content.text =
        "(A built-in help or system page. Its text is part of the Trilium app, and ETAPI does not give it.)";
    }
    return { note: await present(session, stored), content };
  } catch (error) {
    drop();
    texts.delete(id);
    throw error;
  } finally {
    session.call.signal.removeEventListener("abort", drop);
  }
}

export async function attachmentsOf(session: Session, noteId: string): Promise<Attachment[]> {
  return await session.etapi.attachments((await visibleNote(session, noteId)).noteId);
}

/** An attachment with its owner, if that may be read. */
export async function visibleAttachment(session: Session, id: string): Promise<{ attachment: Attachment; note: Note }> {
  const missing = new NotFoundError(`There is no attachment ${id}. Reading a note lists its attachments.`);
  const attachment = await ifFound(session.etapi.attachment(id));
  if (!attachment) throw missing;
  return { attachment, note: await visibleOwner(session, attachment.ownerId, missing) };
}

export async function getAttachment(session: Session, attachmentId: string): Promise<Attachment> {
  return (await visibleAttachment(session, attachmentId)).attachment;
}

export async function readAttachment(
  session: Session,
  id: string,
): Promise<{ attachment: Attachment; content: Content }> {
  const attachment = await getAttachment(session, id);
  return {
    attachment,
    content: await contentOf(attachment, (options) => session.etapi.attachmentContent(id, options)),
  };
}
