// What lies between the servers and the back ends: proxies that fail on request, and a clock that they all follow.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

export function movingClock() {
  const jumps = [];
  return {
    aheadMs: 0,
    advance(ms) {
      this.aheadMs += ms;
      jumps.push({ at: Date.now(), aheadMs: this.aheadMs });
    },
    /** What this clock showed at a moment of real time. */
    at: (time = Date.now()) => new Date(time + (jumps.findLast(({ at }) => at < time)?.aheadMs ?? 0)),
  };
}

const page = (status) => ({ status, headers: { "content-type": "text/html" }, body: "<html>Gateway</html>" });
const spoilt = (spoil) => async (forward) => {
  const answer = await forward();
  return { ...answer, body: spoil(answer.body) };
};

/** Each gets the way to pass the request on, and gives the answer. Without one the connection is closed. */
export const FAULTS = {
  "answer dropped": async (forward) => void await forward(),
  "504 afterwards": async (forward) => (await forward(), page(504)),
  "foreign page afterwards": async (forward) => (await forward(), page(200)),
  "answer cut": spoilt((body) => body.subarray(0, body.length >> 1)),
  "answer emptied": spoilt(() => ""),
  "request dropped": () => undefined,
  "429": () => ({ ...page(429), headers: { "retry-after": "0" } }),
};

const HOP_HEADERS = ["host", "connection", "keep-alive", "content-length", "content-encoding", "transfer-encoding"];
const endToEnd = (entries) => Object.fromEntries([...entries].filter(([name]) => !HOP_HEADERS.includes(name)));

/** A back end's own clock cannot be set, so its dates are moved on their way. */
function onClock({ status, headers, body }, path, clock) {
  const moved = (_, date) =>
    `"utcDateModified":"${clock.at(Date.parse(date.replace(" ", "T"))).toISOString().replace("T", " ")}"`;
  const isEntity = headers["content-type"]?.includes("json") && !path.endsWith("/content");
  return {
    status,
    headers: { ...headers, date: clock.at().toUTCString() },
    body: isEntity ? Buffer.from(body.toString().replace(/"utcDateModified":"([^"]+)"/g, moved)) : body,
  };
}

/** A proxy on loopback. `faultFor(method, path)` may give one of FAULTS, or the like, for a request. */
export async function startProxy(target, clock, faultFor) {
  const server = createServer(async (request, response) => {
    const { method, url: path } = request;
    async function forward() {
      const body = method === "GET" ? undefined : await buffer(request);
      const answer = await fetch(target + path, { method, headers: endToEnd(Object.entries(request.headers)), body });
      const bytes = Buffer.from(await answer.arrayBuffer());
      return onClock({ status: answer.status, headers: endToEnd(answer.headers), body: bytes }, path, clock);
    }
    const fault = faultFor(method, path);
    const answer = await (fault ? fault(forward) : forward());
    if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
    else request.socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
