// @ts-types="@modelcontextprotocol/sdk/shared/protocol"
import { Protocol } from "@modelcontextprotocol/sdk/shared/protocol.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ErrorCode,
  InitializeRequestSchema,
  LATEST_PROTOCOL_VERSION,
  ListToolsRequestSchema,
  McpError,
  RequestSchema,
  type Result,
  type ServerNotification,
  type ServerRequest,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { VERSION } from "../lib/version.ts";
import type { App } from "../tools/app.ts";

/** The SDK's own schema would report a missing name as an internal error, and refuse `"arguments": null`. */
const ToolCall = RequestSchema.extend({ method: z.literal("tools/call") });

/**
 * The SDK's `Server` is this plus what a server needs to ask things of its client, for which it loads a schema compiler
 * at start-up. We ask nothing, so there is no capability to check.
 */
class ToolServer extends Protocol<ServerRequest, ServerNotification, Result> {
  protected assertCapabilityForMethod(): void {}
  protected assertNotificationCapability(): void {}
  protected assertRequestHandlerCapability(): void {}
  protected assertTaskCapability(): void {}
  protected assertTaskHandlerCapability(): void {}
}

/** An MCP server for one connection or, over stateless HTTP, one request. Cheap: all state is in `app`. */
export function createMcpServer(app: App): ToolServer {
  const server = new ToolServer();
  server.setRequestHandler(InitializeRequestSchema, ({ params: { protocolVersion } }) => ({
    protocolVersion: SUPPORTED_PROTOCOL_VERSIONS.includes(protocolVersion) ? protocolVersion : LATEST_PROTOCOL_VERSION,
    capabilities: { tools: {} },
    serverInfo: { name: "trilium-mcp", version: VERSION },
    instructions: app.instructions,
  }));
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: app.registry.list() }));
  server.setRequestHandler(ToolCall, ({ params }, { signal, sendNotification }) => {
    if (typeof params?.name !== "string") {
      throw new McpError(ErrorCode.InvalidParams, "tools/call needs the tool's name in params.name.");
    }
    const progressToken = params._meta?.progressToken;
    return app.call(params.name, params.arguments, {
      signal,
      progress: progressToken === undefined ? undefined : (progress, total) => {
        // A client that has gone away must not fail the write.
        sendNotification({ method: "notifications/progress", params: { progressToken, progress, total } })
          .catch(() => {});
      },
    });
  });
  return server;
}
