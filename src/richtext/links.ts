// Links whose text and target belong together. Only those that a change has made or altered are touched.
import { decodeHTML } from "entities";
import { escapeHtml } from "../lib/html.ts";

const LINK = /<a(\s[^<>]*)>((?:[^<]|<(?!\/?a[\s>])){0,2000})<\/a>/g;
const REFERENCE = /\sclass="reference-link"/;

const TARGET = /^#root\/(?:\w+\/)*(\w+)(?:\?viewMode=attachments&amp;attachmentId=(\w+))?$/;

const hrefOf = (attributes: string) => /\shref="([^"]*)"/.exec(attributes)?.[1] ?? "";
const wordsOf = (html: string) => decodeHTML(html.replace(/<[^<>]*>/g, "")).replace(/\s+/g, " ").trim();
const pairOf = (attributes: string, inner: string) => `${hrefOf(attributes)} ${wordsOf(inner)}`;

/** A link that showed its own address leads to the new address that it now shows. */
export function followShownAddresses(before: string, after: string): string {
  const known = new Set(before.matchAll(LINK).map(([, attributes, inner]) => pairOf(attributes!, inner!)));
  return after.replace(LINK, (link, attributes: string, inner: string) => {
    const href = hrefOf(attributes);
    const moved = /^https?:\/\/[^\s<>"]+$/.test(inner) && known.has(pairOf(attributes, href)) &&
      !known.has(pairOf(attributes, inner));
    return moved ? link.replace(`href="${href}"`, () => `href="${inner}"`) : link;
  });
}

/**
 * The editor shows a reference link with its target's title, whatever words it holds. So a new one with other words becomes
 * an ordinary link. `titlesOf` gives the titles that it knows for some targets: `noteId`, or `noteId/attachmentId`.
 */
export async function keepLinkWords(
  before: string,
  after: string,
  titlesOf: (targets: string[]) => Promise<Map<string, string>>,
): Promise<string> {
  if (!REFERENCE.test(after)) return after;
  const references = (html: string) => html.matchAll(LINK).filter(([, attributes]) => REFERENCE.test(attributes!));
  const known = new Set(references(before).map(([, attributes, inner]) => pairOf(attributes!, inner!)));
  const newTarget = (attributes: string, inner: string) =>
    REFERENCE.test(attributes) && !known.has(pairOf(attributes, inner))
      ? TARGET.exec(hrefOf(attributes))?.slice(1).filter(Boolean).join("/")
      : undefined;
  const targets = new Set(
    [...references(after)].flatMap(([, attributes, inner]) => newTarget(attributes!, inner!) ?? []),
  );
  if (targets.size === 0) return after;
  const titles = await titlesOf([...targets]);
  return after.replace(LINK, (link, attributes: string, inner: string) => {
    const target = newTarget(attributes, inner);
    const title = target && titles.get(target);
    if (!title || wordsOf(inner) === wordsOf(escapeHtml(title))) return link;
    return inner === "" || inner === target ? `<a${attributes}>${escapeHtml(title)}</a>` : link.replace(REFERENCE, "");
  });
}
