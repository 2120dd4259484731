import { PhotonImage } from "@cf-wasm/photon/node";
import { type ImageMeta, imageMeta } from "image-meta";
import { UserError } from "../../lib/errors.ts";
import { BLOCK_BYTES } from "../../lib/limits.ts";
import { PICTURE_EDGE, PICTURE_PIXELS } from "../limits.ts";
import { jpegOf, type Picture, type Pixels } from "./pixels.ts";

/** Other types make a model's API refuse the whole conversation. */
const SEEN_BY_MODELS = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const DAMAGED = "the picture is damaged or incomplete";

function headerOf(bytes: Uint8Array): ImageMeta {
  try {
    return imageMeta(bytes);
  } catch {
    throw new UserError(DAMAGED);
  }
}

function decode(bytes: Uint8Array): Pixels {
  try {
    using image = PhotonImage.new_from_byteslice(bytes);
    return { data: image.get_raw_pixels(), width: image.get_width(), height: image.get_height() };
  } catch {
    throw new UserError(DAMAGED);
  }
}

/** The picture itself where a model can take it as it is, and otherwise an upright JPEG of it. */
export function fitPicture({ bytes, mime }: { bytes: Uint8Array; mime: string }): Picture {
  const header = headerOf(bytes);
  if (header.width * header.height > PICTURE_PIXELS) {
    const limit = `${PICTURE_PIXELS / 1e6} million`;
    throw new UserError(`the picture is too large: it has ${header.width}x${header.height} pixels, over ${limit}`);
  }
  const pixels = decode(bytes);
  const { width, height } = pixels;
  const orientation = header.orientation && header.orientation <= 8 ? header.orientation : 1;
  // Only the first frame of an animation was decoded, so the others might be damaged.
  const isReady = SEEN_BY_MODELS.includes(mime) && orientation === 1 && !header.animated;
  if (isReady && bytes.length <= BLOCK_BYTES && Math.max(width, height) <= PICTURE_EDGE) {
    return { bytes, mime, width, height };
  }
  return { ...jpegOf(pixels, orientation), original: orientation >= 5 ? `${height}x${width}` : `${width}x${height}` };
}
