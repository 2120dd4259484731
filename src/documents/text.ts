import { loadDecoder } from "../lib/decode.ts";

/** Control characters, other than those of layout and the DOS end-of-file mark. */
const BINARY = /[^\P{Cc}\t-\r\cZ\x7f-\x9f]/gu;

/** The job gives undefined for bytes that are not text. */
export async function loadTextReader(): Promise<(bytes: Uint8Array) => string | undefined> {
  const decode = await loadDecoder();
  return (bytes) => {
    const text = decode(bytes);
    // A log may be full of terminal colours.
    const start = text.slice(0, 8_000).replaceAll("\x1b", "");
    // In compressed data they are one byte in ten. A text may have a stray one.
    return (start.match(BINARY)?.length ?? 0) > start.length / 40 ? undefined : text;
  };
}
