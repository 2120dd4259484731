// @ts-types="@modelcontextprotocol/sdk/server"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import type { jsonSchemaValidator } from "@modelcontextprotocol/sdk/validation";
import { VERSION } from "../core/version.ts";
import type { App } from "./app.ts";

/** The SDK builds a schema compiler for each server unless it is given one. It uses it only for elicitation. */
const noElicitation: jsonSchemaValidator = {
  getValidator(): never {
    throw new Error("This server does not elicit.");
  },
};

/** An MCP server for one connection or, over stateless HTTP, one request. Cheap: all state is in `app`. */
export function createMcpServer(app: App): Server {
  const server = new Server({ name: "trilium-mcp", version: VERSION }, {
    capabilities: { tools: {} },
    instructions: app.instructions,
    jsonSchemaValidator: noElicitation,
  });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: app.registry.list() }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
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
