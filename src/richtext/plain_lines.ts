import { decodeHTML } from "entities";

const PLAIN_TAG = /^(?:p|div|br|pre|code|span|strong|b|em|i|u|h[1-6])$/i;

/** The lines that a text note shows, or undefined if it has more than paragraphs, code and styled words. */
export function plainLinesOf(html: string): string | undefined {
  const tags = [...html.matchAll(/<\/?([a-z][^\s/>]*)([^<>]*)>/gi)];
  if (tags.some(([, name, attributes]) => !PLAIN_TAG.test(name!) || /\sdata-(?!trilium-block-id)/.test(attributes!))) {
    return undefined;
  }
  if (tags.length === 0) return decodeHTML(html);
  const lines = html.split(/(<pre\b[^]*?<\/pre>)/i).map((part, index) =>
    (index % 2 === 1
      ? part
      : part.replace(/>\s*\n\s*</g, "><").replace(/\r?\n/g, " ").replace(/>&nbsp;<\/p>/g, "></p>"))
      .replace(/<br\b[^<>]*>|<\/(?:p|div|pre|h[1-6])>/gi, "\n").replace(/<\/?[a-z][^<>]*>/gi, "")
  );
  // The editor stores indentation as no-break spaces, which no interpreter takes.
  return decodeHTML(lines.join("")).replaceAll("\u00A0", " ").replace(/\n$/, "");
}
