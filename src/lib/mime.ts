import { UserError } from "./errors.ts";

/** The registry gives these to MPEG streams and an XML format, but in a notebook they are TypeScript and Rust. */
const SOURCE_CODE = ["ts", "mts", "rs"];

/** The media type that the first name with a known extension suggests. The table of types loads on first use. */
export async function mimeOfFile(...names: (string | undefined)[]): Promise<string | undefined> {
  const { default: mime } = await import("mime");
  for (const name of names) {
    const extension = /\.(\w+)\s*$/.exec(name ?? "")?.[1]?.toLowerCase();
    const type = extension && !SOURCE_CODE.includes(extension) && mime.getType(extension);
    if (type) return type;
  }
}

/** How each type of picture begins, in hex. Long enough that no text begins alike, as "BMW" would for a BMP. */
const PICTURE_SIGNATURES = Object.entries({
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
  "image/bmp": /^424d.{24}..000000/,
  "image/tiff": /^(49492a00|4d4d002a)/,
  "image/avif": /^0000....66747970617669(66|73)/,
  "image/heic": /^0000....66747970(686569(63|78)|6d696631)/,
});

export function pictureMimeOf(bytes: Uint8Array): string | undefined {
  const start = bytes.subarray(0, 20).toHex();
  return PICTURE_SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

const PICTURE_MIME = /^image\/(x-(ms-)?)?(png|p?jpe?g|gif|webp|bmp|tiff?|avif|hei[cf])\b/i;

/** The type to store a file under. Pictures and PDFs go by their bytes, and what only claims to be a picture is refused. */
export function mimeForBytes(bytes: Uint8Array, claimed: string | undefined): string | undefined {
  if (bytes.length === 0 || (claimed && !PICTURE_MIME.test(claimed))) return claimed;
  const actual = bytes.subarray(0, 5).toHex() === "255044462d" ? "application/pdf" : pictureMimeOf(bytes);
  if (actual || !claimed) return actual;
  throw new UserError(
    `The content is not a picture, so it cannot be stored as ${claimed}. ` +
      "Give a picture's bytes with encoding base64, or the path of its file.",
  );
}
