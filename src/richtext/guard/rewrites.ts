import { spliceText } from "../splice.ts";
import { type Tag, tagsOf } from "./tags.ts";

// After a save Trilium rewrites addresses, which it finds with regular expressions. If one matches outside a real
// attribute, the rewrite can turn text into markup, so that HTML which passed our checks is stored as something else.

const STORED = /api\/(?:images|attachments)\//;
const REWRITTEN = {
  "href": /#root|attachmentId=/,
  "src": STORED,
  "data-image": STORED,
  "data-favicon": STORED,
  "data-attachment-id": /^\w/,
};
// A look-ahead, since one value may end in the name of the next attribute.
const ADDRESS = new RegExp(`(?:data-|xlink:)?(${Object.keys(REWRITTEN).join("|")})="(?=([^"]*))`, "g");

interface FalseAddress {
  source: string;
  /** The offsets of the quotes around its value. */
  opens: number;
  closes: number;
  insideTag: boolean;
  isRewritten: boolean;
}

/** Text that Trilium takes for one of these attributes, although it is not one. */
function falseAddresses(html: string, tags: Tag[]): FalseAddress[] {
  const attributeStarts = new Set(tags.flatMap((tag) => tag.attributeStarts));
  const found: FalseAddress[] = [];
  let next = 0;
  for (const { 0: opening, 1: name, 2: value, index } of html.matchAll(ADDRESS)) {
    if (attributeStarts.has(index)) continue;
    while (next < tags.length && tags[next]!.end <= index) next++;
    found.push({
      source: opening + value,
      opens: index + opening.length - 1,
      closes: index + opening.length + value!.length,
      insideTag: next < tags.length && tags[next]!.start <= index,
      isRewritten: REWRITTEN[name as keyof typeof REWRITTEN].test(value!),
    });
  }
  return found;
}

/**
 * Writes the opening quote of each new false address in text as `&quot;`, so that Trilium leaves a code sample alone.
 */
export function escapeStrayAddresses(html: string, tags: Tag[], before: string): string {
  const addresses = falseAddresses(html, tags).filter(({ insideTag }) => !insideTag);
  if (!addresses.some(({ isRewritten }) => isRewritten)) return html;
  const known = rewrittenIn(before, tagsOf(before));
  const quotes: number[] = [];
  for (const { source, opens, closes, isRewritten } of addresses.toReversed()) {
    // An address that ended at an escaped quote would now run on.
    if ((isRewritten && !known.has(source)) || closes === quotes.at(-1)) quotes.push(opens);
  }
  return spliceText(html, quotes.map((start) => ({ start, end: start + 1, text: "&quot;" })));
}

/** An address that has `#root` in it, and does not go on like a link that was copied from Trilium. */
const OUTSIDE_ROOT = /(\shref="[^"#]+)#root(?!(?:\/\w+)*\/(?:\w{12}|_\w+)\/?["?])/g;

/**
 * Trilium cuts off whatever stands before `#root` in a link, which would ruin `https://example.com/guide#root-cause`. A
 * browser finds the same anchor when its first letter is percent-encoded.
 */
export function keepOutsideAnchors(html: string, tags: Tag[]): string {
  const links = tags.filter(({ attributes }) => (attributes.get("href")?.indexOf("#root") ?? 0) > 0);
  return spliceText(
    html,
    links.map(({ start, end }) => ({ start, end, text: html.slice(start, end).replace(OUTSIDE_ROOT, "$1#%72oot") })),
  );
}

/** Trilium makes an attachment of such a link, and writes the link's text back with its entities decoded. */
function dataLinks(html: string): string[] {
  const links = [...html.matchAll(/<a[^>]*/gi)].map(([tag]) => tag);
  return links.filter((tag) => /\shref=['"]data:[^;'">]+;base64,/i.test(tag));
}

function rewrittenIn(html: string, tags: Tag[]): Set<string> {
  const addresses = falseAddresses(html, tags).filter(({ isRewritten }) => isRewritten);
  return new Set([...addresses.map(({ source }) => source), ...dataLinks(html)]);
}

/** The source of something in `html` that Trilium would turn into other markup, unless `before` already held it. */
export function newlyRewritten(html: string, tags: Tag[], before: string): string | undefined {
  const found = rewrittenIn(html, tags);
  const [first] = found.size === 0 ? [] : found.difference(rewrittenIn(before, tagsOf(before)));
  return first;
}
