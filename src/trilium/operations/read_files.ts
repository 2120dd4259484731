// Reads the file in a note or attachment: a document's text, or a picture. Callers have checked that it may be seen.
import { isUtf8 } from "node:buffer";
import * as documents from "../../documents/mod.ts";
import { viewOfDocument } from "../../documents/view.ts";
import { BackendError, UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import { counted, toBytes } from "../../lib/text.ts";
import type { View } from "../../richtext/mod.ts";
import { hashOf } from "../api/content.ts";
import type { ReadOptions } from "../api/transport.ts";
import type { Bytes } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

export type ReadBytes = (options?: ReadOptions) => Promise<Bytes>;

export interface StoredFile extends documents.FileName {
  blobId: string;
  contentLength?: number;
}

/** Has a `view`, a `picture`, both for a PDF's page, or else a `problem`. */
export interface ViewedFile {
  hash: string;
  view?: View;
  picture?: documents.Picture;
  /** Of a PDF. */
  pageCount?: number;
  /** Why there is nothing to show. Its message is a clause. */
  problem?: UserError;
}

const PLAYED = /^(audio|video)\/(?!mp2t)/;

async function download(file: StoredFile, read: ReadBytes): Promise<Bytes> {
  if ((file.contentLength ?? 0) > documents.FILE_BYTES) throw new UserError(documents.TOO_LARGE);
  return await read({ limit: sizeLimit(documents.FILE_BYTES, documents.TOO_LARGE) });
}

/** Undefined where the bytes are no picture. Takes the bytes away from the caller otherwise. */
export function pictureOf({ backend, signal }: TriliumCall, bytes: Bytes): Promise<documents.Picture | undefined> {
  return documents.fitPicture(backend.sandbox, bytes, signal, backend.endpoint.timeoutMs);
}

async function viewWhole(call: TriliumCall, file: StoredFile, read: ReadBytes): Promise<ViewedFile> {
  const { sandbox, caches, endpoint } = call.backend;
  let hash = file.blobId;
  let document = caches.documents.get(hash);
  if (!document) {
    if (PLAYED.test(file.mime)) throw new documents.NotDocumentError("it is sound or video");
    const bytes = await download(file, read);
    hash = hashOf(bytes);
    const picture = await pictureOf(call, bytes);
    if (picture) return { hash, picture };
    if (file.mime.startsWith("image/") && !documents.isPdf(bytes, file)) {
      throw new documents.NotDocumentError("its bytes are not a JPEG, PNG, GIF, WebP, BMP or TIFF picture");
    }
    const extracted = await documents.extractDocument(sandbox, bytes, file, call.signal, endpoint.timeoutMs);
    const { kind, parts, isCut } = extracted;
    document = { view: viewOfDocument(extracted), pageCount: kind === "pdf" ? parts.length : undefined, isCut };
    caches.documents.set(hash, document);
  }
  const { view, pageCount, isCut } = document;
  if (isCut) {
    call.notices.add(`The file is too long: only its first ${counted(view.text.length, "character")} are read.`);
  }
  return { hash, view, pageCount };
}

async function viewPage(call: TriliumCall, file: StoredFile, read: ReadBytes, number: number): Promise<ViewedFile> {
  const bytes = await download(file, read);
  if (!documents.isPdf(bytes, file)) return await viewWhole(call, file, () => Promise.resolve(bytes));
  const { sandbox, endpoint } = call.backend;
  const hash = hashOf(bytes);
  const { text, ...drawn } = await documents.drawPdfPage(sandbox, { bytes, number }, call.signal, endpoint.timeoutMs);
  return { hash, ...drawn, view: { text: `[page ${number}]\n${text}`, headings: [] } };
}

/** The file by what its bytes are, whatever its type says. With `page`, a PDF gives that page. */
export async function viewFile(
  call: TriliumCall,
  file: StoredFile,
  read: ReadBytes,
  page?: number,
): Promise<ViewedFile> {
  try {
    return await (page ? viewPage(call, file, read, page) : viewWhole(call, file, read));
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof BackendError || call.signal.aborted) throw error;
    return { hash: file.blobId, problem: error };
  }
}

/** Text of another encoding as UTF-8. Bytes that are no text come back as they are. */
export async function toUtf8(call: TriliumCall, bytes: Bytes): Promise<Bytes> {
  // English in UTF-16 without a BOM is valid UTF-8 too.
  if ((isUtf8(bytes) && !bytes.includes(0)) || bytes.length > EDIT_BYTES * 2) return bytes;
  const { sandbox, endpoint } = call.backend;
  const text = await documents.textOf(sandbox, bytes.slice(), call.signal, endpoint.timeoutMs);
  if (text === undefined || text.includes("\0")) return bytes;
  call.notices.add("The text was converted to UTF-8.");
  return toBytes(text);
}
