// The listening socket. It uses node:http because `Deno.serve` never closes a connection that has stalled.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { framesOf, log } from "../../lib/log.ts";
import { type Handler, refusal } from "./guards.ts";

/** How long a client may take over its headers, stay idle, or pause in a body. */
const STALL_MS = 20_000;
/** A body that arrives more slowly than this, 8 KB a second, uses up `STALL_MS` too. */
const MIN_BYTES_PER_MS = 8;

export interface Listener {
  port: number;
  /** Takes no more connections, and resolves when the running requests have been answered. */
  close(): Promise<void>;
}

export async function listen(
  { host, port, stallMs = STALL_MS }: { host: string; port: number; stallMs?: number },
  handler: Handler,
): Promise<Listener> {
  const limits = {
    headersTimeout: stallMs,
    keepAliveTimeout: stallMs,
    connectionsCheckingInterval: stallMs / 10,
    // `bodyOf` times a body, without the time in which it waits for its turn.
    requestTimeout: 0,
  };
  const unanswered = new Set<Promise<unknown>>();
  const server = createServer(limits, async (incoming, outgoing) => {
    const ended: Promise<unknown> = once(outgoing, "close").catch(() => {}).then(() => unanswered.delete(ended));
    unanswered.add(ended);
    const response = await answer(handler, incoming, outgoing, stallMs);
    await send(response, outgoing, stallMs).catch(() => outgoing.destroy());
    if (incoming.complete) return;
    // Closing at once would reset the connection, and a client that is still sending would never see the refusal.
    incoming.resume();
    setTimeout(() => incoming.complete || incoming.socket.destroy(), stallMs / 4).unref();
  });
  const byName = isIP(host) ? undefined : listenByName(server, host, port);
  if (!byName) await once(server.listen(port, host), "listening");
  server.on("error", ({ message }) => log(`A connection could not be accepted: ${message}`));
  return {
    port: (byName?.addr ?? server.address() as AddressInfo).port,
    async close(): Promise<void> {
      byName?.close();
      server.close();
      while (unanswered.size > 0) await Promise.all(unanswered);
      server.closeAllConnections();
    },
  };
}

/** node:http would need Deno's permission for the address behind a name such as `localhost`, and not for the name. */
function listenByName(server: Server, hostname: string, port: number): Deno.TcpListener {
  const listener = Deno.listen({ hostname, port });
  server.emit("listening");
  async function accept(): Promise<void> {
    for await (const connection of listener) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      connection.setNoDelay();
      const socket = Object.assign(Duplex.fromWeb(connection as never), {
        remoteAddress: connection.remoteAddr.hostname,
        setTimeout(ms: number): void {
          clearTimeout(timer);
          if (ms > 0) timer = setTimeout(() => socket.destroy(), ms).unref();
        },
      });
      server.emit("connection", socket);
    }
  }
  // Running out of file handles must not end the listening.
  const keepAccepting = (): void =>
    void accept().catch((error) => {
      server.emit("error", error);
      setTimeout(keepAccepting, 1_000);
    });
  keepAccepting();
  return listener;
}

async function answer(
  handler: Handler,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  stallMs: number,
): Promise<Response> {
  const closed = new AbortController();
  outgoing.on("close", () => outgoing.writableFinished || closed.abort());
  const { method, url, headers, socket } = incoming;
  let request;
  try {
    request = new Request(url!.startsWith("/") ? new URL(`http://${headers.host}`).origin + url : url!, {
      method,
      headers: headers as Record<string, string>,
      body: method === "GET" || method === "HEAD" ? null : ReadableStream.from(bodyOf(incoming, stallMs)),
      signal: closed.signal,
    });
  } catch {
    return refusal(400, "The request's method, address or headers are malformed.");
  }
  try {
    return await handler(request, socket.remoteAddress ?? "");
  } catch (error) {
    const { name } = error as Error;
    if (!closed.signal.aborted) log(`An HTTP request failed with ${name} ${framesOf(error as Error)[0]}`);
    return refusal(500, "The request failed because of a fault in this server.");
  }
}

/** Reads only as fast as the handler asks, and closes the connection of a client that stalls or dribbles. */
async function* bodyOf(incoming: IncomingMessage, stallMs: number): AsyncGenerator<Uint8Array> {
  const chunks = incoming.iterator({ destroyOnReturn: false });
  try {
    for (let allowedMs = stallMs;;) {
      const asked = performance.now();
      const timer = setTimeout(() => incoming.socket.destroy(), allowedMs);
      const { done, value } = await chunks.next().finally(() => clearTimeout(timer));
      if (done) return;
      allowedMs = Math.min(stallMs, allowedMs - (performance.now() - asked) + value.length / MIN_BYTES_PER_MS);
      yield value;
    }
  } finally {
    await chunks.return!();
  }
}

async function send(response: Response, outgoing: ServerResponse, stallMs: number): Promise<void> {
  outgoing.statusCode = response.status;
  for (const [name, value] of response.headers) outgoing.appendHeader(name, value);
  if (response.body && response.headers.get("content-type")?.startsWith("text/event-stream")) {
    outgoing.flushHeaders();
    const reader = response.body.getReader();
    outgoing.on("close", () => reader.cancel().catch(() => {}));
    return await pipeline(async function* () {
      for (let next; !(next = await reader.read()).done;) yield next.value;
    }, outgoing);
  }
  const bytes = await response.bytes();
  // For a client that does not read its answer.
  outgoing.setTimeout(stallMs);
  outgoing.end(bytes);
}
