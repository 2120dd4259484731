import {
  createMcpHandler,
  type McpHttpHandler,
  ProtocolError,
  type RequestId,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Grant } from "../../lib/grant.ts";
import { BodyReader } from "./bodies.ts";
import { resolveEra } from "./era.ts";
import type { Authorize } from "./guards.ts";

const REQUEST_CANCELLED = -32800;
/** A grant can be revoked while a slow body arrives. */
const RECHECK_AFTER_MS = 250;

type Message = { params?: { _meta?: { progressToken?: unknown } } } | null;

interface RunningCall {
  grantId: string;
  /** The User-Agent. Without sessions, nothing else tells apart the clients that share MCP_AUTH_TOKEN. */
  agent: string | null;
  id: RequestId;
  /** Aborts the call and answers it with an error that has this message. */
  abort(message: string): void;
}

/** Stateless Streamable HTTP: each POST gets an MCP server of its own from `createServer`. */
export class McpEndpoint {
  readonly #createServer: (grant: Grant) => Server;
  /** For 2026 clients. A stream keeps a proxy from giving up on a long call, but not every client accepts one. */
  readonly #modern: Record<"sse" | "auto", McpHttpHandler>;
  readonly #grants = new WeakMap<Request, Grant>();
  readonly #running = new Set<RunningCall>();
  readonly #bodies = new BodyReader();

  constructor(createServer: (grant: Grant) => Server) {
    this.#createServer = createServer;
    const handlerFor = (responseMode: "sse" | "auto"): McpHttpHandler =>
      createMcpHandler(({ requestInfo }) => this.#serverFor(requestInfo!), { legacy: "reject", responseMode });
    this.#modern = { sse: handlerFor("sse"), auto: handlerFor("auto") };
  }

  /** `authorize` is asked before the body is read, and again after a body that took a while. */
  async post(request: Request, authorize: Authorize): Promise<Response> {
    let grant = await authorize(request);
    if (grant instanceof Response) return grant;
    const began = performance.now();
    const body = await this.#bodies.read(request);
    if (body instanceof Response) return body;
    let { release } = body;
    try {
      if (performance.now() - began > RECHECK_AFTER_MS) grant = await authorize(request);
      if (grant instanceof Response) return grant;
      const response = await this.#answer(request, body.json, grant);
      if (!release || !response.body) return response;
      // A stream is returned while its call still runs.
      response.clone().body!.pipeTo(new WritableStream()).then(release, release);
      request.signal.addEventListener("abort", release);
      release = undefined;
      return response;
    } finally {
      release?.();
    }
  }

  async #answer(received: Request, parsedBody: unknown, grant: Grant): Promise<Response> {
    const { isModern, headers } = resolveEra(received.headers, parsedBody);
    const accepted = headers.get("accept")?.toLowerCase() ?? "";
    const takesStream = accepted.includes("text/event-stream");
    // The SDK refuses a client that does not name both types. Such a client gets JSON, and so no progress.
    headers.set("accept", "application/json, text/event-stream");
    const metas = ([parsedBody].flat() as Message[]).map((message) => message?.params?._meta)
      .filter((meta) => meta?.progressToken !== undefined);
    if (!takesStream) metas.forEach((meta) => delete meta!.progressToken);
    const request = new Request(received.url, { method: "POST", headers, signal: received.signal });
    this.#grants.set(request, grant);
    if (isModern) return await this.#modern[takesStream ? "sse" : "auto"].fetch(request, { parsedBody });

    // The SDK's handler would answer every 2025 request with a stream. JSON is quicker; only progress needs a stream.
    const enableJsonResponse = !takesStream || (metas.length === 0 && /json|\*/.test(accepted));
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
    await this.#serverFor(request).connect(transport);
    return await transport.handleRequest(request, { parsedBody });
  }

  /** Ends the running calls of a grant that has been revoked. */
  cancelCallsOf(grantId: string): void {
    for (const call of this.#running) {
      if (call.grantId === grantId) call.abort("The owner has revoked this connection.");
    }
  }

  /** Answers the calls that are still running with an error, and ends subscriptions. */
  async close(): Promise<void> {
    for (const call of this.#running) call.abort("The server is shutting down. Try again when it is back.");
    // Closing the SDK's handler discards the answers that have not reached their transport.
    await new Promise((resolve) => setTimeout(resolve));
    await Promise.all(Object.values(this.#modern).map((handler) => handler.close()));
  }

  /** A cancellation comes in a POST of its own, so the calls of all servers are kept where it can find them. */
  #serverFor(request: Request): Server {
    const grant = this.#grants.get(request)!;
    const server = this.#createServer(grant);
    const [grantId, agent] = [grant.id, request.headers.get("user-agent")];
    server.use("tools/call", (message, context, next) => {
      request.signal.throwIfAborted();
      const controller = new AbortController();
      const { promise: aborted, reject } = Promise.withResolvers<never>();
      const abort = (reason: string): void => {
        reject(new ProtocolError(REQUEST_CANCELLED, reason));
        controller.abort();
      };
      const call = { grantId, agent, id: message.id, abort };
      this.#running.add(call);
      request.signal.addEventListener("abort", () => abort("The connection was closed."));
      const result = next(message, { ...context, mcpReq: { ...context.mcpReq, signal: controller.signal } });
      return Promise.race([result, aborted]).finally(() => this.#running.delete(call));
    });
    server.setNotificationHandler("notifications/cancelled", ({ params }) => {
      const matches = [...this.#running].filter((call) =>
        call.grantId === grantId && call.agent === agent && call.id === params.requestId
      );
      // Two clients with one token can use the same id. Then neither call is cancelled.
      if (matches.length === 1) matches[0]!.abort("Cancelled. A change that had begun is finished.");
    });
    return server;
  }
}
