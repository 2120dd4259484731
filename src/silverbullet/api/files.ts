import { createHash } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { BackendError, ConflictError, quote } from "../../lib/errors.ts";
import { type Answer, encodeSegment, sizeLimit } from "../../lib/http.ts";
import { formatBytes, MB } from "../../lib/limits.ts";
import { jsonOf, type Transport } from "./transport.ts";

export interface FileEntry {
  name: string;
  lastModified: number;
  size: number;
  perm: "rw" | "ro";
}

export interface Content {
  bytes: Uint8Array<ArrayBuffer>;
  /** SilverBullet's ETag for these bytes, without its quotes. */
  etag: string;
}

export interface StoredFile extends Content {
  lastModified: number;
  readOnly: boolean;
  /** The server sent its own ETag, so it honours conditional writes. */
  conditional: boolean;
  /** The size that the server declared. */
  size: number;
}

const READ_BYTES = 100 * MB;
/** The pauses between reads of a file that is being written. */
const SETTLE_DELAYS_MS = [0, 10, 25, 50, 100, 200, 400];
/** A file that is caught mid-write ends at a block boundary, most often at 0, and can stay so while the writer waits. */
const BLOCK_BYTES = 4096;
const BLOCK_DELAY_MS = 80;

/** The ETag is computed here because old servers send none, and proxies weaken it so that it never matches. */
export function contentOf(bytes: Uint8Array<ArrayBuffer>): Content {
  return { bytes, etag: `sha256:${createHash("sha256").update(bytes).digest("hex")}` };
}

const route = (path: string): string => `/.fs/${path.split("/").map(encodeSegment).join("/")}`;
const describesFile = ({ status, headers }: Answer): boolean => status === 200 && headers.has("x-last-modified");
const sentEtag = ({ headers }: Answer): string | undefined =>
  /sha256:[0-9a-f]{64}/.exec(headers.get("x-silverbullet-revision") ?? headers.get("etag") ?? "")?.[0];

/** The `/.fs` API. Paths are whole paths in the space. */
export class Files {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async list(signal?: AbortSignal): Promise<FileEntry[]> {
    const answer = await this.#transport.send("GET", "/.fs", { signal });
    const entries = answer.status === 200 && jsonOf(answer);
    if (Array.isArray(entries) && entries.every((entry) => typeof entry?.name === "string")) return entries;
    throw this.#transport.unexpected(answer, "list the space");
  }

  /**
   * Up to 2.10 a read can catch a file half-written, with headers to match, so there it counts only when two looks
   * agree. The file's entry in a fresh list can be the first of them.
   */
  async read(
    path: string,
    { signal, listed }: { signal?: AbortSignal; listed?: FileEntry } = {},
  ): Promise<StoredFile | undefined> {
    let file = await this.readOnce(path, signal);
    if (!file || file.conditional) return file;
    if (file.bytes.length === listed?.size && file.lastModified === listed.lastModified) return file;
    for (const pause of SETTLE_DELAYS_MS) {
      const wait = Math.max(pause, file.bytes.length % BLOCK_BYTES === 0 ? BLOCK_DELAY_MS : 0);
      if (wait > 0) await delay(wait, undefined, { signal });
      const again = await this.readOnce(path, signal);
      if (!again) return undefined;
      const agree = again.etag === file.etag && again.lastModified === file.lastModified;
      if (agree && again.size === again.bytes.length) return again;
      file = again;
    }
    throw new ConflictError(`${quote(path)} is being written right now, and no two reads agreed. Try again shortly.`);
  }

  /** One request, which may catch the file half-written. */
  async readOnce(path: string, signal?: AbortSignal): Promise<StoredFile | undefined> {
    const limit = sizeLimit(READ_BYTES, `${quote(path)} is larger than ${formatBytes(READ_BYTES)}.`);
    const answer = await this.#transport.send("GET", route(path), { signal, limit });
    if (answer.status === 404) {
      await this.#transport.confirmAddress(signal);
      return undefined;
    }
    if (!describesFile(answer)) throw this.#transport.unexpected(answer, `read ${quote(path)}`);
    const content = contentOf(answer.bytes);
    return {
      ...content,
      lastModified: Number(answer.headers.get("x-last-modified")),
      readOnly: answer.headers.get("x-permission") === "ro",
      conditional: sentEtag(answer) === content.etag,
      size: Number(answer.headers.get("x-content-length") ?? answer.bytes.length),
    };
  }

  /** Whether the server has an ETag for this file, as those do that honour conditional writes. */
  async hasEtag(path: string, signal?: AbortSignal): Promise<boolean> {
    const answer = await this.#transport.send("GET", route(path), { signal, headers: { "X-Get-Meta": "true" } });
    return sentEtag(answer) !== undefined;
  }

  /**
   * Stores `bytes`, or without them deletes the file. Returns false when the server found that the file was not at
   * `etag` (absent, without one). Servers up to 2.10 do not look.
   */
  async change(
    path: string,
    bytes: Content["bytes"] | undefined,
    etag: string | undefined,
    lastCheck?: () => Promise<void>,
  ): Promise<boolean> {
    const answer = await this.#transport.send(bytes ? "PUT" : "DELETE", route(path), {
      body: bytes,
      lastCheck,
      headers: {
        "X-Source": "external",
        ...(bytes && { "Content-Type": "text/markdown" }),
        ...(etag ? { "If-Match": `"${etag}"` } : { "If-None-Match": "*" }),
      },
    });
    if (answer.status === 412 || (!bytes && answer.status === 404)) return false;
    const isPage = answer.headers.get("content-type")?.startsWith("text/html");
    if (bytes ? describesFile(answer) : answer.status === 200 && !isPage) return true;
    // Up to 2.9 a read-only server fails with 500, and only its settings tell why.
    if ((answer.status === 500 || answer.status === 403) && (await this.#transport.config()).readOnly) {
      throw new BackendError("This SilverBullet server is read-only; its owner can change that.", { status: 403 });
    }
    throw this.#transport.unexpected(answer, `${bytes ? "write" : "delete"} ${quote(path)}`);
  }
}
