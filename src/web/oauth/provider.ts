// The OAuth authorization server: the provider library on our store, with the limits and locks that it leaves to us.
import type { AuthRequest, ConsentDescription, GrantSummary, OAuthHelpers } from "@cloudflare/workers-oauth-provider";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { quote, UserError } from "../../lib/errors.ts";
import type { Sandbox } from "../../sandbox/client.ts";
import type { Locks } from "../../state/locks.ts";
import type { Consent } from "../consent.ts";
import type { Logins } from "../logins.ts";
import { clientDocuments } from "./client_documents.ts";
import { type Library, type LibraryFetch, withFetch } from "./library.ts";

/** The one scope. What a connection may do is the owner's choice, whatever the client asks for. */
export const SCOPE = "notes";
export const TOKEN_PATH = "/oauth/token";
export const REGISTER_PATH = "/oauth/register";

/** The library's name for whoever consents. */
const USER = "owner";
/** A connection that is not used for this long ends. */
const IDLE_SECONDS = 90 * 24 * 3600;
const SAME_REFRESH_MS = 10_000;
/** Registrations without a connection. Past this number the oldest go. */
const MAX_UNUSED_CLIENTS = 200;

export interface Connection {
  consent: Consent;
  createdAt: number;
  lastUsedAt?: number;
}

/** A request for consent that cannot be shown. `redirectTo` would tell the client so, if the client is known. */
export class BadAuthorization extends UserError {
  constructor(message: string, readonly redirectTo?: string) {
    super(message);
  }
}

export interface ProviderOptions {
  publicUrl: string;
  mayFetchClientDocuments: boolean;
  logins: Logins;
  locks: Locks;
  sandbox: Sandbox;
}

export class Provider {
  /** The address that tokens are bound to. */
  readonly resource: string;
  readonly #library: Library;
  readonly #options: ProviderOptions;
  readonly #env: { OAUTH_KV: Logins };
  readonly #server: InstanceType<Library["OAuthAuthorizationServer"]>;
  readonly #api: OAuthHelpers;
  readonly #fetch: LibraryFetch;
  /** Waiting here is cheaper than waiting for the lock, which matters when a stranger sends many requests. */
  readonly #queue = pLimit(1);
  readonly #refreshed = new LRUCache<string, { text: string; headers: Headers }>({ max: 100, ttl: SAME_REFRESH_MS });

