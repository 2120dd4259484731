import {
  createMcpHandler,
  type McpHttpHandler,
  ProtocolError,
  readRequestBody,
  type RequestId,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { REQUEST_BYTES } from "../../lib/limits.ts";
import { NOT_JSON, tooLarge } from "../rpc.ts";
import { resolveEra } from "./era.ts";

const REQUEST_CANCELLED = -32800;

interface RunningCall {
  /** The sender's address and User-Agent: without sessions, nothing else tells clients apart. */
  sender: string | undefined;
  id: RequestId;
  /** Aborts the call and answers it with an error that has this message. */
  abort(message: string): void;
}

/** Stateless Streamable HTTP: each POST gets an MCP server of its own from `createServer`. */
export class McpEndpoint {
  readonly #createServer: (request: Request) => Server;
  readonly #modern: McpHttpHandler;
  readonly #senders = new WeakMap<Request, string>();
  readonly #running = new Set<RunningCall>();

  constructor(createServer: (request: Request) => Server) {
    this.#createServer = createServer;
    this.#modern = createMcpHandler(({ requestInfo }) => this.#serverFor(requestInfo!), {
      legacy: "reject",
      // A 2026 client cancels by closing the connection. Deno notices that reliably only while it streams a response.
      responseMode: "sse",
    });
  }

  async post(received: Request, peer: string): Promise<Response> {
    let parsedBody;
    try {
      const body = await readRequestBody(received, REQUEST_BYTES);
      if (body.tooLarge) return Response.json(tooLarge(null), { status: 413 });
      parsedBody = JSON.parse(body.text);
    } catch {
      return Response.json(NOT_JSON, { status: 400 });
    }
    const { isModern, request } = resolveEra(received, parsedBody);
    this.#senders.set(request, `${peer} ${request.headers.get("user-agent")}`);
    if (isModern) return await this.#modern.fetch(request, { parsedBody });

    // The SDK's handler would answer every 2025 request with a stream. JSON is quicker; only progress needs a stream.
    const enableJsonResponse = [parsedBody].flat().every((each) => each?.params?._meta?.progressToken === undefined);
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
    await this.#serverFor(request).connect(transport);
    return await transport.handleRequest(request, { parsedBody });
  }

  /** Answers the calls that are still running with an error, and ends subscriptions. */
  async close(): Promise<void> {
    for (const call of this.#running) call.abort("The server is shutting down. Try again when it is back.");
    // Closing the SDK's handler discards the answers that have not reached their transport.
    await new Promise((resolve) => setTimeout(resolve));
    await this.#modern.close();
  }

  /** A cancellation comes in a POST of its own, so the calls of all servers are kept where it can find them. */
  #serverFor(request: Request): Server {
    const server = this.#createServer(request);
    const sender = this.#senders.get(request);
    server.use("tools/call", (message, context, next) => {
      request.signal.throwIfAborted();
      const controller = new AbortController();
      const { promise: aborted, reject } = Promise.withResolvers<never>();
      const abort = (reason: string): void => {
        reject(new ProtocolError(REQUEST_CANCELLED, reason));
        controller.abort();
      };
      const call = { sender, id: message.id, abort };
      this.#running.add(call);
      request.signal.addEventListener("abort", () => abort("The connection was closed."));
      const result = next(message, { ...context, mcpReq: { ...context.mcpReq, signal: controller.signal } });
      return Promise.race([result, aborted]).finally(() => this.#running.delete(call));
    });
    server.setNotificationHandler("notifications/cancelled", ({ params }) => {
      const matches = [...this.#running].filter((call) => call.sender === sender && call.id === params.requestId);
      // Two clients on one machine can use the same id. Then neither call is cancelled.
      if (matches.length === 1) matches[0]!.abort("Cancelled. A change that had begun is finished.");
    });
    return server;
  }
}
