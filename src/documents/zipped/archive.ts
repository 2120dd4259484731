// A zip of XML files. Nothing here builds a tree: a worker that runs out of heap ends the whole process.
import { Parser } from "htmlparser2";
import { UserError } from "../../lib/errors.ts";
import { formatBytes, MB } from "../../lib/limits.ts";
import { UNPACKED_BYTES } from "../limits.ts";
import { entriesOf, type ZipEntry } from "./zip.ts";

export type Attributes = Record<string, string>;

/** Element names come without their namespace prefix. Attribute names keep it. */
export interface XmlReader {
  /** Elements that are passed over, with all that they hold. */
  skip?: readonly string[];
  open?(name: string, attributes: Attributes): void;
  close?(name: string): void;
  text?(text: string): void;
}

export const DAMAGED = "the file is damaged or incomplete";

const MAX_ENTRIES = 20_000;
const MAX_LISTED = 200_000;
const MAX_DEPTH = 500;
const CHUNK_BYTES = MB / 4;
/** The parser gathers a tag's attributes in memory, so 4 MB without a new tag is refused. */
const MAX_CHUNKS_IN_TAG = 16;

export class Archive {
  /** By the name in lower case, since Office ignores case. */
  readonly #entries = new Map<string, ZipEntry>();
  #unpacked = 0;

  constructor(bytes: Uint8Array) {
    for (const entry of entriesOf(bytes)) {
      this.#entries.set(entry.name.replaceAll("\\", "/").toLowerCase(), entry);
      if (this.#entries.size > MAX_ENTRIES) {
        throw new UserError(`the file is too large: it has over ${MAX_ENTRIES} parts`);
      }
    }
  }

  has(path: string): boolean {
    return this.#entries.has(path.toLowerCase());
  }

  #unpack(path: string): Uint8Array {
    const wanted = this.#entries.get(path.toLowerCase());
    if (!wanted) throw new UserError(DAMAGED);
    this.#unpacked += wanted.size;
    if (this.#unpacked > UNPACKED_BYTES) {
      throw new UserError(`the file is too large when unpacked: its text takes over ${formatBytes(UNPACKED_BYTES)}`);
    }
    return wanted.unpack();
  }

  /** `isHtml` takes HTML's entities and unclosed tags too. */
  read(path: string, reader: XmlReader, { isHtml = false } = {}): void {
    const bytes = this.#unpack(path);
    let [depth, skippedFrom, chunksInTag] = [0, Infinity, 0];
    const parser = new Parser({
      onopentag(qualified, attributes) {
        chunksInTag = 0;
        if (++depth > MAX_DEPTH) throw new UserError("the file is nested too deeply");
        if (depth > skippedFrom) return;
        const name = localName(qualified);
        if (reader.skip?.includes(name)) skippedFrom = depth;
        else reader.open?.(name, attributes);
      },
      onclosetag(qualified) {
        if (depth < skippedFrom) reader.close?.(localName(qualified));
        if (depth-- === skippedFrom) skippedFrom = Infinity;
      },
      ontext(text) {
        chunksInTag = 0;
        if (depth < skippedFrom) reader.text?.(text);
      },
    }, { xmlMode: !isHtml, recognizeSelfClosing: true, recognizeCDATA: true });
    // These formats allow UTF-8, and UTF-16 with a BOM.
    const decoder = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8");
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      if (++chunksInTag > MAX_CHUNKS_IN_TAG) throw new UserError(DAMAGED);
      parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
    }
    if (depth > 0 && !isHtml) throw new UserError(DAMAGED);
    parser.end();
  }

  /** The attributes of each element of this name. None where the archive has no such file. */
  list(path: string, element: string): Attributes[] {
    const found: Attributes[] = [];
    let size = 0;
    const open = (name: string, attributes: Attributes): void => {
      if (name !== element) return;
      size += 1 + Object.keys(attributes).length / 8;
      if (size > MAX_LISTED) throw new UserError(`the file is too large: it has too many of ${element}`);
      found.push(attributes);
    };
    if (this.has(path)) this.read(path, { open });
    return found;
  }
}

function localName(qualified: string): string {
  return qualified.slice(qualified.indexOf(":") + 1);
}

/** The value of the attribute that has this name after a namespace prefix, which each file may choose. */
export function prefixed(attributes: Attributes, name: string): string | undefined {
  for (const key in attributes) if (key.endsWith(`:${name}`)) return attributes[key];
}

/** The archive's path for a link in the file `from`. */
export function resolvePath(from: string, link: string): string {
  return decodeURIComponent(new URL(link, `zip://archive/${encodeURI(from)}`).pathname.slice(1));
}

/** An Office file's link to another of its parts, or to a web address. `type` is such as "worksheet". */
export interface Relationship {
  type: string;
  target: string;
}

/** By id. The path "" gives those of the whole file. */
export function relationshipsOf(archive: Archive, path: string): Map<string, Relationship> {
  const listed = archive.list(path.replace(/[^/]*$/, (name) => `_rels/${name}.rels`), "Relationship");
  return new Map(listed.map(({ Id = "", Type = "", Target = "", TargetMode }) => {
    const target = TargetMode === "External" ? Target : resolvePath(path, Target);
    return [Id, { type: Type.slice(Type.lastIndexOf("/") + 1), target }];
  }));
}

export function targetsOf(relationships: Map<string, Relationship>, type: string): string[] {
  return [...relationships.values()].filter((each) => each.type === type).map(({ target }) => target);
}