  constructor(library: Library, options: ProviderOptions) {
    this.#library = library;
    this.#options = options;
    this.resource = `${options.publicUrl}/mcp`;
    this.#env = { OAUTH_KV: options.logins };
    this.#fetch = clientDocuments(options.sandbox);
    this.#server = new library.OAuthAuthorizationServer({
      issuer: options.publicUrl,
      resources: [this.resource],
      tokenEndpoint: options.publicUrl + TOKEN_PATH,
      clientRegistrationEndpoint: options.publicUrl + REGISTER_PATH,
      scopesSupported: [SCOPE],
      refreshTokenTTL: IDLE_SECONDS,
      refreshTokenIdleTTL: IDLE_SECONDS,
      // Registrations are limited in number instead, so that none ends under a client that is connected.
      clientRegistrationTTL: undefined,
      // For Cursor's cursor://.
      allowPrivateUseRedirectUris: true,
      clientIdMetadataDocumentEnabled: options.mayFetchClientDocuments,
      clientIdMetadataDocumentFallback: { maxAgeSeconds: IDLE_SECONDS },
      // Strangers' mistakes do not belong in the log.
      onError() {},
    });
    this.#api = this.#server.getOAuthApi(this.#env);
  }

  /** Answers a request for the server's metadata, or an OPTIONS request. */
  answer(request: Request, body?: string): Promise<Response> {
    const { method, headers } = request;
    const published = new Request(this.#publicAddressOf(request), { method, headers, body });
    return withFetch(this.#fetch, () => this.#server.fetch(published, this.#env, {} as never));
  }

  /** Exchanges a code, refreshes a token or revokes one. */
  async token(request: Request): Promise<Response> {
    const form = new URLSearchParams(await request.text());
    // The library refuses to narrow a token to scopes that it does not have, and clients repeat their own wishes here.
    form.delete("scope");
    const isRefresh = form.get("grant_type") === "refresh_token";
    return await this.#alone(() => isRefresh ? this.#refresh(request, `${form}`) : this.answer(request, `${form}`));
  }

  /**
   * A client with several calls under way can refresh once for each. The library would honour only the last of the
   * refresh tokens that it gave, and the client may keep another, so they all get the same answer.
   */
  async #refresh(request: Request, body: string): Promise<Response> {
    const key = `${request.headers.get("authorization")} ${body}`;
    const recent = this.#refreshed.get(key);
    if (recent && await this.consentOf(JSON.parse(recent.text).access_token)) return new Response(recent.text, recent);
    const response = await this.answer(request, body);
    if (response.ok) this.#refreshed.set(key, { text: await response.clone().text(), headers: response.headers });
    return response;
  }

  async register(request: Request): Promise<Response> {
    const body = await request.text();
    return await this.#alone(async () => {
      const connected = new Set((await this.#grants()).map(({ clientId }) => clientId));
      const unused = (await this.#api.listClients()).items.filter(({ clientId }) => !connected.has(clientId))
        .sort((a, b) => b.registrationDate! - a.registrationDate!);
      for (const { clientId } of unused.slice(MAX_UNUSED_CLIENTS - 1)) await this.#api.deleteClient(clientId);
      return await this.answer(request, body);
    });
  }

  /** Validates a request to /authorize, and says who is asking. Throws a `BadAuthorization`. */
  readAuthorization(request: Request): Promise<{ asked: AuthRequest; client: ConsentDescription }> {
    const { AuthorizationError, CimdFetchError, authorizationErrorRedirect } = this.#library;
    return withFetch(this.#fetch, async () => {
      try {
        const asked = await this.#api.parseAuthRequest(new Request(this.#publicAddressOf(request)));
        if (asked.codeChallenge) return { asked, client: await this.#api.describeConsent(asked) };
        // The library excuses clients that have a secret, but here anyone can register and get one.
        throw new BadAuthorization("The client must use PKCE.", authorizationErrorRedirect(asked, "invalid_request"));
      } catch (error) {
        if (error instanceof AuthorizationError) throw new BadAuthorization(`${error.description}.`, error.redirectTo);
        if (!(error instanceof CimdFetchError)) throw error;
        const clientId = quote(new URL(request.url).searchParams.get("client_id")!);
        throw new BadAuthorization(`The client ${clientId} could not be verified: ${error.detail}.`);
      }
    });
  }

  /** Gives the address that takes the code to the client. */
  async allow(asked: AuthRequest, consent: Consent): Promise<string> {
    const complete = () =>
      this.#api.completeAuthorization({
        request: asked,
        userId: USER,
        scope: [SCOPE],
        metadata: consent,
        props: consent,
        // Every installation of a known client has the same id, so its new connection must not end another.
        revokeExistingGrants: consent.verifiedBy === undefined,
      });
    return (await this.#alone(() => withFetch(this.#fetch, complete))).redirectTo;
  }

  deny(asked: AuthRequest): string {
    return this.#library.authorizationErrorRedirect(asked, "access_denied");
  }

  /** The consent behind a valid access token. Notes that the connection was used. */
  async consentOf(token: string): Promise<Consent | undefined> {
    const consent = (await this.#server.validateToken<Consent>(this.resource, token, this.#env))?.props;
    if (consent && Date.now() - (await this.#lastUseOf(consent) ?? 0) > 60_000) {
      await this.#options.logins.put(`last-use:${consent.id}`, `${Date.now()}`, { expirationTtl: IDLE_SECONDS });
    }
    return consent;
  }

  /** Newest first. A grant gets its expiry when its code is exchanged, and is no connection before that. */
  async connections(): Promise<Connection[]> {
    const grants = (await this.#grants()).filter(({ resource, expiresAt }) => resource === this.resource && expiresAt);
    return await Promise.all(
      grants.sort((a, b) => b.createdAt - a.createdAt).map(async ({ metadata: consent, createdAt }) => (
        { consent, createdAt: createdAt * 1000, lastUsedAt: await this.#lastUseOf(consent) }
      )),
    );
  }

  /** Deletes a connection with all its tokens. */
  revoke(connectionId: string): Promise<void> {
    return this.#alone(async () => {
      const grant = (await this.#grants()).find(({ metadata }) => metadata.id === connectionId);
      if (grant) await this.#api.revokeGrant(grant.id, USER);
    });
  }

  async #lastUseOf({ id }: Consent): Promise<number | undefined> {
    return Number(await this.#options.logins.get(`last-use:${id}`)) || undefined;
  }

  async #grants(cursor?: string): Promise<GrantSummary[]> {
    const page = await this.#api.listUserGrants(USER, { cursor });
    return page.cursor ? [...page.items, ...await this.#grants(page.cursor)] : page.items;
  }

  /** Behind a proxy, a request arrives under another scheme and perhaps another host than the library expects. */
  #publicAddressOf(request: Request): string {
    const { pathname, search } = new URL(request.url);
    return this.#options.publicUrl + pathname + search;
  }

  /** The library reads and then writes. Without a lock across processes, one code sent twice would be honoured twice. */
  #alone<T>(work: () => Promise<T>): Promise<T> {
    const holder = { operation: {}, signal: new AbortController().signal };
    return this.#queue(() => this.#options.locks.hold(holder, "oauth", work));
  }
}
