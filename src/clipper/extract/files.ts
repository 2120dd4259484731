import { isUtf8 } from "node:buffer";
import { filetypemime } from "magic-bytes.js";
import { UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import { isActiveSvg } from "../../richtext/guard/active.ts";
import type { ImageDownloads } from "../fetch/mod.ts";

export interface FetchedFile {
  bytes: Uint8Array<ArrayBuffer>;
  mime: string;
  name: string;
}

const SVG = "image/svg+xml";
/** What is stored, with its file extension: PDFs, and the images that browsers show. */
const EXTENSIONS = new Map([
  ["image/png", "png"],
  ["image/jpeg", "jpg"],
  ["image/gif", "gif"],
  ["image/webp", "webp"],
  ["image/avif", "avif"],
  ["image/bmp", "bmp"],
  ["image/x-icon", "ico"],
  [SVG, "svg"],
  ["application/pdf", "pdf"],
]);
/** An SVG has no fixed signature: a declaration, comments and a doctype can come first. */
const SVG_START = /^\s*((<\?xml[^>]*>|<!--((?!-->).)*-->|<!DOCTYPE svg[^>[]*(\[[^\]]*\]\s*)?>)\s*)*<svg[\s>]/s;

/**
 * Identifies a PDF or image by its bytes, since servers send error pages as images and images as anything. Throws for an
 * SVG that could run code, even under ALLOW_SCRIPTS: Trilium would serve a stranger's script from its own origin.
 */
export function identifyFile(bytes: Uint8Array<ArrayBuffer>, name: string): FetchedFile | undefined {
  const start = bytes.subarray(0, 4096);
  const mime = SVG_START.test(toText(start)) ? SVG : filetypemime(start).find((mime) => EXTENSIONS.has(mime));
  if (!mime) return undefined;
  if (mime === SVG && isActiveSvg(toText(bytes))) throw new UserError("it is an SVG that could run a script");
  return { bytes, mime, name: withExtension(name, EXTENSIONS.get(mime)!) };
}

/** By `src`: each image that can be stored, or the reason why it cannot. */
export function checkImages(downloads: ImageDownloads): Map<string, FetchedFile | string> {
  return new Map(
    [...downloads].map(([src, bytes]) => [src, typeof bytes === "string" ? bytes : checkImage(src, bytes)]),
  );
}

function checkImage(src: string, bytes: Uint8Array<ArrayBuffer>): FetchedFile | string {
  try {
    const file = identifyFile(bytes, src.startsWith("data:") ? "image" : nameOf(src));
    if (!file?.mime.startsWith("image/")) return "it is not an image that browsers show";
    return file.mime === SVG && !isUtf8(bytes) ? "Trilium can store an SVG only in UTF-8" : file;
  } catch (error) {
    return (error as Error).message;
  }
}

/** The last segment of the path, decoded; the host when there is none. */
export function nameOf(address: string): string {
  const url = new URL(address);
  const segment = url.pathname.split("/").findLast(Boolean) ?? url.hostname;
  // Unlike `decodeURIComponent`, this accepts malformed escapes.
  const decoded = new URLSearchParams(`name=${segment.replace(/[+&]/g, encodeURIComponent)}`).get("name")!;
  return decoded.replace(/[\p{Cc}/\\]/gu, "_").slice(0, 100).toWellFormed();
}

function withExtension(name: string, extension: string): string {
  if (extension === "jpg" && /\.jpeg$/i.test(name)) return name;
  return `${name.replace(/\.(png|jpe?g|gif|webp|avif|bmp|ico|svg|pdf|php|aspx?)$/i, "")}.${extension}`;
}
