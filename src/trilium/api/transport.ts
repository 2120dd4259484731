import { type Answer, type Endpoint, exchange, type Fetch, type Outgoing } from "../../lib/http.ts";
import type { BackendSettings } from "../../lib/settings.ts";
import { errorOf, jsonOf, notEtapi } from "./answers.ts";
import type { Bytes } from "./types.ts";

export type TriliumEndpoint = Endpoint & { token: string };

export function endpointOf({ url, token, timeoutMs }: BackendSettings, fetch: Fetch): TriliumEndpoint {
  return { name: "Trilium", url, urlSetting: "TRILIUM_URL", timeoutMs, timeoutSetting: "TIMEOUT_MS", fetch, token };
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

  protected async get<T>(path: string): Promise<T> {
    return jsonOf(this.#endpoint, await this.#send({ method: "GET", path, repeatable: true }));
  }

  protected async getBytes(path: string, options: ReadOptions = {}): Promise<Bytes> {
    return (await this.#send({ method: "GET", path, repeatable: !options.sink, ...options })).bytes;
  }

  /** A change that answers with JSON. The calendar's GETs are such changes. */
  protected async change<T>(method: string, path: string, json?: object): Promise<T> {
    const headers: Record<string, string> = json ? { "content-type": "application/json" } : {};
    const body = json && JSON.stringify(json);
    return jsonOf<T>(this.#endpoint, await this.#send({ method, path, headers, body, repeatable: false }));
  }

  /** A change that answers 204. Bytes go as octet-stream: under any other type Trilium refuses or mangles them. */
  protected async command(method: string, path: string, body?: Bytes): Promise<void> {
    const headers: Record<string, string> = body ? { "content-type": "application/octet-stream" } : {};
    const { status } = await this.#send({ method, path, headers, body, repeatable: false });
    if (status !== 204) throw notEtapi(this.#endpoint, status);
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
