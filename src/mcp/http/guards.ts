import type { Grant } from "../../lib/grant.ts";
import { isSameSecret } from "../../lib/secrets.ts";
import type { HttpSettings } from "../../lib/settings.ts";
import { rpcError } from "../rpc.ts";

/** `peer` is the address that the request came from. */
export type Handler = (request: Request, peer: string) => Response | Promise<Response>;

/** Gives the caller's grant, or the refusal. */
export type Authorize = (request: Request) => Grant | Response | Promise<Grant | Response>;

type OAuthCheck = (token: string) => Promise<Grant | { status: number; message: string; headers?: HeadersInit }>;

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function refusal(status: number, message: string, headers?: HeadersInit): Response {
  return Response.json(rpcError(null, -32000, message), { status, headers });
}

/** Refuses requests from web pages, unless their origin is listed. A listed origin gets CORS headers. */
export function checkOrigin({ allowedOrigins, publicUrl }: HttpSettings, next: Handler): Handler {
  return async (request, peer) => {
    const origin = request.headers.get("origin");
    if (origin === null || origin === publicUrl || isOwnOrigin(origin, request)) return await next(request, peer);
    if (!allowedOrigins.includes(origin)) {
      return refusal(403, "This Origin is not allowed. The owner can add it to MCP_ALLOWED_ORIGINS.");
    }
    const response = request.method === "OPTIONS" ? preflight(request) : await next(request, peer);
    response.headers.set("access-control-allow-origin", origin);
    response.headers.set("access-control-expose-headers", "www-authenticate");
    response.headers.append("vary", "origin");
    return response;
  };
}

/** Besides MCP_PUBLIC_URL only loopback is our own: after DNS rebinding, a foreign page's Origin also equals the Host. */
function isOwnOrigin(origin: string, request: Request): boolean {
  const url = URL.parse(request.url);
  return url?.origin === origin && LOOPBACK_NAMES.includes(url.hostname);
}

function preflight(request: Request): Response {
  return new Response(null, {
    status: 204,
    headers: {
      "access-control-allow-methods": "POST",
      "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
    },
  });
}

/** Decides who a request to /mcp is from: the owner's grant for MCP_AUTH_TOKEN or under --no-auth, else `viaOAuth`. */
export function authorizer(settings: HttpSettings, owner: Grant, viaOAuth?: OAuthCheck): Authorize {
  const { token, host, allowedHosts } = settings;
  if (token === undefined && !viaOAuth) {
    // Stops DNS rebinding: a page whose name resolves to this machine sends that name as Host.
    const names = new Set([...LOOPBACK_NAMES, host.includes(":") ? `[${host}]` : host, ...allowedHosts]);
    return (request) =>
      names.has(URL.parse(request.url)?.hostname ?? "")
        ? owner
        : refusal(403, "This Host is not allowed. The owner can add it to MCP_ALLOWED_HOSTS.");
  }
  return async (request) => {
    const given = /^Bearer +(.*)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
    if (token !== undefined && isSameSecret(given, token)) return owner;
    const result = await viaOAuth?.(given) ?? {
      status: 401,
      message: "Send the header Authorization: Bearer, with the value of MCP_AUTH_TOKEN.",
      headers: { "www-authenticate": 'Bearer realm="trilium-mcp"' },
    };
    return "status" in result ? refusal(result.status, result.message, result.headers) : result;
  };
}
