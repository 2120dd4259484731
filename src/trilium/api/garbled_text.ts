// Trilium decodes a text file as UTF-8 when it stores it. In a file of another encoding, each byte that is not UTF-8
// becomes U+FFFD for good.
import { Buffer } from "node:buffer";
import type { ContentKind } from "./types.ts";

const LOST = "\ufffd";

export function isGarbled({ type = "file" }: ContentKind, text: string): boolean {
  return type === "file" && text.includes(LOST);
}

/** What is left of the text. UTF-16, told by its lost BOM, would otherwise have a NUL beside every letter. */
export function salvage(text: string): string {
  if (!text.startsWith(LOST + LOST) || !text.includes("\0")) return text;
  // One character for each stored byte.
  const bytes = Buffer.from(text).toString("latin1").replaceAll("\xef\xbf\xbd", LOST).slice(2);
  const isBigEndian = bytes.indexOf("\0") % 2 === 0;
  return bytes.replace(/(.)(.)/gs, (pair, first: string, second: string) => {
    const [high, low] = isBigEndian ? [first, second] : [second, first];
    return pair.includes(LOST) ? LOST : String.fromCharCode(high.charCodeAt(0) * 256 + low.charCodeAt(0));
  }).toWellFormed();
}

export const GARBLED =
  `Characters shown as ${LOST} are lost, as happens when Trilium stores a file that is not UTF-8. ` +
  "The original, uploaded through this server, would read whole.";
