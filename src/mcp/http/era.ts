import { PROTOCOL_VERSION_META_KEY, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { toBytes } from "../../lib/text.ts";

const VERSION_HEADER = "mcp-protocol-version";
const MODERN_REVISION = "2026-07-28";

/** A parsed request body, not yet validated. */
type Body = { method?: unknown; params?: { name?: unknown; uri?: unknown; _meta?: Record<string, unknown> } } | null;

/** Whether the body names a revision in the way of the 2026 era. The SDK's list holds the revisions up to 2025. */
export function isModern(body: Body): boolean {
  const revision = body?.params?._meta?.[PROTOCOL_VERSION_META_KEY];
  return revision !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(revision as string);
}

/**
 * Some clients name one era in the version header and the other in the body, which the SDK refuses. For those, returns
 * the request with the headers that its body calls for.
 */
export function withEraOfBody(request: Request, body: Body): Request {
  const header = request.headers.get(VERSION_HEADER);
  const headerIsOld = header === null || SUPPORTED_PROTOCOL_VERSIONS.includes(header);
  if (isModern(body) ? !headerIsOld : header !== MODERN_REVISION) return request;
  const headers = new Headers(request.headers);
  if (headerIsOld) {
    headers.set(VERSION_HEADER, MODERN_REVISION);
    headers.set("mcp-method", encodeURI(String(body?.method).toWellFormed()));
    headers.set("mcp-name", `=?base64?${toBytes(String(body?.params?.name ?? body?.params?.uri)).toBase64()}?=`);
  } else headers.delete(VERSION_HEADER);
  return new Request(request.url, { method: "POST", headers, signal: request.signal });
}
