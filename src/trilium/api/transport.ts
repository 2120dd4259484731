import { BackendError, NotFoundError, type UserError } from "../../lib/errors.ts";
import { type Answer, type Endpoint, exchange, type Fetch, type Outgoing } from "../../lib/http.ts";
import type { BackendSettings } from "../../lib/settings.ts";
import { toText } from "../../lib/text.ts";
import type { Bytes } from "./types.ts";

/** The route does not exist on this server. */
export class NoRouteError extends BackendError {}

function isJson({ headers }: Answer): boolean {
  return headers.get("content-type")?.startsWith("application/json") ?? false;
}

export function notEtapi(endpoint: Endpoint, status: number): BackendError {
  const cause = status >= 502 && status <= 504
    ? "A proxy in front of Trilium cannot reach it: check that Trilium is running."
    : status === 413
    ? "A proxy in front of Trilium refuses a body of this size."
    : "It may be a login page or another service. TRILIUM_URL must lead to Trilium, with /etapi let past any login.";
  return new BackendError(`${endpoint.url} answered ${status}, but not as Trilium's ETAPI does. ${cause}`, { status });
}

export function jsonOf<T>(endpoint: Endpoint, answer: Answer): T {
  if (!isJson(answer)) throw notEtapi(endpoint, answer.status);
  try {
    return JSON.parse(toText(answer.bytes)) ?? {};
  } catch {
    throw notEtapi(endpoint, answer.status);
  }
}

/** Words an answer whose status is 400 or more. */
function errorOf(endpoint: Endpoint, answer: Answer): UserError {
  const { status } = answer;
  if (!isJson(answer)) return notEtapi(endpoint, status);
  const { code, message = "" } = jsonOf<{ code?: string; message?: string }>(endpoint, answer);
  if (status === 401) {
    const advice = "Set TRILIUM_TOKEN to one made in Trilium under Options > ETAPI.";
    return new BackendError(`Trilium refused the token. ${advice}`, { status, code });
  }
  if (status === 404 && code) return new NotFoundError(message);
  if (status === 404) {
    return new NoRouteError(`There is no such ETAPI route at ${endpoint.url}. Check TRILIUM_URL.`, { status });
  }
  const named = code ? `${status} ${code}` : status;
  return new BackendError(`Trilium answered ${named}: ${message.slice(0, 300)}`, { status, code });
}

export type TriliumEndpoint = Endpoint & { token: string };

export function endpointOf({ url, token, timeoutMs, headers }: BackendSettings, fetch: Fetch): TriliumEndpoint {
  return {
    name: "Trilium",
    url,
    urlSetting: "TRILIUM_URL",
    timeoutMs,
    timeoutSetting: "TIMEOUT_MS",
    fetch,
    token,
    headers,
  };
}

export type ReadOptions = Pick<Outgoing, "limit" | "signal" | "sink">;

/** ETAPI's conventions: how a request is sent, and how to tell its answer from a login page's. */
export class Transport {
  readonly #endpoint: TriliumEndpoint;
  readonly #signal: AbortSignal | undefined;
  #lastHeaders: Headers | undefined;

  constructor(endpoint: TriliumEndpoint, signal?: AbortSignal) {
    this.#endpoint = endpoint;
    this.#signal = signal;
  }

  /** The time of the latest answer by the server's clock, which Trilium's dates follow, to the second. */
  get serverTime(): number {
    return Date.parse(this.#lastHeaders?.get("date") ?? "") || Date.now();
  }

  /** `key` is a field that every real answer has. */
  async get<T>(path: string, key: string): Promise<T> {
    return this.#checked(await this.#send({ method: "GET", path, repeatable: true }), key);
  }

  async getBytes(path: string, options: ReadOptions = {}): Promise<Bytes> {
    return (await this.#send({ method: "GET", path, repeatable: !options.sink, ...options })).bytes;
  }

  /** A change that answers with JSON. The calendar's GETs are such changes. */
  async change<T>(method: string, path: string, key: string, json?: object): Promise<T> {
    const headers: Record<string, string> = json ? { "content-type": "application/json" } : {};
    const body = json && JSON.stringify(json);
    return this.#checked(await this.#send({ method, path, headers, body, repeatable: false }), key);
  }

  /** A change that answers 204. Bytes go as octet-stream: under any other type Trilium refuses or mangles them. */
  async command(
    method: string,
    path: string,
    content?: Bytes | object,
    lastCheck?: () => Promise<void>,
  ): Promise<void> {
    const isBytes = content instanceof Uint8Array;
    const type = isBytes ? "application/octet-stream" : "application/json";
    const headers: Record<string, string> = content ? { "content-type": type } : {};
    const body = isBytes ? content as Bytes : content && JSON.stringify(content);
    const { status } = await this.#send({ method, path, headers, body, lastCheck, repeatable: false });
    if (status !== 204) throw notEtapi(this.#endpoint, status);
  }

  #checked<T>(answer: Answer, key: string): T {
    const json = jsonOf<T>(this.#endpoint, answer);
    if (!Object.hasOwn(Object(json), key)) throw notEtapi(this.#endpoint, answer.status);
    return json;
  }

  async #send(request: Omit<Outgoing, "headers"> & Partial<Outgoing>): Promise<Answer> {
    const answer = await exchange(this.#endpoint, {
      ...request,
      signal: request.signal ?? this.#signal,
      path: `/etapi/${request.path}`,
      // The bare token is the one form that every version takes.
      headers: { ...request.headers, authorization: this.#endpoint.token },
    });
    this.#lastHeaders = answer.headers;
    if (answer.status >= 400) throw errorOf(this.#endpoint, answer);
    return answer;
  }
}
