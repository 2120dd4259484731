export const MB = 1024 * 1024;

/** Estimated tokens in one result, leaving room for the lines around a page. */
export const RESULT_TOKENS = 7_400;
/** An image or resource block. In base64 and beside its text it stays under 1 MB, the most that Claude Desktop takes. */
export const BLOCK_BYTES = 700 * 1024;
/** A file whose bytes are handed out, one block at a time. */
export const PIECEWISE_BYTES = 5 * MB;
/** A note or page that is converted or edited. */
export const EDIT_BYTES = 10 * MB;
export const PATH_UPLOAD_BYTES = 100 * MB;
export const BASE64_UPLOAD_BYTES = 25 * MB;
/** An HTTP request: the largest base64 upload and its envelope. */
export const REQUEST_BYTES = 35 * MB;
/** Notes in one bulk change. */
export const BULK_NOTES = 1_000;
export const JOURNAL_BYTES = 1024 * MB;
/** Where there is no state folder. */
export const MEMORY_JOURNAL_BYTES = 256 * MB;

/** A size for a message. */
export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < MB ? `${Math.round(bytes / 1024)} KB` : `${Math.ceil(bytes / MB * 10) / 10} MB`;
}

/** The largest deletion of which the journal keeps a copy. A larger one comes back only from Trilium's trash. */
export const DELETION_COPY = { notes: 1_000, bytes: 30 * MB };
