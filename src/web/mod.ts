// The owner's pages and OAuth. Loaded only when MCP_OWNER_PASSWORD is set.
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { BackendError } from "../lib/errors.ts";
import type { Grant } from "../lib/grant.ts";
import type { Settings } from "../lib/settings.ts";
import type { Sandbox } from "../sandbox/client.ts";
import type { App } from "../tools/app.ts";
import { Grants, LapsedError } from "./consent.ts";
import { Logins } from "./logins.ts";
import { oauthEndpoints, RESOURCE_METADATA_PATH } from "./oauth/endpoints.ts";
import { loadLibrary } from "./oauth/library.ts";
import { Provider, SCOPE } from "./oauth/provider.ts";
import { ownerPages } from "./pages/mod.ts";
import { Sessions, type WebEnv } from "./session.ts";

export interface Refusal {
  status: number;
  message: string;
  headers?: HeadersInit;
}

export interface Web {
  /** Answers every path but /mcp and /health. */
  answer(request: Request, peer: string): Response | Promise<Response>;
  /** The grant behind an access token, as of now. Absent where OAuth is off. */
  grantFor?(token: string): Promise<Grant | Refusal>;
  close(): void;
}

export interface WebOptions {
  app: App;
  settings: Settings;
  sandbox: Sandbox;
  onRevoke(grantId: string): void;
}

/** A form, a registration or a token request. */
const MAX_BODY_BYTES = 16 * 1024;
/** A connection can be revoked while a slow Trilium is asked about its subtree. */
const RECHECK_AFTER_MS = 50;

export async function openWeb({ app, settings, sandbox, onRevoke }: WebOptions): Promise<Web> {
  const { ownerPassword, publicUrl, mayFetchClientDocuments = false } = settings.http!;
  const { folder, locks } = await app.state();
  const logins = await Logins.open(folder);
  const provider = publicUrl === undefined
    ? undefined
    : new Provider(await loadLibrary(), { publicUrl, mayFetchClientDocuments, logins, locks, sandbox });
  const grants = new Grants(app);
  const sessions = new Sessions(logins, ownerPassword!);

  const routes = new Hono<WebEnv>().use(bodyLimit({ maxSize: MAX_BODY_BYTES }));
  if (provider) routes.route("/", oauthEndpoints(provider, logins));
  routes.route("/", ownerPages({ app, settings, sessions, provider, grants, onRevoke }));

  function loginNeeded(token: string): Refusal {
    const metadata = `resource_metadata="${publicUrl}${RESOURCE_METADATA_PATH}/mcp"`;
    return {
      status: 401,
      message: "Log in with OAuth, and send the access token as Authorization: Bearer.",
      headers: { "www-authenticate": `Bearer ${metadata}, scope="${SCOPE}"${token && ', error="invalid_token"'}` },
    };
  }

  async function grantFor(token: string): Promise<Grant | Refusal> {
    const consent = await provider!.consentOf(token);
    if (!consent) return loginNeeded(token);
    try {
      const began = performance.now();
      const grant = await grants.of(consent);
      const wasRevoked = performance.now() - began > RECHECK_AFTER_MS && !await provider!.consentOf(token);
      return wasRevoked ? loginNeeded(token) : grant;
    } catch (error) {
      if (error instanceof LapsedError) return { status: 403, message: `${error.message} Connect again.` };
      if (error instanceof BackendError) return { status: 503, message: error.message };
      throw error;
    }
  }

  return {
    answer(request, peer) {
      // A proxy appends the address that it saw. Without a proxy the header can lie, so each limit also has a total.
      const forwarded = request.headers.get("x-forwarded-for")?.split(",").at(-1)?.trim().slice(0, 64);
      return routes.fetch(request, { address: forwarded || peer });
    },
    grantFor: provider && grantFor,
    close: () => logins.close(),
  };
}
