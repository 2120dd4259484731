import { decodeHTMLAttribute } from "entities";
import { escapeAttribute, escapeHtml } from "../../lib/text.ts";
import { type Splice, spliceText } from "../splice.ts";
import { isStoredImage, unstoredImagesIn } from "./references.ts";
import type { Tag } from "./tags.ts";

interface NewImage extends Tag {
  src: string;
  /** The attribute that holds the address: `src`, or one of a link preview's pictures. */
  attribute: string;
}

const PREVIEW_CLASS = /link-(?:embed|mention)/i;
const PREVIEW_PICTURES = ["data-image", "data-favicon"];

/** The addresses that Trilium would fetch or decode after saving `html`: those of images and of link previews' pictures. */
export function fetchedAddressesIn(html: string): Set<string> {
  const addresses = unstoredImagesIn(html);
  for (const [tag] of html.matchAll(/<(?:section|span)[^>]*/gi)) {
    if (!PREVIEW_CLASS.test(tag)) continue;
    for (const [, address] of tag.matchAll(/data-(?:image|favicon)="(?=([^"]+))/gi)) {
      if (!isStoredImage(address!)) addresses.add(address!);
    }
  }
  return addresses;
}

function pictureAttributes({ name, attributes }: Tag): string[] {
  if (name === "img" || name === "image") return ["src"];
  return PREVIEW_CLASS.test(attributes.get("class") ?? "") ? PREVIEW_PICTURES : [];
}

/** The images among `tags` that are neither stored in Trilium nor already in `before`. */
export function newImages(tags: Tag[], before: string): NewImage[] {
  const known = new Set([...fetchedAddressesIn(before)].map((src) => decodeHTMLAttribute(src)));
  return tags
    .flatMap((tag) =>
      pictureAttributes(tag).map((attribute) => ({ ...tag, attribute, src: tag.attributes.get(attribute) ?? "" }))
    )
    .filter(({ src }) => src !== "" && !isStoredImage(src) && !known.has(src));
}

/** Notes whose content shows inside this one: includes and image notes. */
export function embeddedNoteIds(tags: Tag[]): Set<string> {
  return new Set(
    tags.flatMap(({ attributes }) =>
      [attributes.get("data-note-id"), /api\/images\/(\w+)/.exec(attributes.get("src") ?? "")?.[1]]
        .flatMap((id) => id?.match(/\w{1,128}/) ?? [])
    ),
  );
}

/** The tag again, with some attributes changed. One that is changed to undefined is left out. */
function withAttributes({ name, attributes }: Tag, changes: [string, string | undefined][]): string {
  const written = [...new Map([...attributes, ...changes])]
    .filter(([name, value]) => value !== undefined && /^[\w-]+$/.test(name))
    .map(([name, value]) => ` ${name}="${escapeAttribute(value!)}"`);
  return `<${name === "image" ? "img" : name}${written.join("")}>`;
}

function asLink({ attributes, src, insideLink }: NewImage): string {
  const alt = attributes.get("alt")?.trim();
  if (/^\s*data:/i.test(src)) return escapeHtml(alt ?? "");
  const link = `<a href="${escapeAttribute(src)}">${escapeHtml(alt || src)}</a>`;
  // Links do not nest: a browser would end the outer one here.
  return insideLink ? escapeHtml(alt ? `${alt} (${src})` : src) : link;
}

/** Points each image at its stored copy in `addresses`. One that has none becomes a link, or leaves its link preview. */
export function replaceImages(html: string, images: NewImage[], addresses: Map<string, string>): string {
  const splices = Map.groupBy(images, ({ start }) => start).values().map((pictures): Splice => {
    const tag = pictures[0]!;
    const changes = pictures.map(({ attribute, src }): [string, string | undefined] => [attribute, addresses.get(src)]);
    if (tag.attribute === "src") {
      if (!addresses.has(tag.src)) return linkInPlaceOf(html, tag);
      changes.push(["srcset", undefined], ["sizes", undefined]);
    }
    return { start: tag.start, end: tag.end, text: withAttributes(tag, changes) };
  });
  return spliceText(html, [...splices]);
}

/** The editor drops an image figure that holds no image, so a figure around the image becomes a paragraph. */
function linkInPlaceOf(html: string, image: NewImage): Splice {
  const { start, end } = image;
  const open = /<figure class="image[^<>]*>\s*$/.exec(html.slice(Math.max(0, start - 300), start));
  const close = open &&
    /^\s*(?:<figcaption[^<>]*>([^]*?)<\/figcaption>\s*)?<\/figure>/.exec(html.slice(end, end + 5_000));
  if (!open || !close || /<ima?ge?\b/i.test(close[0])) return { start, end, text: asLink(image) };
  const caption = close[1] ? `<br>${close[1]}` : "";
  return { start: start - open[0].length, end: end + close[0].length, text: `<p>${asLink(image)}${caption}</p>` };
}
