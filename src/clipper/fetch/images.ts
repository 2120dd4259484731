import { isUtf8 } from "node:buffer";
import { UserError } from "../../lib/errors.ts";
import { formatBytes } from "../../lib/limits.ts";
import { mapPooled } from "../../lib/pool.ts";
import { CLIP_IMAGE_BYTES, CLIP_IMAGES, IMAGE_BYTES, IMAGES_AT_ONCE } from "../limits.ts";
import type { FetchedImage, FetchedImages } from "../messages.ts";
import { download, type Rules } from "./download.ts";
import { formatOf, nameOf, withExtension } from "./media.ts";

/** Fetches what it can. An image that fails has its reason in `failures`, and never fails the others. */
export async function fetchImages(urls: string[], rules: Rules): Promise<FetchedImages> {
  let total = 0;

  async function fetchOne(src: string, index: number): Promise<FetchedImage | string> {
    let own = 0;
    const giveBack = (): void => {
      total -= own;
      own = 0;
    };
    const arrived = (bytes: number): void => {
      own += bytes;
      total += bytes;
      if (total <= CLIP_IMAGE_BYTES) return;
      // At once, or the images that are arriving beside this one would fail with it.
      giveBack();
      throw new UserError(`the images pass ${formatBytes(CLIP_IMAGE_BYTES)} together`);
    };
    try {
      if (index >= CLIP_IMAGES) throw new UserError(`only the first ${CLIP_IMAGES} images are stored`);
      const url = new URL(src);
      const inline = url.protocol === "data:";
      const { bytes } = inline
        ? { bytes: await decodeDataUrl(url) }
        : await download(url, { accept: "image/*,*/*;q=0.5", limitFor: () => IMAGE_BYTES, arrived }, rules);
      if (inline) arrived(bytes.length);
      const format = formatOf(bytes);
      if (!format?.mime.startsWith("image/")) throw new UserError("it is not an image that browsers show");
      if (format.extension === "svg" && !isUtf8(bytes)) throw new UserError("Trilium can store an SVG only in UTF-8");
      return { bytes, mime: format.mime, name: withExtension(inline ? "image" : nameOf(url), format) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      giveBack();
      return `${error.message}.`;
    }
  }

  const fetched: FetchedImages = { images: new Map(), failures: new Map() };
  for (const [index, result] of (await mapPooled(urls, IMAGES_AT_ONCE, fetchOne)).entries()) {
    if (typeof result === "string") fetched.failures.set(urls[index]!, result);
    else fetched.images.set(urls[index]!, result);
  }
  return fetched;
}

async function decodeDataUrl(url: URL): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return await (await fetch(url)).bytes();
  } catch {
    throw new UserError("its data is malformed");
  }
}
