import { CLIENT_INFO_META_KEY, ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { VERSION } from "../lib/version.ts";
import type { Toolset } from "../tools/app.ts";
import { servePrompts } from "./prompts.ts";
import { serveResources } from "./resources.ts";

type Envelope = { [CLIENT_INFO_META_KEY]?: { name: string } };

/**
 * An MCP server for one stdio connection or one HTTP request, in either era of the protocol: the revisions up to 2025,
 * which begin with `initialize`, or 2026-07-28, where each request names its revision. It keeps no state.
 */
export function createMcpServer(tools: Toolset): Server {
  const server = new Server(
    { name: "trilium-mcp", version: VERSION },
    { capabilities: { tools: {} }, instructions: tools.instructions },
  );
  // The SDK's type wants plain JSON values, which an interface never is to TypeScript.
  server.setRequestHandler("tools/list", () => ({ tools: tools.list() as never }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const progressToken = params._meta?.progressToken;
    const options = {
      signal: mcpReq.signal,
      // A 2025 client names itself only in `initialize`, so over stateless HTTP its name is unknown.
      client: ((mcpReq.envelope as Envelope | undefined)?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name,
      progress: progressToken === undefined ? undefined : alwaysRising((progress, total) => {
        // A client that has gone away must not fail the write.
        mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total } }).catch(() => {});
      }),
    };
    return tools.call(params.name, params.arguments, options);
  });
  // Runs before the SDK's validation, which takes only an object: some clients send null, [] or JSON text.
  server.use("tools/call", (request, context, next) => {
    const { params } = request;
    if (typeof params?.name !== "string") {
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, "tools/call needs the tool's name in params.name.");
    }
    const given: unknown = params.arguments || {};
    const args = typeof given === "string" ? { arguments: given } : Array.isArray(given) && !given.length ? {} : given;
    return next({ ...request, params: { ...params, arguments: args } }, context);
  });
  serveResources(server, tools);
  servePrompts(server, tools);
  return server;
}

type Report = (progress: number, total?: number) => void;

/** MCP requires progress to rise, so a phase that counts from the start again, such as writing after indexing, is added on. */
function alwaysRising(report: Report): Report {
  let earlierPhases = 0;
  let last = -1;
  return (progress, total) => {
    if (progress === last) return;
    if (progress < last) earlierPhases += last;
    last = progress;
    if (progress > 0 || earlierPhases === 0) report(earlierPhases + progress, total && earlierPhases + total);
  };
}
