import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpSettings } from "../../lib/settings.ts";
import { rpcError } from "../rpc.ts";

/** `peer` is the address that the request came from. */
export type Handler = (request: Request, peer: string) => Response | Promise<Response>;

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function refusal(status: number, message: string, headers?: HeadersInit): Response {
  return Response.json(rpcError(null, -32000, message), { status, headers });
}

/** Refuses requests from web pages, unless their origin is listed. A listed origin gets CORS headers. */
export function checkOrigin({ allowedOrigins }: HttpSettings, next: Handler): Handler {
  return async (request, peer) => {
    const origin = request.headers.get("origin");
    if (origin === null || isOwnOrigin(origin, request)) return await next(request, peer);
    if (!allowedOrigins.includes(origin)) {
      return refusal(403, "This Origin is not allowed. The owner can add it to MCP_ALLOWED_ORIGINS.");
    }
    const response = request.method === "OPTIONS" ? preflight(request) : await next(request, peer);
    response.headers.set("access-control-allow-origin", origin);
    response.headers.append("vary", "origin");
    return response;
  };
}

/** Only loopback counts as our own origin: after DNS rebinding, a foreign page's Origin also equals the Host. */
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

/** Stops DNS rebinding when there is no token: a page whose name resolves to this machine sends that name as Host. */
export function checkHost({ host, allowedHosts }: HttpSettings, next: Handler): Handler {
  const names = new Set([...LOOPBACK_NAMES, host.includes(":") ? `[${host}]` : host, ...allowedHosts]);
  return (request, peer) =>
    names.has(URL.parse(request.url)?.hostname ?? "")
      ? next(request, peer)
      : refusal(403, "This Host is not allowed. The owner can add it to MCP_ALLOWED_HOSTS.");
}

export function checkToken(token: string, next: Handler): Handler {
  // Comparing digests, which all have the same length, keeps the timing from revealing the token's length.
  const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  const expected = digest(token);
  return (request, peer) => {
    const given = /^Bearer +(.*)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
    if (timingSafeEqual(digest(given), expected)) return next(request, peer);
    return refusal(401, "Send the header Authorization: Bearer, with the value of MCP_AUTH_TOKEN.", {
      "www-authenticate": 'Bearer realm="trilium-mcp"',
    });
  };
}
