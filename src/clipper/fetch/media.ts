import { Buffer } from "node:buffer";
import { UserError } from "../../lib/errors.ts";

/** Media type, file extension, and how the bytes start when read as Latin-1. */
const FORMATS: [string, string, RegExp][] = [
  ["image/png", "png", /^\x89PNG\r\n/],
  ["image/jpeg", "jpg", /^\xff\xd8\xff/],
  ["image/gif", "gif", /^GIF8[79]a/],
  ["image/webp", "webp", /^RIFF.{4}WEBP/s],
  ["image/avif", "avif", /^.{4}ftyp(.{4}){0,8}avi[fs]/s],
  ["image/bmp", "bmp", /^BM.{4}\0{4}/s],
  // deno-lint-ignore no-control-regex
  ["image/x-icon", "ico", /^\0\0\x01\0/],
  [
    "image/svg+xml",
    "svg",
    /^(\xef\xbb\xbf)?\s*((<\?xml[^>]*>|<!--((?!-->).)*-->|<!DOCTYPE svg[^>[]*(\[[^\]]*\]\s*)?>)\s*)*<svg[\s>]/s,
  ],
  ["application/pdf", "pdf", /^%PDF-/],
];

/** What in an SVG runs code, or could hide something that does. */
const ACTIVE_SVG = [
  /<([^\s<>:]+:)?(script|iframe|embed|object|handler|meta)[\s/>]/i,
  /[\s"']on[a-z]+\s*=|=\s*["']on[a-z]+["']/i,
  /j\s*a\s*v\s*a\s*s\s*c\s*r\s*i\s*p\s*t\s*:/i,
  /<\?xml-stylesheet|<!ATTLIST|<!ENTITY(?!\s+\w+\s+"http:\/\/[\w./-]+"\s*>)/i,
  // deno-lint-ignore no-control-regex
  /[\0\x1b]/,
];

export interface Format {
  mime: string;
  extension: string;
}

function latin1(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

/** In pieces, because `replace` collects all its matches first, and millions of them would exhaust the heap. */
function decodeReferences(text: string): string {
  return text.replace(
    /.{1,65536}[^&]*/gs,
    (piece) => piece.replace(/&#(x[\da-f]+|\d+);/gi, (_, code) => String.fromCharCode(Number(`0${code}`))),
  );
}

/**
 * Goes by the bytes, since servers send error pages as images and images as anything. Throws for an SVG that could run
 * code: Trilium serves attachments from its own origin.
 */
export function formatOf(bytes: Uint8Array): Format | undefined {
  const start = latin1(bytes.subarray(0, 4096));
  const [mime, extension] = FORMATS.find(([, , signature]) => signature.test(start)) ?? [];
  if (!mime || !extension) return undefined;
  if (extension === "svg") {
    const text = decodeReferences(latin1(bytes));
    if (ACTIVE_SVG.some((pattern) => pattern.test(text))) throw new UserError("it is an SVG that could run a script");
  }
  return { mime, extension };
}

/** The last part of the path, readable; the host when there is none. */
export function nameOf(url: URL): string {
  const segment = url.pathname.split("/").findLast(Boolean) ?? url.hostname;
  const decoded = new URLSearchParams(`name=${segment.replace(/[+&]/g, encodeURIComponent)}`).get("name")!;
  return decoded.replace(/[\p{Cc}/\\]/gu, "_").slice(0, 100).toWellFormed();
}

/** `name`, ending in the extension that its bytes call for. */
export function withExtension(name: string, { extension }: Format): string {
  if (extension === "jpg" && /\.jpeg$/i.test(name)) return name;
  return `${name.replace(/\.(png|jpe?g|gif|webp|avif|bmp|ico|svg|pdf|php|aspx?)$/i, "")}.${extension}`;
}
