// A loopback proxy that keeps connections alive, as real ones do, and spoils what a test tells it to.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** What a `fault` returns to close the connection without an answer. */
export const HANG_UP = Symbol("hang up");

const HOP_HEADERS = ["host", "connection", "keep-alive", "content-length", "transfer-encoding", "content-encoding"];
const endToEnd = (headers) => [...headers].filter(([name]) => !HOP_HEADERS.includes(name));

/**
 * Set `fault(request, forward)` to return a Response or HANG_UP in place of the back end's answer. `forward()` passes the
 * request on; it is done anyway where `fault` returns nothing. `writes` lists all that were passed on but the GETs.
 */
export async function faultyProxy(target) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = endToEnd(Object.entries(incoming.headers));
    let answer;
    try {
      const body = await buffer(incoming);
      const forward = () => {
        if (method !== "GET" && !answer) proxy.writes.push(`${method} ${path}`);
        return answer ??= fetch(new URL(path, target), { method, headers, body: body.length > 0 ? body : undefined })
          .then(async (response) => new Response(response.status === 204 ? null : await response.bytes(), response));
      };
      const response = await proxy.fault?.({ method, path, isWrite: method !== "GET" }, forward) ?? await forward();
      if (response === HANG_UP) return void incoming.socket.destroy();
      outgoing.writeHead(response.status, Object.fromEntries(endToEnd(response.headers))).end(await response.bytes());
    } catch {
      incoming.socket.destroy();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const proxy = {
    url: `http://127.0.0.1:${server.address().port}`,
    writes: [],
    fault: undefined,
    [Symbol.asyncDispose]() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}
