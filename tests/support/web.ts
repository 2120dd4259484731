import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";

/**
 * A web site on loopback: `await using site = serveSite({ "/a": html(...), "/b": (request) => new Response(...) })`.
 * Any other path is a 404. `requests` lists the paths asked for. With a certificate it speaks HTTPS.
 */
export function serveSite(routes = {}, { cert, key } = {}) {
  const requests = [];
  const closing = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, cert, key, signal: closing.signal, onListen() {} };
  const server = Deno.serve(options, (request) => {
    const path = new URL(request.url).pathname;
    requests.push(path);
    return (routes[path] ?? routes["*"])?.(request) ?? new Response("Not here", { status: 404 });
  });
  const host = `127.0.0.1:${server.addr.port}`;
  return {
    host,
    port: server.addr.port,
    routes,
    requests,
    url: (path) => `${cert ? "https" : "http"}://${host}${path}`,
    async [Symbol.asyncDispose]() {
      closing.abort();
      await server.finished;
    },
  };
}

/** A port that must never be reached. It counts connections, so even one that sends no request is seen. */
export function serveTripwire() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const host = `127.0.0.1:${listener.addr.port}`;
  const tripwire = {
    host,
    port: listener.addr.port,
    connections: 0,
    url: (path) => `http://${host}${path}`,
    async [Symbol.asyncDispose]() {
      listener.close();
      await accepting;
    },
  };
  const accepting = (async () => {
    for await (const connection of listener) {
      tripwire.connections++;
      connection.close();
    }
  })();
  return tripwire;
}

export const file = (body, type, headers = {}) => () =>
  new Response(body, { headers: { "content-type": type, ...headers } });
export const html = (body) => file(body, "text/html; charset=utf-8");
export const redirect = (location) => () => new Response(null, { status: 302, headers: { location } });

/** A body that sends `chunk` every few milliseconds for as long as anyone reads. */
export const endless = (chunk, type) => () => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
  const body = new ReadableStream({ pull: (stream) => (stream.enqueue(Buffer.from(chunk)), pause()) });
  return new Response(body, { headers: { "content-type": type } });
};

export const PROSE =
  "The kettle, filled with fresh water, comes to the boil while the leaves wait in the warmed pot. " +
  "After four minutes, or five for a broken leaf, the tea is poured through a strainer into thin cups. ";

/** A page with a site's usual furniture around an article that holds `body`. */
export function articlePage(body, { title = "How to brew a pot of tea", head = "" } = {}) {
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body>
    <nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
    <article><p>${PROSE.repeat(2)}</p>${body}<p>${PROSE.repeat(2)}</p></article>
    <footer>Subscribe to our newsletter</footer></body></html>`;
}

/** A valid grey PNG. Different widths give different bytes. */
export function png(width = 2, height = 2, pixels = Buffer.alloc((width + 1) * height)) {
  const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([uint32(data.length), body, uint32(crc32(body))]);
  };
  return new Uint8Array(Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(pixels)),
    chunk("IEND", Buffer.alloc(0)),
  ]));
}

export const WEBP = new Uint8Array(
  Buffer.from("RIFF\x1a\0\0\0WEBPVP8L\r\0\0\0/\0\0\0\x10\x07\x10\x11\x11\x88\x88\xfe\x07\0", "latin1"),
);
export const SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><circle cx="2" cy="2" r="2"/></svg>';
