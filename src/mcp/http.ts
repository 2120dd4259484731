import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import type { HttpSettings } from "../lib/settings.ts";
import type { App } from "../tools/app.ts";
import { McpEndpoint } from "./http/endpoint.ts";
import { type Authorize, authorizer, checkOrigin, type Handler, LOOPBACK_NAMES, refusal } from "./http/guards.ts";
import { listen } from "./http/listen.ts";
import { createMcpServer } from "./server.ts";
import { shutDown } from "./shutdown.ts";

/** All of the HTTP interface, as a function from request to response. */
export function httpHandler(endpoint: McpEndpoint, settings: HttpSettings, authorize: Authorize): Handler {
  return checkOrigin(settings, async (request) => {
    const path = new URL(request.url).pathname;
    if (path === "/health") return Response.json({ status: "ok" });
    if (path !== "/mcp" && path !== "/mcp/") return refusal(404, "MCP is served on /mcp.");
    if (request.method === "POST") return await endpoint.post(request, authorize);
    const grant = await authorize(request);
    if (grant instanceof Response) return grant;
    return refusal(405, "This server is stateless: it takes POST only.", { allow: "POST" });
  });
}

/** Serves until `stop`, then lets the running writes finish and answers them. */
export async function serveHttp(app: App, settings: HttpSettings, stop: Promise<void>): Promise<void> {
  const endpoint = new McpEndpoint((grant) => createMcpServer(app.toolsFor(grant)));
  const { host, port, token, clientId } = settings;
  const name = host.includes(":") ? `[${host}]` : host;
  const handler = httpHandler(endpoint, settings, authorizer(settings, app.ownerGrant));
  const listener = await listen(settings, handler).catch((error) => {
    const reason = error.code === "EADDRINUSE" || error instanceof Deno.errors.AddrInUse
      ? "another program uses it. Choose another PORT"
      : `${error.message}. Check HOST and PORT`;
    throw new UserError(`Cannot listen on ${name}:${port}: ${reason}.`);
  });
  log(`Serving MCP on http://${name}:${listener.port}/mcp${clientId ? ` for ${clientId}` : ""}`);
  if (token === undefined && !LOOPBACK_NAMES.includes(name)) {
    log("With --no-auth, everyone who can reach this address can use your notes.");
  }
  await stop;
  const closed = listener.close();
  await shutDown(app, () => endpoint.close().then(() => closed));
}
