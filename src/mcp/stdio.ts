import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio as serveConnection } from "@modelcontextprotocol/server/stdio";
import { REQUEST_BYTES } from "../lib/limits.ts";
import { log } from "../lib/log.ts";
import { toBytes } from "../lib/text.ts";
import type { App } from "../tools/app.ts";
import { NOT_JSON, rpcError, tooLarge } from "./rpc.ts";
import { createMcpServer } from "./server.ts";
import { shutDown } from "./shutdown.ts";
import { LineReader, type Oversized } from "./stdio_lines.ts";

/** Serves until stdin has closed and every request is answered, or until `stop`. Running writes finish either way. */
export async function serveStdio(app: App, stop: Promise<void>): Promise<void> {
  const stdoutClosed = Promise.withResolvers<void>();
  const transport = new StdioTransport(stdoutClosed.resolve);
  const connection = serveConnection(() => createMcpServer(app.toolsFor(app.ownerGrant)), { transport });
  if (Deno.stdin.isTerminal()) log("Waiting for an MCP client on stdin. `setup` shows how to connect one; see --help.");
  await Promise.race([transport.readAll(), stop, stdoutClosed.promise]);
  await shutDown(app, () => connection.close());
}

/** The SDK's own transport drops running calls when stdin closes, and answers neither a bad nor an oversized line. */
class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #stdout = Deno.stdout.writable.getWriter();
  readonly #onStdoutClosed: () => void;
  readonly #unanswered = new Set<unknown>();
  #onAllAnswered: (() => void) | undefined;
  #lastWrite = Promise.resolve();

  constructor(onStdoutClosed: () => void) {
    this.#onStdoutClosed = onStdoutClosed;
  }

  async start(): Promise<void> {}

  close(): Promise<void> {
    return this.#lastWrite;
  }

  /** Only queues the message, so that a client which is slow to read cannot stall a running write. */
  send(message: JSONRPCMessage): Promise<void> {
    this.#write(message);
    if (!("method" in message)) this.#markAnswered(message.id);
    return Promise.resolve();
  }

  /** Resolves when stdin has closed and the answer to every request is written. */
  async readAll(): Promise<void> {
    const lines = new LineReader(REQUEST_BYTES);
    const buffer = new Uint8Array(64 * 1024);
    for (let count; (count = await Deno.stdin.read(buffer).catch(() => null)) !== null;) {
      for (const line of lines.read(buffer.subarray(0, count))) this.#receive(line);
    }
    this.#receive(lines.end());
    if (this.#unanswered.size > 0) await new Promise<void>((resolve) => this.#onAllAnswered = resolve);
    await this.#lastWrite;
  }

  #receive(line: string | Oversized): void {
    if (typeof line !== "string") return this.#write(tooLarge(idOfOversized(line)));
    if (line.trim() === "") return;
    let message;
    try {
      message = JSON.parse(line);
    } catch {
      return this.#write(NOT_JSON);
    }
    if (isJSONRPCRequest(message)) {
      // A subscription is answered only when the connection closes.
      if (message.method !== "subscriptions/listen") this.#unanswered.add(message.id);
    } else if (isJSONRPCNotification(message)) {
      if (message.method === "notifications/cancelled") this.#markAnswered(message.params?.requestId);
    } else if (!isJSONRPCResponse(message)) return this.#refuse(message);
    this.onmessage?.(message);
  }

  #refuse(message: { id?: unknown; result?: unknown; error?: unknown } | null): void {
    // A malformed response is ignored, or two programs could send each other errors for ever.
    if (message?.result !== undefined || message?.error !== undefined) return;
    const id = typeof message?.id === "string" || typeof message?.id === "number" ? message.id : null;
    this.#write(rpcError(id, INVALID_REQUEST, "Invalid request: send one JSON-RPC 2.0 message a line."));
  }

  #markAnswered(id: unknown): void {
    if (this.#unanswered.delete(id) && this.#unanswered.size === 0) this.#onAllAnswered?.();
  }

  #write(message: object): void {
    this.#lastWrite = this.#stdout.write(toBytes(`${JSON.stringify(message)}\n`)).catch(this.#onStdoutClosed);
  }
}

/** Finds the request's id, before or after `params`. A client cannot match an error without an id to its call. */
function idOfOversized({ head, tail }: Oversized): RequestId | null {
  const id = /^\s*\{[^{]*?"id"\s*:\s*(\d+|"[^"\\]*")/.exec(head) ?? /"id"\s*:\s*(\d+|"[^"\\]*")[^}]*\}\s*$/.exec(tail);
  return id ? id[1]!.startsWith('"') ? id[1]!.slice(1, -1) : Number(id[1]) : null;
}
