import pMap from "p-map";
import { UserError } from "../../lib/errors.ts";
import { formatBytes } from "../../lib/limits.ts";
import type { JobContext } from "../../sandbox/job.ts";
import { CLIP_IMAGE_BYTES, CLIP_IMAGES, IMAGE_BYTES, IMAGES_AT_ONCE, PAGE_BYTES, PDF_BYTES } from "../limits.ts";
import { BINARY, HTML, TEXT, unsupportedType } from "../media_types.ts";
import { type Download, download } from "./download.ts";

/** By `src`: each image's bytes, or the reason why it could not be fetched. */
export type ImageDownloads = Map<string, Uint8Array<ArrayBuffer> | string>;

export function fetchPage(url: string, context: JobContext): Promise<Download> {
  return download(new URL(url), { ...context, accept: "text/html,application/xhtml+xml,*/*;q=0.8", limitFor });
}

function limitFor(mime: string): number {
  if (HTML.test(mime) || TEXT.test(mime)) return PAGE_BYTES;
  if (mime.startsWith("image/")) return IMAGE_BYTES;
  if (BINARY.test(mime)) return PDF_BYTES;
  throw unsupportedType(mime);
}

type ImageRequest = { urls: string[]; referrer?: string };

/** An image that fails never fails the others. */
export async function fetchImages({ urls, referrer }: ImageRequest, context: JobContext): Promise<ImageDownloads> {
  const options = { ...context, referrer, accept: "image/*,*/*;q=0.5", limitFor: () => IMAGE_BYTES };
  let total = 0;

  async function fetchImage(src: string, index: number): Promise<Uint8Array<ArrayBuffer> | string> {
    if (index >= CLIP_IMAGES) return `only the first ${CLIP_IMAGES} images are stored`;
    let received = 0;
    const release = (): void => {
      total -= received;
      received = 0;
    };
    const onBytes = (count: number): void => {
      received += count;
      total += count;
      if (total <= CLIP_IMAGE_BYTES) return;
      // Released before the error unwinds, or the images that are arriving meanwhile would fail too.
      release();
      throw new UserError(`the images pass ${formatBytes(CLIP_IMAGE_BYTES)} together`);
    };
    try {
      if (!src.startsWith("data:")) return (await download(new URL(src), { ...options, onBytes })).bytes;
      const bytes = await decodeDataUrl(src);
      onBytes(bytes.length);
      return bytes;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      release();
      return error.message;
    }
  }

  const results = await pMap(urls, fetchImage, { concurrency: IMAGES_AT_ONCE });
  return new Map(urls.map((src, index) => [src, results[index]!]));
}

async function decodeDataUrl(url: string): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return await (await fetch(url)).bytes();
  } catch {
    throw new UserError("its data is malformed");
  }
}
