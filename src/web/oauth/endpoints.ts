// The OAuth routes that programs call. They take no cookie, so any web origin may.
import { Hono } from "hono";
import type { Logins, RateLimit } from "../logins.ts";
import type { WebEnv } from "../session.ts";
import { type Provider, REGISTER_PATH, SCOPE, TOKEN_PATH } from "./provider.ts";

export const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";

/** So low that pushing a new registration out of the store takes longer than a login. */
const REGISTRATIONS: RateLimit = { kind: "registration", windowMs: 10 * 60_000, perAddress: 30, total: 100 };
const ANY_ORIGIN = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };

export function oauthEndpoints(provider: Provider, logins: Logins): Hono<WebEnv> {
  const metadata = {
    resource: provider.resource,
    authorization_servers: [new URL(provider.resource).origin],
    scopes_supported: [SCOPE],
    bearer_methods_supported: ["header"],
    resource_name: "trilium-mcp",
  };
  return new Hono<WebEnv>()
    // Clients differ in which of the two they ask for.
    .on(
      ["GET", "OPTIONS"],
      [RESOURCE_METADATA_PATH, `${RESOURCE_METADATA_PATH}/mcp`],
      (c) => c.json(metadata, 200, ANY_ORIGIN),
    )
    .post(TOKEN_PATH, (c) => provider.token(c.req.raw))
    .post(REGISTER_PATH, (c) => {
      const attempt = logins.attempt(REGISTRATIONS, c.env.address);
      if ("forgive" in attempt) return provider.register(c.req.raw);
      const error = { error: "temporarily_unavailable", error_description: "Too many registrations. Try again later." };
      return c.json(error, 429, { ...ANY_ORIGIN, "retry-after": `${attempt.retryAfterSeconds}` });
    })
    .on(["GET", "OPTIONS"], ["/.well-known/*", TOKEN_PATH, REGISTER_PATH], (c) => provider.answer(c.req.raw));
}
