import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { HEADING_MARK } from "./blocks.ts";

const BLOCKS = new Set(
  ("address article aside blockquote br caption dd details div dl dt figcaption figure footer header hr li main nav ol " +
    "p pre section summary table tr ul").split(" "),
);

// Each alternative also matches at the end of the input, which keeps the scan linear when markup is never closed.
const MARKUP =
  /<!--[^]*?(?:-->|$)|<(script|style)(?=[\s>])[^]*?(?:<\/\1\s*>|$)|<(\/?)([a-z][^\s/>]*)(?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*(?:>|$)|<[!?][^>]*(?:>|$)/gi;

const WEB_ADDRESS = /\shref=["']?((?:https?|mailto):[^\s"'>]{1,300})/i;

/**
 * The visible text of a note, one block to a line, with headings marked for `bestPassage`. The addresses of a block's
 * links follow it. It scans instead of building a tree, which is what makes reading every note affordable.
 */
export function htmlToText(html: string): string {
  const lines: string[] = [];
  let line = "";
  let inHeading = false;
  let inCode = false;
  let addresses: string[] = [];
  const endLine = (): void => {
    const decoded = line.includes("&") ? decodeHTML(line) : line;
    for (const part of inCode ? decoded.split("\n") : [decoded]) {
      const text = part.replaceAll(HEADING_MARK, " ").replace(/\s{2,}|[^\S ]/g, " ").trim();
      if (text) lines.push(inHeading ? HEADING_MARK + text : text);
    }
    for (const address of addresses) if (!decoded.includes(address)) lines.push(address);
    line = "";
    addresses = [];
  };

  let at = 0;
  for (const match of html.matchAll(MARKUP)) {
    line += html.slice(at, match.index);
    at = match.index + match[0].length;
    const name = match[3]?.toLowerCase() ?? "";
    const opens = !match[2];
    if (name.length === 2 && /h[1-6]/.test(name)) {
      endLine();
      inHeading = opens;
    } else if (name === "td" || name === "th") {
      if (opens && line.trim()) line += " | ";
    } else if (name === "a") {
      const address = WEB_ADDRESS.exec(match[0])?.[1];
      if (address) addresses.push(decodeHTMLAttribute(address).replace(/\s/g, " "));
    } else if (name === "img" || (name === "br" && inHeading)) {
      line += " ";
    } else if (BLOCKS.has(name)) {
      endLine();
      if (name === "pre") inCode = opens;
    }
  }
  line += html.slice(at);
  endLine();
  return lines.join("\n");
}
