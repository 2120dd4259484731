import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import { hasOAuth, type HttpSettings } from "../lib/settings.ts";
import { offloadingTo } from "../richtext/offload.ts";
import type { WebOptions } from "../web/mod.ts";
import { McpEndpoint } from "./http/endpoint.ts";
import { type Authorize, authorizer, checkOrigin, type Handler, LOOPBACK_NAMES, refusal } from "./http/guards.ts";
import { listen } from "./http/listen.ts";
import { createMcpServer } from "./server.ts";
import { shutDown } from "./shutdown.ts";

/** Serves /mcp and /health. */
export function mcpHandler(endpoint: McpEndpoint, settings: HttpSettings, authorize: Authorize): Handler {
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

type Services = Omit<WebOptions, "onRevoke">;

export interface HttpInterface {
  handler: Handler;
  close(): Promise<void>;
}

/** All of the HTTP interface, as a function from request to response. */
export async function openHttp(services: Services): Promise<HttpInterface> {
  const [app, settings] = [services.app, services.settings.http!];
  const endpoint = new McpEndpoint((grant) => createMcpServer(app.toolsFor(grant)));
  const web = settings.ownerPassword === undefined
    ? undefined
    : await (await import("../web/mod.ts")).openWeb({ ...services, onRevoke: (id) => endpoint.cancelCallsOf(id) });
  const mcp = mcpHandler(endpoint, settings, authorizer(settings, app.ownerGrant, web?.grantFor));
  return {
    handler(request, peer) {
      const answer = web && !/^\/(mcp\/?|health)$/.test(new URL(request.url).pathname) ? web.answer : mcp;
      return offloadingTo(services.sandbox, () => answer(request, peer));
    },
    close: () => endpoint.close().then(web?.close),
  };
}

/** Serves until `stop`, then lets the running writes finish and answers them. */
export async function serveHttp(services: Services, stop: Promise<void>): Promise<void> {
  const settings = services.settings.http!;
  const { host, port, token, clientId, ownerPassword, publicUrl } = settings;
  const name = host.includes(":") ? `[${host}]` : host;
  const http = await openHttp(services);
  const listener = await listen(settings, http.handler).catch((error) => {
    const reason = error.code === "EADDRINUSE" || error instanceof Deno.errors.AddrInUse
      ? "another program uses it. Choose another PORT"
      : `${error.message}. Check HOST and PORT`;
    throw new UserError(`Cannot listen on ${name}:${port}: ${reason}.`);
  });
  const address = `http://${name}:${listener.port}`;
  log(`Serving MCP on ${address}/mcp${clientId ? ` for ${clientId}` : ""}`);
  if (ownerPassword) log(`The owner's pages are at ${publicUrl ?? address}/`);
  if (hasOAuth(settings)) log(`Clients can log in with OAuth at ${publicUrl}/mcp`);
  else if (token === undefined && !LOOPBACK_NAMES.includes(name)) {
    log("With --no-auth, everyone who can reach this address can use your notes.");
  }
  await stop;
  const closed = listener.close();
  await shutDown(services.app, () => http.close().then(() => closed));
}
