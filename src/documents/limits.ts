import { MB } from "../lib/limits.ts";

/** A file that is read as a document or a picture. */
export const FILE_BYTES = 100 * MB;
/** The parts of an Office file or EPUB that hold its text, once unpacked. */
export const UNPACKED_BYTES = 128 * MB;
/** The text of one document. The rest is left out, and `isCut` says so. */
export const TEXT_CHARS = 5_000_000;
/** As much of a text file as is decoded. No encoding takes more than four bytes for a character. */
export const TEXT_BYTES = (TEXT_CHARS + 2) * 4;
/** What PDFium may allocate. */
export const PDF_MEMORY_BYTES = 512 * MB;
/** Decoding takes about 12 bytes a pixel. This admits the 50-megapixel photos of phones. */
export const PICTURE_PIXELS = 52_000_000;
/** The longer side of a picture that is sent. Models scale larger ones down, and some refuse them. */
export const PICTURE_EDGE = 2_000;
