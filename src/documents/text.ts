import { loadDecoder } from "../lib/decode.ts";
import { TEXT_CHARS } from "./limits.ts";
import { type Extracted, Output } from "./output.ts";

/** Control characters, other than those of layout, terminal colours and the DOS end-of-file mark. */
const BINARY = /[^\P{Cc}\t-\r\cZ\x7f-\x9f]/gu;

/** The job gives undefined for bytes that are not text. */
export async function loadTextReader(): Promise<(bytes: Uint8Array) => Extracted | undefined> {
  const decode = await loadDecoder();
  return (bytes) => {
    // No encoding takes more than four bytes for a character.
    const text = decode(bytes.subarray(0, (TEXT_CHARS + 2) * 4));
    const start = text.slice(0, 8_000).replaceAll("\x1b", "");
    if ((start.match(BINARY)?.length ?? 0) > start.length / 200) return undefined;
    return Output.collect("text", (output) => {
      output.startPart();
      output.write(text.replace(/\r\n?/g, "\n"));
    });
  };
}
