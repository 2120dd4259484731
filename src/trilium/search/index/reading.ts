// Fetches content and turns it into the text that is indexed.
import { asDocument, extractDocument, FILE_BYTES, TEXT_BYTES } from "../../../documents/mod.ts";
import { BackendError } from "../../../lib/errors.ts";
import { EDIT_BYTES } from "../../../lib/limits.ts";
import { toText } from "../../../lib/text.ts";
import { HEADING_MARK, PLACE_MARK } from "../../../search/blocks.ts";
import { hashOf, isText } from "../../api/content.ts";
import { salvage } from "../../api/garbled_text.ts";
import type { Attachment, Bytes } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { formatOf } from "../../formats/mod.ts";
import type { Content } from "./contents.ts";
import { type IndexedAttachment, isFile, type Source } from "./entry.ts";

class TooLargeError extends Error {}

/** The source is gone, protected or changed since its metadata was listed. */
export class OutdatedError extends Error {}

async function download({ etapi }: TriliumCall, source: Source): Promise<Bytes> {
  const { noteId, attachmentId, blobId } = source;
  const limit = { bytes: isFile(source) ? FILE_BYTES : EDIT_BYTES, tooLarge: () => new TooLargeError() };
  const bytes =
    await (attachmentId ? etapi.attachmentContent(attachmentId, { limit }) : etapi.content(noteId, { limit }));
  // Text is stored under its hash, so it must be that hash's. A dropped BOM also changes the hash, so Trilium is asked.
  if (hashOf(bytes) === blobId) return bytes;
  if ((await (attachmentId ? etapi.attachment(attachmentId) : etapi.note(noteId))).blobId === blobId) return bytes;
  throw new OutdatedError();
}

/** A PDF's lines end where the page does, and a passage should be a whole sentence. Unspaced text breaks inside words. */
const joinLines = (text: string): string =>
  text.replace(/(?<=[^\n]{19}[\u3001-\u9fff])\n(?=[\u3001-\u9fff])/g, "").replace(/(?<=[^\n]{40}) *\n(?=[^\n])/g, " ");

async function fileText({ backend, signal }: TriliumCall, source: Source, bytes: Bytes): Promise<string> {
  try {
    // What has a type of text, Trilium sends as UTF-8.
    const { kind, parts } = isText(source)
      ? asDocument(salvage(toText(bytes.subarray(0, TEXT_BYTES))))
      : await extractDocument(backend.sandbox, bytes, source, signal);
    return parts.map(({ mark = "", text }) => {
      const blocks = kind === "pdf" ? joinLines(text) : text;
      const plain = blocks.replaceAll(HEADING_MARK, " ").replaceAll(PLACE_MARK, " ");
      return `${PLACE_MARK}${mark}\n${kind === "zipped" ? plain.replace(/^#{1,6} /gm, HEADING_MARK) : plain}`;
    }).join("\n");
  } catch (error) {
    // A damaged or locked file is found by its name.
    if (!signal.aborted) return "";
    throw error;
  }
}

/** Returns undefined where Trilium fails to give this one content, which must not stop the others. */
export async function readContent(call: TriliumCall, source: Source): Promise<Content | undefined> {
  let bytes: Bytes;
  try {
    bytes = await download(call, source);
  } catch (error) {
    if (error instanceof TooLargeError) return { text: "" };
    if (!(error instanceof BackendError)) throw error;
    if (error.code?.endsWith("_IS_PROTECTED")) throw new OutdatedError();
    // A large file can time out, and a proxy can refuse one note for what it holds.
    if (error.code === "GENERIC" || error.status === 403 || isFile(source)) return undefined;
    throw error;
  }
  if (isFile(source)) return { text: await fileText(call, source, bytes) };
  const { searchText, tasks, withheld } = formatOf(source);
  const content = toText(bytes);
  const text = searchText!(content).replaceAll(PLACE_MARK, " ");
  return {
    text,
    hasTasks: tasks?.mark.test(content) ?? false,
    stored: text === content ? undefined : withheld?.shown(content) ?? content,
    refersToAttachments: /attachmentId=|data-attachment-id/.test(content),
  };
}

/** Leaves out what Trilium attaches for itself, and pasted pictures, which all have the same name. */
export function searchableAttachments(attachments: Attachment[]): IndexedAttachment[] {
  return attachments
    .filter(({ role, title }) => role === "file" || (role === "image" && !/^image\b|-export\.svg$/.test(title)))
    .map(({ attachmentId, title, mime, blobId }) => ({ attachmentId, title, mime, blobId }));
}
