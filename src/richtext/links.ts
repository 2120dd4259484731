// Keeps the text and the target of a link consistent. Only links that an edit added or altered are touched.
import { decodeHTML } from "entities";
import { escapeHtml } from "../lib/text.ts";

const LINK = /<a(\s[^<>]*)>((?:[^<]|<(?!\/?a[\s>])){0,2000})<\/a>/g;
const REFERENCE = /\sclass="reference-link"/;

const TARGET = /^#root\/(?:\w+\/)*(\w+)(?:\?viewMode=attachments&amp;attachmentId=(\w+))?$/;

const hrefOf = (attributes: string) => /\shref="([^"]*)"/.exec(attributes)?.[1] ?? "";
const wordsOf = (html: string) => decodeHTML(html.replace(/<[^<>]*>/g, "")).replace(/\s+/g, " ").trim();
const pairOf = (attributes: string, inner: string) => `${hrefOf(attributes)} ${wordsOf(inner)}`;

/** If a link displayed its own URL and an edit changed that text, points the link at the new URL. */
export function followShownAddresses(before: string, after: string): string {
  const known = new Set(before.matchAll(LINK).map(([, attributes, inner]) => pairOf(attributes!, inner!)));
  return after.replace(LINK, (link, attributes: string, inner: string) => {
    const href = hrefOf(attributes);
    const moved = /^https?:\/\/[^\s<>"]+$/.test(inner) && known.has(pairOf(attributes, href)) &&
      !known.has(pairOf(attributes, inner));
    return moved ? link.replace(`href="${href}"`, () => `href="${inner}"`) : link;
  });
}

type TitleLookup = (targets: string[]) => Promise<Map<string, string>>;

/**
 * The editor displays a reference link with its target's title, whatever text it holds. So a new reference link with
 * other text is made an ordinary link. `titlesOf` looks up the titles of targets, given as `noteId` or
 * `noteId/attachmentId`.
 */
export async function keepLinkWords(before: string, after: string, titlesOf: TitleLookup): Promise<string> {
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
