import { decodeText } from "../lib/decode.ts";
import type { JobContext } from "../sandbox/job.ts";

/** Control characters, other than those of layout and the DOS end-of-file mark. */
const BINARY = /[^\P{Cc}\t-\r\cZ\x7f-\x9f]/gu;

/** Gives undefined for bytes that are not text. */
export async function readText(bytes: Uint8Array, { withTimeLimit }: JobContext): Promise<string | undefined> {
  const text = await decodeText(bytes, undefined, withTimeLimit);
  // A log may be full of terminal colours.
  const start = text.slice(0, 8_000).replaceAll("\x1b", "");
  // In compressed data they are one byte in ten. A text may have a stray one.
  return (start.match(BINARY)?.length ?? 0) > start.length / 40 ? undefined : text;
}
