import { RAW_TEXT_TAGS } from "../syntax.ts";
import { tokenize } from "../tokens.ts";

export interface Tag {
  name: string;
  /** Lower-case names to values with their entities decoded. */
  attributes: Map<string, string>;
  start: number;
  /** For an element whose content is not parsed as HTML, such as a script, the end of that content. */
  end: number;
  insideLink: boolean;
  /** Where each attribute begins. */
  attributeStarts: number[];
}

/** Browsers do not look for tags inside these. */
export const RAW_TEXT: ReadonlySet<string> = new Set([...RAW_TEXT_TAGS, "noscript", "plaintext"]);

/**
 * The tags of `html` that have attributes or raw text, as a browser reads them. An end tag's name begins with `/`. No tree
 * is built, so the time is linear at any depth.
 */
export function tagsOf(html: string): Tag[] {
  const tags: Tag[] = [];
  let insideLink = false;
  let openRawText: Tag | undefined;
  for (const token of tokenize(html, RAW_TEXT)) {
    if (token.type !== "start" && token.type !== "end") continue;
    const opens = token.type === "start";
    if (token.name === "a") insideLink = opens;
    if (openRawText) {
      openRawText.end = token.end;
      openRawText = undefined;
      continue;
    }
    const opensRawText = opens && RAW_TEXT.has(token.name);
    if (!opensRawText && token.attributes.length === 0) continue;
    tags.push({
      name: opens ? token.name : `/${token.name}`,
      attributes: new Map(token.attributes.map(({ name, value }) => [name, value])),
      start: token.start,
      end: opensRawText ? html.length : token.end,
      insideLink,
      attributeStarts: token.attributes.map(({ start }) => start),
    });
    if (opensRawText) openRawText = tags.at(-1);
  }
  return tags;
}
