import { decodeHTMLAttribute } from "entities";
import { escapeAttribute, escapeHtml } from "../../lib/text.ts";
import { type Splice, spliceText } from "../splice.ts";
import { isStoredImage, unstoredImagesIn } from "./references.ts";
import type { Tag } from "./tags.ts";

interface NewImage extends Tag {
  src: string;
}

/** The images among `tags` that are neither stored in Trilium nor already in `before`. */
export function newImages(tags: Tag[], before: string): NewImage[] {
  const known = new Set([...unstoredImagesIn(before)].map((src) => decodeHTMLAttribute(src)));
  return tags
    .filter(({ name }) => name === "img" || name === "image")
    .map((tag) => ({ ...tag, src: tag.attributes.get("src") ?? "" }))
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

function asStored({ attributes }: NewImage, address: string): string {
  const kept = [...attributes].filter(([name]) => /^[\w-]+$/.test(name) && name !== "srcset" && name !== "sizes");
  const written = kept.map(([name, value]) => ` ${name}="${escapeAttribute(name === "src" ? address : value)}"`);
  return `<img${written.join("")}>`;
}

function asLink({ attributes, src, insideLink }: NewImage): string {
  const alt = attributes.get("alt")?.trim();
  if (/^\s*data:/i.test(src)) return escapeHtml(alt ?? "");
  const link = `<a href="${escapeAttribute(src)}">${escapeHtml(alt || src)}</a>`;
  // Links do not nest: a browser would end the outer one here.
  return insideLink ? escapeHtml(alt ? `${alt} (${src})` : src) : link;
}

/** Points each image at its stored copy in `addresses`, and makes a link of each that has none. */
export function replaceImages(html: string, images: NewImage[], addresses: Map<string, string>): string {
  return spliceText(
    html,
    images.map((image) => {
      const address = addresses.get(image.src);
      return address ? { ...image, text: asStored(image, address) } : linkInPlaceOf(html, image);
    }),
  );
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
