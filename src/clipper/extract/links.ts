import { escapeAttribute } from "../../lib/text.ts";
import { attribute, type DomElement } from "./dom.ts";

const URL_LENGTH = 4096;

/** The absolute form of an address, if it has one of the schemes. */
export function resolve(address: string, base: string, schemes: RegExp): string | undefined {
  const href = address ? URL.parse(address, base)?.href : undefined;
  return href && schemes.test(href) && (href.length <= URL_LENGTH || href.startsWith("data:")) ? href : undefined;
}

/**
 * Trilium finds references with regular expressions over the whole note, text included, so text that quotes an
 * attribute must not contain its quotation marks as they are.
 */
export function escapeText(text: string): string {
  return escapeAttribute(text);
}

/** Those expressions also accept single quotes, even inside another attribute's value. */
export function escapeValue(text: string): string {
  return escapeAttribute(text).replaceAll("'", "&#39;");
}

/**
 * An opening link tag. Trilium takes any address that holds `#root` or `attachmentId=` for one of the user's notes or
 * files, whatever its host. With one letter percent-encoded it does not, and the address means the same to its server.
 */
export function linkTag(href: string, title: string = ""): string {
  const inert = href.replace(
    /(?<=#)r(?=oot)|a(?=ttachmentId=)|(?<=api\/)(a(?=ttachments\/)|i(?=mages\/))/gi,
    (letter) => `%${letter.charCodeAt(0).toString(16)}`,
  );
  return `<a href="${escapeValue(inert)}"${title && ` title="${escapeValue(title)}"`}>`;
}

/** The wanted attributes as markup, leaving out any whose value is not a plain number. */
export function numericAttributes(element: DomElement, ...wanted: string[]): string {
  return wanted.filter((name) => /^[1-9]\d{0,3}$/.test(attribute(element, name)))
    .map((name) => ` ${name}="${attribute(element, name)}"`).join("");
}
