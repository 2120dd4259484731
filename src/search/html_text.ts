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

/** A link preview is an empty element, which Trilium draws from these attributes. */
function previewIn(tag: string): string[] {
  if (!/\sclass="[^"]*\blink-(?:embed|mention)\b/.test(tag)) return [];
  return ["title", "description", "site-name", "url"]
    .flatMap((name) => new RegExp(`\\sdata-${name}="([^"]+)"`).exec(tag)?.[1] ?? []);
}

/**
 * The visible text of a note, one block to a line, with headings marked for `bestPassage`. The addresses of a block's
 * links, and the text of its link previews, follow it. It scans instead of building a tree, which is what makes reading every note affordable.
 */
export function htmlToText(html: string): string {
  const lines: string[] = [];
  let line = "";
  let inHeading = false;
  let inCode = false;
  let linkTexts: string[] = [];
  const endLine = (): void => {
    const decoded = line.includes("&") ? decodeHTML(line) : line;
    for (const part of inCode ? decoded.split("\n") : [decoded]) {
      const text = part.replaceAll(HEADING_MARK, " ").replace(/\s{2,}|[^\S ]/g, " ").trim();
      if (text) lines.push(inHeading ? HEADING_MARK + text : text);
    }
    for (const text of linkTexts) if (!decoded.includes(text)) lines.push(text);
    line = "";
    linkTexts = [];
  };

  let at = 0;
  for (const match of html.matchAll(MARKUP)) {
    line += html.slice(at, match.index);
    at = match.index + match[0].length;
    const name = match[3]?.toLowerCase() ?? "";
    const opens = !match[2];
    if (name === "span" || name === "section") {
      for (const text of previewIn(match[0])) linkTexts.push(decodeHTMLAttribute(text).replace(/\s/g, " "));
    }
    if (name.length === 2 && /h[1-6]/.test(name)) {
      endLine();
      inHeading = opens;
    } else if (name === "td" || name === "th") {
      if (opens && line.trim()) line += " | ";
    } else if (name === "a") {
      const address = WEB_ADDRESS.exec(match[0])?.[1];
      if (address) linkTexts.push(decodeHTMLAttribute(address).replace(/\s/g, " "));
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
