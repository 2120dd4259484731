// Text and pictures from files. Here a file is only told by its first bytes; all parsing happens in the sandbox.
// Every failure is a `UserError` whose message is a clause, such as "the PDF is locked with a password".
import { Buffer } from "node:buffer";
import { UserError } from "../lib/errors.ts";
import { formatBytes } from "../lib/limits.ts";
import { pictureMimeOf } from "../lib/mime.ts";
import type { RunOptions, Sandbox } from "../sandbox/client.ts";
import { DOCUMENT_JOBS } from "./jobs.ts";
import { FILE_BYTES, TEXT_BYTES } from "./limits.ts";
import { type Extracted, Output } from "./output.ts";
import type { DrawnPage } from "./pictures/pdf_page.ts";
import type { Picture } from "./pictures/pixels.ts";

export { FILE_BYTES, TEXT_BYTES } from "./limits.ts";
export type { Extracted, Part } from "./output.ts";
export type { DrawnPage, Picture };

/** What a note or attachment says of its file. Either can be wrong. */
export interface FileName {
  mime: string;
  title: string;
}

/** The file is sound, as far as we know, but of no kind that has text for us. */
export class NotDocumentError extends UserError {}

export const TOO_LARGE = `the file is too large: it is over ${formatBytes(FILE_BYTES)}`;

/** TIMEOUT_MS's default. */
const TIMEOUT_MS = 30_000;
const PACKED_MIME = /\/(x-)?pdf\b|officedocument|opendocument|epub|macroenabled/i;
const PACKED_NAME = /\.(pdf|doc[xm]|ppt[xm]|ppsx|xls[xm]|od[tsp]|epub)\s*$/i;
const TEXT_MIME = /^text\/|^application\/(x-)?(json|xml|yaml|toml|sql|csv|javascript|sh)\b/i;
const TEXT_NAME = /\.(txt|text|csv|tsv|md|markdown|log|json|xml|ya?ml|toml|ini|tex|srt|vtt|ics|vcf|eml)\s*$/i;
const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");

function isNamedPacked({ mime, title }: FileName): boolean {
  return PACKED_MIME.test(mime) || PACKED_NAME.test(title);
}

/** Whether the name or type promises text, or neither says anything, so that the index should look at the file. */
export function isDocument(file: FileName): boolean {
  const isUnknown = /^(application\/octet-stream)?$/.test(file.mime) && !/\.[a-z]\w{0,4}\s*$/i.test(file.title);
  return isUnknown || isNamedPacked(file) || TEXT_MIME.test(file.mime) || TEXT_NAME.test(file.title);
}

function startOf(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, 1024));
}

/** PDF readers accept junk before the signature, but a text may mention it too. */
export function isPdf(bytes: Uint8Array, file: FileName): boolean {
  const at = startOf(bytes).indexOf("%PDF-");
  return at === 0 || (at > 0 && isNamedPacked(file) && !startOf(bytes).startsWith("PK"));
}

/** Office keeps both its formats from before 2007 and its encrypted files in this container. */
function refuseCompoundFile(bytes: Uint8Array): void {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!buffer.subarray(0, 8).equals(COMPOUND_FILE)) return;
  if (buffer.includes(Buffer.from("EncryptedPackage", "utf16le"))) {
    throw new UserError("the file is locked with a password");
  }
  throw new NotDocumentError("it is in an old Office format; saved as docx, xlsx or pptx it could be read");
}

function runOptions(bytes: Uint8Array, signal: AbortSignal, timeoutMs: number): RunOptions {
  if (bytes.length > FILE_BYTES) throw new UserError(TOO_LARGE);
  return { signal, budget: { ms: timeoutMs } };
}

/** All the text in a file of any encoding, or undefined where it is not text. The caller loses `bytes`. */
export function textOf(
  sandbox: Sandbox,
  bytes: Uint8Array,
  signal: AbortSignal,
  timeoutMs: number = TIMEOUT_MS,
): Promise<string | undefined> {
  return sandbox.run(DOCUMENT_JOBS.readText, bytes, runOptions(bytes, signal, timeoutMs));
}

/** A text file's text as a document of one part. */
export function asDocument(text: string): Extracted {
  return Output.collect("text", (output) => {
    output.startPart();
    output.write(text.replace(/\r\n?/g, "\n"));
  });
}

async function extractText(sandbox: Sandbox, bytes: Uint8Array, options: RunOptions): Promise<Extracted | undefined> {
  const start = bytes.length > TEXT_BYTES ? bytes.slice(0, TEXT_BYTES) : bytes;
  const text = await sandbox.run(DOCUMENT_JOBS.readText, start, options);
  return text === undefined ? undefined : asDocument(text);
}

/** The text of a PDF, Office, OpenDocument, EPUB or text file. `bytes` are moved to the worker: the caller loses them. */
export async function extractDocument(
  sandbox: Sandbox,
  bytes: Uint8Array,
  file: FileName,
  signal: AbortSignal,
  timeoutMs: number = TIMEOUT_MS,
): Promise<Extracted> {
  const options = runOptions(bytes, signal, timeoutMs);
  if (bytes.length === 0) throw new NotDocumentError("the file is empty");
  if (isPdf(bytes, file)) return await sandbox.run(DOCUMENT_JOBS.readPdf, bytes, options);
  refuseCompoundFile(bytes);
  const isZip = startOf(bytes).startsWith("PK\x03\x04");
  const extracted = isZip
    ? await sandbox.run(DOCUMENT_JOBS.readZipped, bytes, options)
    : await extractText(sandbox, bytes, options);
  if (extracted) return extracted;
  if (isNamedPacked(file)) throw new UserError("the file is damaged, or not of the type that its name says");
  throw new NotDocumentError("it is not a PDF, Office, OpenDocument, EPUB or text file");
}

/** A PDF's page, counted from 1, as a picture and as text. */
export function drawPdfPage(
  sandbox: Sandbox,
  page: { bytes: Uint8Array; number: number },
  signal: AbortSignal,
  timeoutMs: number = TIMEOUT_MS,
): Promise<DrawnPage> {
  return sandbox.run(DOCUMENT_JOBS.drawPage, page, runOptions(page.bytes, signal, timeoutMs));
}

/** The picture in a form that a model can see and a result can carry. Undefined where the bytes do not start like one. */
export async function fitPicture(
  sandbox: Sandbox,
  bytes: Uint8Array,
  signal: AbortSignal,
  timeoutMs: number = TIMEOUT_MS,
): Promise<Picture | undefined> {
  const mime = pictureMimeOf(bytes);
  if (!mime) return undefined;
  if (/avif|heic/.test(mime)) throw new UserError(`pictures of type ${mime} cannot be shown, unlike JPEG, PNG or WebP`);
  return await sandbox.run(DOCUMENT_JOBS.fitPicture, { bytes, mime }, runOptions(bytes, signal, timeoutMs));
}
