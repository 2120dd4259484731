import { type Tag, tagsOf } from "./tags.ts";

// After a save Trilium rewrites addresses, which it finds with patterns. Where a pattern matches something other than an
// attribute, the rewrite changes what is markup and what is text, so that a harmless note is stored as another.

const REWRITTEN = { href: /#root|attachmentId=/, src: /api\/(?:images|attachments)\// };

interface Stray {
  source: string;
  /** The offsets of the quotes around its value. */
  opens: number;
  closes: number;
  insideTag: boolean;
  isRewritten: boolean;
}

/** What Trilium takes for an address, although it is no attribute. */
function strayAddresses(html: string, tags: Tag[]): Stray[] {
  const attributeStarts = new Set(tags.flatMap((tag) => tag.attributeStarts));
  const found: Stray[] = [];
  let next = 0;
  for (const { 0: opening, 1: name, 2: value, index } of html.matchAll(/(?:data-|xlink:)?(href|src)="(?=([^"]*))/g)) {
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

/** Spells the quote of each new stray address in text as an entity, so that a code sample is stored as it reads. */
export function escapeStrayAddresses(html: string, tags: Tag[], before: string): string {
  const strays = strayAddresses(html, tags).filter(({ insideTag }) => !insideTag);
  if (!strays.some(({ isRewritten }) => isRewritten)) return html;
  const known = rewrittenIn(before, tagsOf(before));
  const quotes: number[] = [];
  for (const { source, opens, closes, isRewritten } of strays.toReversed()) {
    // An address that ended at an escaped quote would now run on.
    if ((isRewritten && !known.has(source)) || closes === quotes.at(-1)) quotes.push(opens);
  }
  quotes.reverse();
  return [-1, ...quotes].map((after, index) => html.slice(after + 1, quotes[index])).join("&quot;");
}

/** Trilium makes an attachment of such a link, and writes the link's text back with its entities decoded. */
function dataLinks(html: string): string[] {
  const links = [...html.matchAll(/<a[^>]*/gi)].map(([tag]) => tag);
  return links.filter((tag) => /\shref=['"]data:[^;'">]+;base64,/i.test(tag));
}

function rewrittenIn(html: string, tags: Tag[]): Set<string> {
  const strays = strayAddresses(html, tags).filter(({ isRewritten }) => isRewritten);
  return new Set([...strays.map(({ source }) => source), ...dataLinks(html)]);
}

/** The source of something in `html` that Trilium would turn into other markup, unless `before` already held it. */
export function newlyRewritten(html: string, tags: Tag[], before: string): string | undefined {
  const found = rewrittenIn(html, tags);
  const [first] = found.size === 0 ? [] : found.difference(rewrittenIn(before, tagsOf(before)));
  return first;
}
