import { setTimeout as delay } from "node:timers/promises";
import { BackendError, quote, TooLargeError, UserError } from "./errors.ts";
import { once } from "./once.ts";

/** With `repeatable` false, the request goes over a connection of its own. */
export type Fetch = (url: string, init: RequestInit, repeatable: boolean) => Promise<Response>;

/** A `fetch` that also trusts a private certificate authority, if one is given. */
export function fetchTrusting(caCerts: string | undefined): Fetch {
  const trusted = { caCerts: caCerts === undefined ? [] : [caCerts] };
  const forReads = once(() => caCerts === undefined ? undefined : Deno.createHttpClient(trusted));
  // When a kept-alive connection breaks, Deno sends the request again by itself, even one that had been carried out.
  const forWrites = once(() => Deno.createHttpClient({ ...trusted, poolMaxIdlePerHost: 0 }));
  return (url, init, repeatable) => fetch(url, { ...init, client: repeatable ? forReads() : forWrites() });
}

/** A back end, with the names that messages about it use. */
export interface Endpoint {
  name: string;
  url: string;
  urlSetting: string;
  timeoutMs: number;
  timeoutSetting: string;
  fetch: Fetch;
  /** Sent with every request, for an access proxy. */
  headers?: Record<string, string>;
}

export interface Outgoing {
  method: string;
  /** Encoded, with a leading slash; appended to the endpoint's URL. */
  path: string;
  headers: Record<string, string>;
  body?: string | Uint8Array<ArrayBuffer>;
  signal?: AbortSignal;
  /** Sending it twice does no harm, so a connection fault or a gateway error is retried. */
  repeatable: boolean;
  /** Runs right before each attempt, and throws to keep the request back. */
  lastCheck?: () => Promise<void>;
  /** Gives up once more than this has arrived, with the error that `tooLarge` makes. */
  limit?: { bytes: number; tooLarge(): Error };
  /** Takes the body of an answer that it accepts, as it arrives. The answer's `bytes` are then empty. */
  sink?: { accepts(response: Response): boolean; stream: WritableStream<Uint8Array> };
}

/** A limit on an answer's size. Past it, the caller is told `message`. */
export function sizeLimit(bytes: number, message: string): Outgoing["limit"] {
  return { bytes, tooLarge: () => new TooLargeError(message) };
}

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Uint8Array<ArrayBuffer>;
}

const RETRY_DELAYS_MS = [50, 250];
/** Where no network lies between, compressing an answer only costs the back end's time: a third of a small read. */
const SAME_MACHINE = /^https?:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?:[:/]|$)/;

/**
 * One request and its whole answer, within the timeout. A redirect is an error, since it could carry the token away. A
 * 429 says that the request was not carried out, so any request is sent again after the pause that it asks for.
 */
export async function exchange(endpoint: Endpoint, request: Outgoing): Promise<Answer> {
  const pause = (ms: number): Promise<void> => delay(ms, undefined, { signal: request.signal });
  for (let faults = 0, waitedMs = 0;;) {
    await request.lastCheck?.().catch((error) => {
      throw error instanceof BackendError ? new BackendError(error.message, { mayHaveArrived: false }) : error;
    });
    const retryMs = request.repeatable ? RETRY_DELAYS_MS[faults] : undefined;
    try {
      const answer = await exchangeOnce(endpoint, request);
      if (answer.status === 429) {
        const ms = retryAfterMs(answer.headers);
        if ((waitedMs += ms) > endpoint.timeoutMs) throw rateLimited(endpoint, ms);
        await pause(ms);
        continue;
      }
      if (retryMs === undefined || answer.status < 502 || answer.status > 504) return answer;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      const cause = `${error.message} ${error.cause instanceof Error ? error.cause.message : ""}`;
      if (retryMs === undefined || /certificate/i.test(cause)) {
        throw new BackendError(describeFault(endpoint, cause), { mayHaveArrived: !cause.includes("(Connect)") });
      }
    }
    faults++;
    await pause(retryMs);
  }
}

