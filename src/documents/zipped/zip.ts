// Reads a zip in memory. The small libraries check neither an entry's checksum nor its real size, so they would give
// wrong text from a damaged file, and unpack a bomb to its end. Anything malformed throws.
import { Buffer } from "node:buffer";
import { crc32, inflateRawSync } from "node:zlib";
import { UserError } from "../../lib/errors.ts";

export interface ZipEntry {
  name: string;
  /** Once unpacked, as the zip declares it. */
  size: number;
  unpack(): Uint8Array;
}

const END_OF_DIRECTORY = "PK\x05\x06";
const END_OF_DIRECTORY_64 = "PK\x06\x06";
const DIRECTORY_ENTRY = 0x02014b50;
/** Stands for a number that is given in 64 bits elsewhere. Some programs do that for small files too. */
const SEE_ZIP64 = 0xffffffff;

/** The entry's size, packed size and position, each taken from its zip64 field where it has one. */
function numbersOf(zip: Buffer, at: number, extra: Buffer): number[] {
  const numbers = [24, 20, 42].map((offset) => zip.readUInt32LE(at + offset));
  if (!numbers.includes(SEE_ZIP64)) return numbers;
  let field = 0;
  while (extra.readUInt16LE(field) !== 1) field += 4 + extra.readUInt16LE(field + 2);
  let next = 0;
  return numbers.map((number) => number === SEE_ZIP64 ? Number(extra.readBigUInt64LE(field + 4 + 8 * next++)) : number);
}

export function* entriesOf(bytes: Uint8Array): Generator<ZipEntry> {
  const zip = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  let start = zip.readUInt32LE(end + 16);
  if (start === SEE_ZIP64) start = Number(zip.readBigUInt64LE(zip.lastIndexOf(END_OF_DIRECTORY_64) + 48));
  if (end < 0 || zip.readUInt32LE(start) !== DIRECTORY_ENTRY) throw new Error("The zip has no directory");

  for (let next = start; zip.readUInt32LE(next) === DIRECTORY_ENTRY;) {
    const at = next;
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const extraEnd = nameEnd + zip.readUInt16LE(at + 30);
    next = extraEnd + zip.readUInt16LE(at + 32);
    const [size = 0, packedSize = 0, header = 0] = numbersOf(zip, at, zip.subarray(nameEnd, extraEnd));
    const unpack = (): Uint8Array => {
      if (zip.readUInt16LE(at + 8) & 1) throw new UserError("the file is locked with a password");
      const from = header + 30 + zip.readUInt16LE(header + 26) + zip.readUInt16LE(header + 28);
      const packed = zip.subarray(from, from + packedSize);
      const isStored = zip.readUInt16LE(at + 10) === 0;
      const data = isStored ? packed : inflateRawSync(packed, { maxOutputLength: size + 1, chunkSize: size + 64 });
      if (data.length !== size || crc32(data) !== zip.readUInt32LE(at + 16)) throw new Error("Wrong checksum");
      return data;
    };
    yield { name: zip.toString("utf8", at + 46, nameEnd), size, unpack };
  }
}
