import { createHash } from "node:crypto";
import { BackendError } from "../../lib/errors.ts";
import { type Answer, type Endpoint, exchange, type Fetch, type Outgoing } from "../../lib/http.ts";
import type { SilverBulletSettings } from "../../lib/settings.ts";
import { toText } from "../../lib/text.ts";

export interface ServerConfig {
  readOnly: boolean;
  spaceFolderPath?: string;
}

type Options = Partial<Omit<Outgoing, "method" | "path">>;

const NAMES = { name: "SilverBullet", urlSetting: "SB_URL", timeoutSetting: "SB_TIMEOUT_MS" };

/** The parsed body of a JSON answer. */
export function jsonOf(answer: Answer): unknown {
  try {
    return JSON.parse(toText(answer.bytes));
  } catch {
    return undefined;
  }
}

function isConfig(answer: Answer): boolean {
  return answer.status === 200 && typeof (jsonOf(answer) as Partial<ServerConfig> | undefined)?.readOnly === "boolean";
}

/** Requests to one space, and the words for answers that are not its API's. */
export class Transport {
  readonly #endpoint: Endpoint;
  readonly #token: string;
  #confirmed = false;

  constructor({ url, token, timeoutMs, headers }: SilverBulletSettings, fetch: Fetch) {
    this.#endpoint = { ...NAMES, url, timeoutMs, fetch, headers };
    this.#token = token;
  }

  async send(method: string, path: string, options: Options = {}): Promise<Answer> {
    const answer = await exchange(this.#endpoint, {
      method,
      path,
      repeatable: method === "GET",
      ...options,
      headers: { "Authorization": `Bearer ${this.#token}`, "X-Sync-Mode": "true", ...options.headers },
    });
    if (answer.status !== 401) return answer;
    throw new BackendError(
      `SilverBullet at ${this.#endpoint.url} refused the token. Set SB_AUTH_TOKEN to the server's own SB_AUTH_TOKEN, ` +
        "or to a token from its admin page.",
      { status: 401 },
    );
  }

  async config(signal?: AbortSignal): Promise<ServerConfig> {
    const answer = await this.send("GET", "/.config", { signal });
    if (!isConfig(answer)) throw this.unexpected(answer, "read the space's settings");
    this.#confirmed = true;
    return jsonOf(answer) as ServerConfig;
  }

  /**
   * Names the space, so that its stored data never goes to another. SilverBullet has no id for one. A journal can also
   * hold operations under `formerId`, which depends on the token.
   */
  async spaceIds(): Promise<{ id: string; formerId: string }> {
    const address = this.#endpoint.url.replace(/\/\/(?:localhost|\[::1\])(?=[:/]|$)/, "//127.0.0.1");
    const { spaceFolderPath } = await this.config();
    const hashOf = (...facts: unknown[]): string =>
      createHash("sha256").update(JSON.stringify(facts)).digest("hex").slice(0, 20);
    return { id: hashOf(address, spaceFolderPath), formerId: hashOf(address, this.#token, spaceFolderPath) };
  }

  /** An address that lacks the server's URL prefix gets the same 404 as a missing page, so a first 404 proves nothing. */
  async confirmAddress(signal?: AbortSignal): Promise<void> {
    if (!this.#confirmed) await this.config(signal);
  }

  /** Whether the space answers a request that has no token. */
  async isOpen(signal?: AbortSignal): Promise<boolean> {
    const request = { method: "GET", path: "/.config", headers: { "X-Sync-Mode": "true" }, signal, repeatable: true };
    try {
      return isConfig(await exchange(this.#endpoint, request));
    } catch (error) {
      // A redirect to a login page is a refusal too.
      if (error instanceof BackendError && error.status !== undefined) return false;
      throw error;
    }
  }

  /** Never quotes the body, which can hold paths on the server's disk. */
  unexpected({ status }: Answer, attempt: string): BackendError {
    const { url } = this.#endpoint;
    const message = status === 403
      ? `SilverBullet did not allow this account to ${attempt} (403): it lacks the right, or the space is read-only.`
      : status < 300 || status === 404 || status === 405
      ? `The answer from ${url} (HTTP ${status}) is not from SilverBullet's API. Set SB_URL to the address of the ` +
        "space itself, with its URL prefix if it has one and without a page name. SilverBullet 2 is needed."
      : status === 413
      ? `SilverBullet, or a proxy in front of it, found the request to ${attempt} too large (413).`
      : `SilverBullet at ${url} failed to ${attempt} (HTTP ${status}). Its log has the reason.`;
    return new BackendError(message, { status });
  }
}
