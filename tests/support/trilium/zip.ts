// Just enough of the zip format to write an export and to look inside one.
import { Buffer } from "node:buffer";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";

const DEFLATE = 8;
const UTF8_NAMES = 0x800;
const FIRST_OF_1980 = 0x21;

function pack(...fields: [bytes: 2 | 4, value: number][]): Buffer {
  return Buffer.concat(fields.map(([bytes, value]) => {
    const field = Buffer.alloc(bytes);
    field.writeUIntLE(value, 0, bytes);
    return field;
  }));
}

export function writeZip(files: Map<string, Buffer>): Uint8Array<ArrayBuffer> {
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of files) {
    const name = Buffer.from(path);
    const data = deflateRawSync(content);
    const header = Buffer.concat([
      pack([2, 20], [2, UTF8_NAMES], [2, DEFLATE], [2, 0], [2, FIRST_OF_1980]),
      pack([4, crc32(content)], [4, data.length], [4, content.length], [2, name.length], [2, 0]),
    ]);
    const entry = Buffer.concat([pack([4, 0x04034b50]), header, name, data]);
    entries.push(entry);
    directory.push(pack([4, 0x02014b50], [2, 20]), header, Buffer.alloc(10), pack([4, offset]), name);
    offset += entry.length;
  }
  const listing = Buffer.concat(directory);
  const end = pack([4, 0x06054b50], [4, 0], [2, files.size], [2, files.size], [4, listing.length], [4, offset], [2, 0]);
  return new Uint8Array(Buffer.concat([...entries, listing, end]));
}

/** The files of a zip from either Trilium, by path. */
export function readZip(bytes: Uint8Array): Map<string, Buffer> {
  const zip = Buffer.from(bytes);
  const files = new Map<string, Buffer>();
  let at = zip.readUInt32LE(zip.lastIndexOf("PK\x05\x06") + 16);
  while (zip.readUInt32LE(at) === 0x02014b50) {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const entry = zip.readUInt32LE(at + 42);
    const start = entry + 30 + zip.readUInt16LE(entry + 26) + zip.readUInt16LE(entry + 28);
    const data = zip.subarray(start, start + zip.readUInt32LE(at + 20));
    files.set(
      zip.toString("utf8", at + 46, nameEnd),
      zip.readUInt16LE(at + 10) === DEFLATE ? inflateRawSync(data) : data,
    );
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
  return files;
}
