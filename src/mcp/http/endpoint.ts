// @ts-types="@modelcontextprotocol/sdk/server/webStandardStreamableHttp"
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types";
import { REQUEST_BYTES } from "../../lib/limits.ts";
import type { App } from "../../tools/app.ts";
import { answerOn, cancelledId, NOT_JSON, rpcError, tooLarge } from "../rpc.ts";

const REQUEST_CANCELLED = -32800;

/** A request that has no answer yet. */
interface Running {
  client: string;
  id: RequestId;
  /** Aborts the call and answers it with this message. */
  end(message: string): void;
}

/** Stateless Streamable HTTP: each POST gets an MCP server of its own. */
export class McpEndpoint {
  readonly #app: App;
  readonly #running = new Set<Running>();

  constructor(app: App) {
    this.#app = app;
  }

  async post(request: Request, peer: string): Promise<Response> {
    let body;
    try {
      const text = await readBody(request);
      if (text === undefined) return Response.json(tooLarge(null), { status: 413 });
      body = JSON.parse(text);
    } catch {
      return Response.json(NOT_JSON, { status: 400 });
    }
    // Plain JSON is quicker; only progress needs a stream.
    const enableJsonResponse = [body].flat().every((message) => message?.params?._meta?.progressToken === undefined);
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse });
    await answerOn(transport, this.#app);
    this.#track(transport, `${peer} ${request.headers.get("user-agent")}`, request.signal);
    return await transport.handleRequest(request, { parsedBody: body });
  }

  /** Ends every call that is still running. */
  endAll(message: string): void {
    for (const running of this.#running) running.end(message);
  }

  /** Keeps this POST's requests where a cancellation, which comes in another POST, can find them. */
  #track(transport: WebStandardStreamableHTTPServerTransport, client: string, dropped: AbortSignal): void {
    const own = new Map<RequestId | undefined, Running>();
    const deliver = transport.onmessage!;
    const send = transport.send.bind(transport);

    transport.send = (message, options) => {
      if (!("method" in message)) {
        this.#running.delete(own.get(message.id)!);
        own.delete(message.id);
      }
      return send(message, options);
    };
    transport.onmessage = (message, extra) => {
      if ("method" in message && "id" in message && !own.has(message.id)) {
        const { id } = message;
        const end = (reason: string): void => {
          deliver({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
          transport.send(rpcError(id, REQUEST_CANCELLED, reason) as JSONRPCMessage).catch(() => {});
        };
        own.set(id, { client, id, end });
        this.#running.add(own.get(id)!);
      } else this.#cancel(client, cancelledId(message));
      deliver(message, extra);
    };
    dropped.addEventListener("abort", () => own.forEach((running) => running.end("The connection was closed.")));
  }

  /** Ids are unique only within a client, and there are no sessions. Where two calls fit, both go on. */
  #cancel(client: string, id: RequestId | undefined): void {
    const fitting = [...this.#running].filter((running) => running.client === client && running.id === id);
    if (fitting.length === 1) fitting[0]!.end("Cancelled. A change that had begun is finished.");
  }
}

/** Counts the bytes as they arrive, and gives `undefined` past the limit. */
async function readBody(request: Request): Promise<string | undefined> {
  const declared = request.headers.has("transfer-encoding") ? null : request.headers.get("content-length");
  if (declared !== null) return Number(declared) > REQUEST_BYTES ? undefined : await request.text();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let received = 0;
  for await (const chunk of request.body ?? []) {
    received += chunk.length;
    if (received > REQUEST_BYTES) return undefined;
    chunks.push(chunk);
  }
  return await new Blob(chunks).text();
}
