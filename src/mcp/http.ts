import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import type { HttpSettings } from "../lib/settings.ts";
import type { App } from "../tools/app.ts";
import { McpEndpoint } from "./http/endpoint.ts";
import { checkHost, checkOrigin, checkToken, type Handler, LOOPBACK_NAMES, refusal } from "./http/guards.ts";
import { createMcpServer } from "./server.ts";
import { shutDown } from "./shutdown.ts";

/** All of the HTTP interface, as a function from request to response. */
export function httpHandler(endpoint: McpEndpoint, settings: HttpSettings): Handler {
  const post: Handler = (request, peer) =>
    request.method === "POST"
      ? endpoint.post(request, peer)
      : refusal(405, "This server is stateless: it takes POST only.", { allow: "POST" });
  const mcp = settings.token === undefined ? checkHost(settings, post) : checkToken(settings.token, post);
  return checkOrigin(settings, (request, peer) => {
    const path = URL.parse(request.url)?.pathname;
    if (path === "/mcp" || path === "/mcp/") return mcp(request, peer);
    return path === "/health" ? Response.json({ status: "ok" }) : refusal(404, "MCP is served on /mcp.");
  });
}

/** Serves until `stop`, then lets the running writes finish and answers them. */
export async function serveHttp(app: App, settings: HttpSettings, stop: Promise<void>): Promise<void> {
  const endpoint = new McpEndpoint(() => createMcpServer(app.toolsFor(app.ownerGrant)));
  const server = listen(settings, httpHandler(endpoint, settings));
  await stop;
  const closed = server.shutdown();
  await shutDown(app, () => endpoint.close().then(() => closed));
}

function listen({ host, port, token, clientId }: HttpSettings, handler: Handler): Deno.HttpServer {
  const name = host.includes(":") ? `[${host}]` : host;
  try {
    return Deno.serve({
      hostname: host,
      port,
      onListen(address): void {
        log(`Serving MCP on http://${name}:${address.port}/mcp${clientId ? ` for ${clientId}` : ""}`);
        if (token === undefined && !LOOPBACK_NAMES.includes(name)) {
          log("With --no-auth, everyone who can reach this address can use your notes.");
        }
      },
    }, (request, { remoteAddr }) => handler(request, remoteAddr.hostname));
  } catch (error) {
    const reason = error instanceof Deno.errors.AddrInUse
      ? "another program uses it. Choose another PORT"
      : `${(error as Error).message}. Check HOST and PORT`;
    throw new UserError(`Cannot listen on ${name}:${port}: ${reason}.`);
  }
}
