import { attribute, type DomDocument, type DomElement, tagOf } from "./dom.ts";

const LAZY_SOURCES = ["data-src", "data-original", "data-lazy-src", "data-actualsrc", "data-lazy"];
const SOURCE_SETS = ["data-srcset", "data-lazy-srcset", "srcset"];
/** Sharp on any note's width, without storing a print-sized original. */
const WANTED_WIDTH = 1400;
/** A `data:` image shorter than this only holds the place of one that a script loads. */
const PLACEHOLDER_LENGTH = 200;

/** Leaves each image with the one address that a browser would end up showing, and removes tracking pixels. */
export function chooseImageSources(document: DomDocument): void {
  // A lazy image is often followed by the real one, for browsers without scripts.
  for (const fallback of document.querySelectorAll("noscript").filter(isOneImage)) {
    let lazy = fallback.previousElementSibling;
    // An empty image waits for its address, and a blurred preview then comes before it.
    const preview = lazy?.matches("img:not([src], [srcset], [data-src], [data-srcset])") && lazy.previousElementSibling;
    if (preview && isOneImage(preview)) lazy = preview;
    if (!lazy || !isOneImage(lazy)) continue;
    lazy.remove();
    fallback.replaceWith(...fallback.childNodes);
  }
  for (const image of document.querySelectorAll("img")) {
    const src = attribute(image, "src");
    const lazy = LAZY_SOURCES.map((name) => attribute(image, name)).find((value) => /[./]/.test(value));
    const sources = image.closest("picture")?.querySelectorAll("source") ?? [];
    const real = lazy || bestOfSet(image) ||
      (src.startsWith("data:") || !src) && sources.map(bestOfSet).findLast(Boolean);
    const isPixel = ["width", "height"].some((name) => /^[01](px)?$/.test(attribute(image, name)));
    if (isPixel && !real) image.remove();
    // Readability knows further lazy-loading schemes, and needs the attributes for those.
    else if (real) {
      for (const name of image.getAttributeNames()) {
        if (name !== "alt" && (isPixel || (name !== "width" && name !== "height"))) image.removeAttribute(name);
      }
      image.setAttribute("src", real);
    }
  }
}

function isOneImage(element: DomElement): boolean {
  if (tagOf(element) === "img") return true;
  return element.children.length === 1 && !element.textContent.trim() && isOneImage(element.children[0]!);
}

/** The address of an image that `chooseImageSources` and Readability have seen; empty for a placeholder. */
export function sourceOf(image: DomElement): string {
  const src = bestOfSet(image) || attribute(image, "src");
  const placeholder = src.length < PLACEHOLDER_LENGTH && /^data:image\/(gif|svg)/.test(src);
  return placeholder ? "" : src;
}

function bestOfSet(element: DomElement): string {
  const set = SOURCE_SETS.map((name) => attribute(element, name)).find(Boolean) ?? "";
  // An address may hold commas, so only one at its end, or after its size, separates two candidates.
  const candidates = [...set.slice(0, 20_000).matchAll(/([^\s,]\S*?)(?:,+(?:\s|$)|\s+([\d.]+)([wx])[^,]*|\s+,|$)/g)]
    .map(([, url, size = "1", unit]) => ({ url: url!, width: Number(size) * (unit === "w" ? 1 : WANTED_WIDTH / 2) }))
    .filter(({ url }) => !url.startsWith("data:"))
    .sort((a, b) => a.width - b.width);
  return (candidates.find(({ width }) => width >= WANTED_WIDTH) ?? candidates.at(-1))?.url ?? "";
}
