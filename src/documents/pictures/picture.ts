import { PhotonImage } from "@cf-wasm/photon/node";
import { type ImageMeta, imageMeta } from "image-meta";
import { UserError } from "../../lib/errors.ts";
import { BLOCK_BYTES } from "../../lib/limits.ts";
import { PICTURE_EDGE, PICTURE_PIXELS } from "../limits.ts";
import { jpegOf, type Picture, type Pixels } from "./pixels.ts";

/** The types that models take, each with its last bytes. Any other makes a model's API refuse the whole conversation. */
const ENDINGS: Record<string, string> = {
  "image/png": "49454e44ae426082",
  "image/jpeg": "",
  "image/gif": "3b",
  "image/webp": "",
};
const DAMAGED = "the picture is damaged or incomplete";

function headerOf(bytes: Uint8Array): ImageMeta {
  try {
    return imageMeta(bytes);
  } catch {
    throw new UserError(DAMAGED);
  }
}

function decode(bytes: Uint8Array, mime: string): Pixels {
  // The WebP decoder fills in what is missing, so the length in the header is checked here.
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (mime === "image/webp" && view.getUint32(4, true) + 8 > bytes.length) throw new UserError(DAMAGED);
  try {
    // Unlike `get_raw_pixels`, this copies nothing. The pixels stay in Photon's memory until the worker ends.
    const { data, width, height } = PhotonImage.new_from_byteslice(bytes).get_image_data();
    return { data: new Uint8Array(data.buffer, data.byteOffset, data.length), width, height };
  } catch {
    throw new UserError(mime === "image/tiff" ? `${DAMAGED}, or a kind of TIFF that cannot be read` : DAMAGED);
  }
}

/** Decoding stops after the first frame. Whether the file is sound beyond it is known only if it ends there. */
function isFullyChecked(bytes: Uint8Array, mime: string, { animated }: ImageMeta): boolean {
  const ending = ENDINGS[mime];
  return !animated && ending !== undefined && bytes.subarray(-8).toHex().endsWith(ending);
}

/** The picture itself where a model can take it as it is, and otherwise an upright JPEG of it. */
export function fitPicture({ bytes, mime }: { bytes: Uint8Array; mime: string }): Picture {
  const header = headerOf(bytes);
  if (header.width * header.height > PICTURE_PIXELS) {
    const limit = `${PICTURE_PIXELS / 1e6} million`;
    throw new UserError(`the picture is too large: it has ${header.width}x${header.height} pixels, over ${limit}`);
  }
  const pixels = decode(bytes, mime);
  const { width, height } = pixels;
  const orientation = header.orientation && header.orientation <= 8 ? header.orientation : 1;
  const isReady = orientation === 1 && isFullyChecked(bytes, mime, header);
  if (isReady && bytes.length <= BLOCK_BYTES && Math.max(width, height) <= PICTURE_EDGE) {
    return { bytes, mime, width, height };
  }
  return { ...jpegOf(pixels, orientation), original: orientation >= 5 ? `${height}x${width}` : `${width}x${height}` };
}
