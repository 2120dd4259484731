import { frontmatterOf, linesOf, rangeAt, regionsOf } from "../syntax/regions.ts";

const isMetaTag = (tag: string): boolean => /^#?(?:meta(?:\/.*)?|template)$/.test(tag);

/** Whether the page is tagged as part of the space's machinery, in its frontmatter or by a paragraph of hashtags. */
export function isMetaPage(text: string): boolean {
  if (!/meta|template/.test(text)) return false;
  const frontmatter = frontmatterOf(text);
  const tags = /^tags[ \t]*:(.*(?:\r?\n(?:[ \t]|- ).*)*)/m.exec(frontmatter)?.[1] ?? "";
  if (tags.split(/[\s,"'[\]]+/).some(isMetaTag)) return true;
  if (!/#(?:meta|template)/.test(text)) return false;

  const regions = regionsOf(text);
  let words: string[] = [];
  for (const { line, at } of linesOf(`${text.replace(/^\ufeff/, " ")}\n\n`, frontmatter.length)) {
    const endsParagraph = /^\s*$|^#{1,6}\s|^(?:```|~~~)/.test(line) || rangeAt(regions, at)?.kind === "fence";
    if (!endsParagraph) {
      for (const word of line.trim().split(/\s+/)) words.push(word);
      continue;
    }
    if (words.some(isMetaTag) && words.every((word) => /^#[^#]/.test(word))) return true;
    words = [];
  }
  return false;
}
