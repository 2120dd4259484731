import { PROTOCOL_VERSION_META_KEY, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { toBytes } from "../../lib/text.ts";

const VERSION_HEADER = "mcp-protocol-version";
const MODERN_REVISION = "2026-07-28";

/** A parsed request body, not yet validated. */
type Body = { method?: unknown; params?: { name?: unknown; uri?: unknown; _meta?: Record<string, unknown> } } | null;

/** In the SDK's terms, the revisions up to 2025 are "legacy" and later ones "modern". Its list holds the former. */
const namesModern = (revision: unknown): boolean =>
  revision !== undefined && revision !== null && !SUPPORTED_PROTOCOL_VERSIONS.includes(revision as string);

/**
 * Decides a request's era by its body. Some clients name the other era in the version header, which the SDK refuses,
 * so the headers that are returned, a copy, are those that the body calls for.
 */
export function resolveEra(received: Headers, json: unknown): { isModern: boolean; headers: Headers } {
  const [headers, body] = [new Headers(received), json as Body];
  const header = headers.get(VERSION_HEADER);
  const isModern = namesModern(body?.params?._meta?.[PROTOCOL_VERSION_META_KEY]) ||
    (body?.method === "server/discover" && namesModern(header));
  const erasDiffer = isModern ? !namesModern(header) : header === MODERN_REVISION;
  if (!erasDiffer) return { isModern, headers };

  if (isModern) {
    headers.set(VERSION_HEADER, MODERN_REVISION);
    // Both values are encoded, because a header cannot hold every string.
    headers.set("mcp-method", encodeURI(textOf(body?.method)));
    headers.set("mcp-name", `=?base64?${toBytes(textOf(body?.params?.name ?? body?.params?.uri)).toBase64()}?=`);
  } else headers.delete(VERSION_HEADER);
  return { isModern, headers };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value.toWellFormed() : "";
}
