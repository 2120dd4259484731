import { PhotonImage } from "@cf-wasm/photon/node";
import { BLOCK_BYTES } from "../../lib/limits.ts";
import { PICTURE_EDGE } from "../limits.ts";

/** Rows of red, green, blue and alpha bytes. */
export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

/** A picture that has been decoded whole, of a type that models take, and small enough for a result. */
export interface Picture {
  bytes: Uint8Array;
  mime: string;
  width: number;
  height: number;
  /** The stored picture's size in pixels, such as "4000x3000", where `bytes` are a scaled or converted copy. */
  original?: string;
}

/**
 * Averages the pixels that each new one covers, on a white ground, since JPEG has no transparency. Photon's own `resize`
 * would hold three more copies of the picture. The result has a buffer of its own.
 */
function shrink({ data, width, height }: Pixels, edge: number): Pixels {
  const scale = Math.min(1, edge / Math.max(width, height));
  const [newWidth, newHeight] = [Math.max(1, Math.round(width * scale)), Math.max(1, Math.round(height * scale))];
  const [stepX, stepY] = [width / newWidth, height / newHeight];
  const result = new Uint8ClampedArray(newWidth * newHeight * 4).fill(255);
  for (let row = 0, to = 0; row < newHeight; row++) {
    const top = row * stepY, bottom = Math.min(height, top + stepY);
    for (let column = 0; column < newWidth; column++, to += 4) {
      const left = column * stepX, right = Math.min(width, left + stepX);
      // How far below white each colour is.
      let red = 0, green = 0, blue = 0;
      for (let y = Math.floor(top); y < bottom; y++) {
        const coveredY = Math.min(y + 1, bottom) - Math.max(y, top);
        for (let x = Math.floor(left); x < right; x++) {
          const from = (y * width + x) * 4;
          const weight = coveredY * (Math.min(x + 1, right) - Math.max(x, left)) * data[from + 3]!;
          red += (255 - data[from]!) * weight;
          green += (255 - data[from + 1]!) * weight;
          blue += (255 - data[from + 2]!) * weight;
        }
      }
      const total = stepX * stepY * 255;
      result[to] = 255 - red / total;
      result[to + 1] = 255 - green / total;
      result[to + 2] = 255 - blue / total;
    }
  }
  return { data: new Uint8Array(result.buffer), width: newWidth, height: newHeight };
}

/** Turns and mirrors as an EXIF orientation from 1 to 8 asks. */
function upright({ data, width, height }: Pixels, orientation: number): Pixels {
  const swapsSides = orientation >= 5;
  const [mirrorsX, mirrorsY] = [[2, 3, 7, 8].includes(orientation), [3, 4, 6, 7].includes(orientation)];
  const [from, to] = [new Uint32Array(data.buffer), new Uint32Array(width * height)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const source = (mirrorsY ? height - 1 - y : y) * width + (mirrorsX ? width - 1 - x : x);
      to[swapsSides ? x * height + y : y * width + x] = from[source]!;
    }
  }
  return { data: new Uint8Array(to.buffer), width: swapsSides ? height : width, height: swapsSides ? width : height };
}

/** The largest JPEG of these pixels that fits a result. */
export function jpegOf(pixels: Pixels, orientation: number = 1): Picture {
  const largest = upright(shrink(pixels, PICTURE_EDGE), orientation);
  for (let current = largest;;) {
    const { data, width, height } = current;
    using image = new PhotonImage(data, width, height);
    const bytes = image.get_bytes_jpeg(80);
    if (bytes.length <= BLOCK_BYTES) return { bytes, mime: "image/jpeg", width, height };
    current = shrink(largest, Math.max(width, height) * 0.95 * Math.sqrt(BLOCK_BYTES / bytes.length));
  }
}
