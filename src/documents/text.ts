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
    return (start.match(BINARY)?.length ?? 0) > start.length / 200 ? undefined : text;
  };
}
