import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ErrorCode,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
} from "@modelcontextprotocol/sdk/types.js";
import { REQUEST_BYTES } from "../lib/limits.ts";
import { log } from "../lib/log.ts";
import type { App } from "../tools/app.ts";
import { answerOn, answersSent, cancelledId, farewell, NOT_JSON, rpcError, tooLarge } from "./rpc.ts";
import { LineReader, LineWriter, type Oversized } from "./stdio_lines.ts";

/** Serves until stdin has closed and all it brought is answered, or until `stop`. Running writes finish either way. */
export async function serveStdio(app: App, stop: Promise<void>): Promise<void> {
  const broken = Promise.withResolvers<void>();
  const output = new LineWriter(Deno.stdout, broken.resolve);
  const transport = new StdioTransport(output);
  await answerOn(transport, app);
  if (Deno.stdin.isTerminal()) log("Waiting for an MCP client on stdin. `setup` shows how to connect one; see --help.");
  await Promise.race([transport.readAll().then(() => output.flushed()), stop, broken.promise]);
  await app.close();
  await answersSent();
  await farewell(output.flushed());
}

/** The SDK's own transport copies a large message once for every chunk, and drops the connection at 10 MB. */
class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  readonly #output: LineWriter;
  readonly #unanswered = new Set<RequestId | undefined>();
  #onAllAnswered: (() => void) | undefined;

  constructor(output: LineWriter) {
    this.#output = output;
  }

  async start(): Promise<void> {}

  async close(): Promise<void> {}

  send(message: JSONRPCMessage): Promise<void> {
    this.#write(message);
    if (!("method" in message)) this.#settle(message.id);
    return Promise.resolve();
  }

  /** Resolves when stdin has closed and every request has its answer. */
  async readAll(): Promise<void> {
    const lines = new LineReader(REQUEST_BYTES);
    const buffer = new Uint8Array(64 * 1024);
    for (let count; (count = await Deno.stdin.read(buffer).catch(() => null)) !== null;) {
      for (const line of lines.read(buffer.subarray(0, count))) this.#receive(line);
    }
    this.#receive(lines.end());
    if (this.#unanswered.size > 0) await new Promise<void>((resolve) => this.#onAllAnswered = resolve);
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
    if (isJSONRPCRequest(message)) this.#unanswered.add(message.id);
    else if (isJSONRPCNotification(message)) this.#settle(cancelledId(message));
    else return this.#refuse(message);
    this.onmessage?.(message);
  }

  #refuse(message: { id?: unknown; result?: unknown; error?: unknown } | null): void {
    // An answer gets no answer, or two programs could refuse each other for ever.
    if (message?.result !== undefined || message?.error !== undefined) return;
    const id = typeof message?.id === "string" || typeof message?.id === "number" ? message.id : null;
    this.#write(rpcError(id, ErrorCode.InvalidRequest, "Invalid request: send one JSON-RPC 2.0 message a line."));
  }

  #settle(id: RequestId | undefined): void {
    if (this.#unanswered.delete(id) && this.#unanswered.size === 0) this.#onAllAnswered?.();
  }

  #write(message: object): void {
    this.#output.write(JSON.stringify(message));
  }
}

/** Without its id the client would wait for the refusal in vain. It stands before or after `params`. */
function idOfOversized({ head, tail }: Oversized): RequestId | null {
  const id = /^\s*\{[^{]*?"id"\s*:\s*(\d+|"[^"\\]*")/.exec(head) ?? /"id"\s*:\s*(\d+|"[^"\\]*")[^}]*\}\s*$/.exec(tail);
  return id ? id[1]!.startsWith('"') ? id[1]!.slice(1, -1) : Number(id[1]) : null;
}
