import { Buffer } from "node:buffer";
import http, { type IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import zlib from "node:zlib";
import { quote, UserError } from "../../lib/errors.ts";
import { formatBytes } from "../../lib/limits.ts";
import { VERSION } from "../../lib/version.ts";
import { TIMED_OUT } from "../../sandbox/job.ts";
import { REDIRECTS } from "../limits.ts";
import { connectTo } from "./connect.ts";

export interface DownloadOptions {
  allowedHosts: string[];
  signal: AbortSignal;
  /** The page that shows the image. Only its origin is sent, as browsers do. */
  referrer?: string;
  accept: string;
  /** The size limit for this media type. Throws to refuse the type. */
  limitFor(mime: string): number;
  /** Called with the size of each chunk. Throws to stop the download. */
  onBytes?(count: number): void;
}

export interface Download {
  /** After redirects. */
  url: string;
  /** Lower case, without parameters; empty when the server names none. */
  mime: string;
  charset: string | undefined;
  bytes: Uint8Array<ArrayBuffer>;
}

/** The limit that browsers have. Cookies and content policies outgrow Node's 16 KB. */
const HEADER_BYTES = 256 * 1024;

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", zlib.createGunzip],
  ["x-gzip", zlib.createGunzip],
  ["deflate", zlib.createInflate],
  ["br", zlib.createBrotliDecompress],
]);

/** GETs `start`, checking every redirect against the allowed hosts. Fails with a `UserError` whose message is a clause. */
export async function download(start: URL, options: DownloadOptions): Promise<Download> {
  let url = start;
  try {
    for (let hop = 0; hop <= REDIRECTS; hop++) {
      const answer = await get(url, options);
      if (!(answer instanceof URL)) return answer;
      url = answer;
    }
  } catch (error) {
    const reason = options.signal.aborted ? TIMED_OUT : describeFault(error as Error);
    throw new UserError(url === start ? reason : `it redirects to ${quote(url.href)}, and ${reason}`);
  }
  throw new UserError(`it redirects more than ${REDIRECTS} times`);
}

/** The body, or where a redirect leads. */
async function get(url: URL, options: DownloadOptions): Promise<Download | URL> {
  const { allowedHosts, signal, referrer, accept } = options;
  const socket = await connectTo(url, allowedHosts, signal);
  const stop = (): void => void socket.destroy();
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    const headers = {
      Host: url.host,
      "User-Agent": `Mozilla/5.0 (compatible; trilium-mcp/${VERSION})`,
      Accept: accept,
      "Accept-Encoding": "gzip, br",
      ...(referrer && { Referer: `${new URL(referrer).origin}/` }),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const path = url.pathname + url.search;
      http.get({ path, headers, maxHeaderSize: HEADER_BYTES, createConnection: () => socket }, resolve)
        .on("error", reject)
        .on("close", () => reject(new UserError("the server gave no answer")));
    });
    response.on("error", () => {});
    const { statusCode: status = 0, headers: { location, "content-type": contentType = "" } } = response;
    if (status >= 300 && status < 400 && location) return redirectTarget(location, url);
    if (status < 200 || status >= 300) {
      throw new UserError(`the server answered ${status} ${http.STATUS_CODES[status] ?? ""}`.trim());
    }
    const mime = contentType.split(/[;,]/)[0]!.trim().toLowerCase();
    const bytes = await readBody(response, options.limitFor(mime), options.onBytes);
    // A body without a stated length ends quietly when its socket is destroyed.
    signal.throwIfAborted();
    return { url: url.href, mime, charset: /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1], bytes };
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
  }
}

function redirectTarget(location: string, base: URL): URL {
  // Header bytes arrive as Latin-1, and servers do send raw UTF-8 here.
  const target = URL.parse(location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`), base);
  if (!target) throw new UserError(`it redirects to ${quote(location)}, which is no address`);
  return target;
}

async function readBody(
  response: IncomingMessage,
  limit: number,
  onBytes?: (count: number) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  const tooLarge = (): UserError => new UserError(`it is larger than the limit of ${formatBytes(limit)}`);
  if (Number(response.headers["content-length"]) > limit) throw tooLarge();
  const decompressor = DECOMPRESSORS.get(response.headers["content-encoding"]?.trim().toLowerCase() ?? "");
  const body: Readable = decompressor ? pipeline(response, decompressor(), () => {}) : response;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    onBytes?.(chunk.length);
    chunks.push(chunk);
  }
  // A buffer of its own: one from Node's pool could not be moved to another thread.
  return new Uint8Array(Buffer.concat(chunks));
}

function describeFault(error: Error & { code?: string }): string {
  if (error instanceof UserError) return error.message;
  const cause = `${error.code} ${error.message}`;
  if (/ENOTFOUND|EAI_/.test(cause)) return "its host name is unknown";
  if (/ECONNREFUSED/.test(cause)) return "the connection was refused";
  if (/cert/i.test(cause)) return `its TLS certificate was refused (${error.code ?? quote(error.message)})`;
  return `the transfer failed (${quote(error.message)})`;
}
