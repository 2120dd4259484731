import { PhotonImage } from "@cf-wasm/photon/node";

/** `colourAt(x, y)` gives red, green, blue and perhaps alpha. */
export function picture(width, height, colourAt, type = "png") {
  const data = new Uint8Array(width * height * 4).fill(255);
  for (let at = 0; at < width * height; at++) data.set(colourAt(at % width, Math.floor(at / width)), at * 4);
  using image = new PhotonImage(data, width, height);
  return type === "jpeg" ? image.get_bytes_jpeg(95) : type === "webp" ? image.get_bytes_webp() : image.get_bytes();
}

/** The JPEG with an EXIF orientation, as a camera writes it. */
export function withOrientation(jpeg, orientation) {
  const exif = Uint8Array.fromHex(
    `ffe100224578696600004d4d002a0000000800010112000300000001000${orientation}000000000000`,
  );
  return new Uint8Array([...jpeg.subarray(0, 2), ...exif, ...jpeg.subarray(2)]);
}

/** Decodes an image block. `at` takes fractions of the sides, and names the strong colours there, such as "rg" for yellow. */
export function seen({ data }) {
  using image = PhotonImage.new_from_byteslice(Uint8Array.fromBase64(data));
  const [width, height, pixels] = [image.get_width(), image.get_height(), image.get_raw_pixels()];
  const at = (x, y) => {
    const start = (Math.floor(y * height) * width + Math.floor(x * width)) * 4;
    return [..."rgb"].filter((_, index) => pixels[start + index] > 127).join("");
  };
  return { width, height, at };
}