/** Retry-After holds seconds or a date. */
function retryAfterMs(headers: Headers): number {
  const given = headers.get("retry-after")?.trim() ?? "";
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const ms = /^\d+$/.test(given) ? Number(given) * 1_000 : Date.parse(given) - now;
  return Number.isNaN(ms) ? 1_000 : Math.max(ms, 100);
}

function rateLimited({ name, url }: Endpoint, ms: number): BackendError {
  const advice = `Try again in ${Math.ceil(ms / 1_000)} s.`;
  return new BackendError(`${name} at ${url}, or a proxy in front of it, limits requests (429). ${advice}`, {
    status: 429,
  });
}

async function exchangeOnce(endpoint: Endpoint, request: Outgoing): Promise<Answer> {
  const { method, body, signal, limit, sink } = request;
  const headers = {
    ...endpoint.headers,
    ...request.headers,
    ...SAME_MACHINE.test(endpoint.url) && { "accept-encoding": "identity" },
  };
  signal?.throwIfAborted();
  // AbortSignal.timeout would keep a kilobyte for each request until its time is up: 30 MB while an index is built.
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, endpoint.timeoutMs);
  signal?.addEventListener("abort", abort);
  try {
    const init: RequestInit = { method, headers, body, redirect: "manual", signal: stop.signal };
    const response = await endpoint.fetch(endpoint.url + request.path, init, request.repeatable || sink !== undefined);
    if (response.status >= 300 && response.status < 400) {
      await response.body?.cancel();
      throw redirected(endpoint, response);
    }
    let bytes = new Uint8Array();
    if (sink?.accepts(response)) await response.body?.pipeTo(sink.stream);
    else bytes = await (limit ? limited(response, limit) : response).bytes();
    return { status: response.status, headers: response.headers, bytes };
  } catch (error) {
    signal?.throwIfAborted();
    throw stop.signal.aborted ? timedOut(endpoint) : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

function limited(response: Response, limit: NonNullable<Outgoing["limit"]>): Response {
  // Counting takes a buffer of 64 KB for each read, so it is left out where the length is known.
  const length = response.headers.has("content-encoding") ? null : response.headers.get("content-length");
  if (length !== null && Number(length) <= limit.bytes) return response;
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream): void {
      received += chunk.length;
      if (received > limit.bytes) throw limit.tooLarge();
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter));
}

function timedOut({ name, url, timeoutMs, timeoutSetting }: Endpoint): BackendError {
  return new BackendError(
    `${name} at ${url} did not answer within ${timeoutMs} ms. Check that it is running, or raise ${timeoutSetting}.`,
  );
}

function redirected({ name, url, urlSetting }: Endpoint, response: Response): BackendError {
  const target = URL.parse(response.headers.get("location") ?? "", url);
  return new BackendError(
    `${url} answered with a redirect${target ? ` to ${target.origin}${target.pathname}` : ""}, which is not followed ` +
      `because it could carry the token elsewhere. Set ${urlSetting} to ${name}'s final address, and let its API past ` +
      "any login page in front of it.",
    { status: response.status },
  );
}

function describeFault({ name, url, urlSetting }: Endpoint, cause: string): string {
  const certificate = /certificate:? *(.*)/i.exec(cause);
  if (certificate) {
    return `The TLS certificate of ${name} at ${url} was refused (${certificate[1]!.trim()}). For a private ` +
      "certificate authority set CA_FILE; this server's `doctor` command gives the exact fix.";
  }
  const reason = /refused/i.test(cause)
    ? "the connection was refused"
    : /dns error|lookup/i.test(cause)
    ? "its host name is unknown"
    : /corrupt message/i.test(cause)
    ? "it does not speak HTTPS"
    : "the connection failed";
  return `Cannot reach ${name} at ${url}: ${reason}. Check that it is running and that ${urlSetting} is right.`;
}

/** Encodes one part of a URL's path. A dot segment would climb out of the route, encoded or not, so it is refused. */
export function encodeSegment(segment: string): string {
  if (/^\.{0,2}$/.test(segment) || !segment.isWellFormed()) {
    throw new UserError(`${quote(segment)} cannot be part of a name or id.`);
  }
  return encodeURIComponent(segment);
}
