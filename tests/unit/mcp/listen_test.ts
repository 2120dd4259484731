import assert from "node:assert/strict";
import { connect } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { listen } from "../../../src/mcp/http/listen.ts";

const head = (path, length) => `POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Length: ${length}\r\n\r\n`;

for (const host of ["127.0.0.1", "localhost"]) {
  Deno.test(`on ${host}, a connection that stalls anywhere is closed, and a slow call is not`, async () => {
    let slowCalls = 0;
    const listener = await listen({ host, port: 0, stallMs: 1_000 }, async (request) => {
      if (request.url.endsWith("/refused")) return new Response("no", { status: 401 });
      if (request.url.endsWith("/slow")) await delay(2_500, slowCalls++);
      return new Response(await request.text().catch(() => "cut"));
    });
    /** Resolves to all that the server sent, once it has closed the connection. */
    const sendAndStall = (start, dribble) =>
      new Promise((resolve) => {
        let received = "";
        const socket = connect(listener.port, host, () => start && socket.write(start));
        const timer = setInterval(() => dribble && socket.write(dribble), 100);
        socket.on("data", (bytes) => received += bytes).on("error", () => {});
        socket.on("close", () => resolve(received, clearInterval(timer)));
      });
    const [refused, slow, malformed] = await Promise.all([
      sendAndStall(head("/refused", 30_000_000), "x"),
      sendAndStall(`${head("/slow", 4)}done`),
      sendAndStall("GET / HTTP/1.1\r\nHost: a b\r\n\r\n"),
      sendAndStall(""),
      sendAndStall("POST / HTTP/1.1\r\nX: ", "x"),
      sendAndStall(`${head("/", 30_000_000)}x`),
      sendAndStall(head("/", 30_000_000), "x"),
    ]);
    assert.match(refused, /^HTTP\/1.1 401/);
    assert.match(slow, /^HTTP\/1.1 200.*done$/s);
    assert.match(malformed, /^HTTP\/1.1 400/);
    // The time limits of one request do not carry over to the next on the same connection.
    for (const path of ["/", "/slow"]) {
      const answer = await fetch(`http://${host}:${listener.port}${path}`, { method: "POST", body: "done" });
      assert.equal(await answer.text(), "done");
    }
    assert.equal(slowCalls, 2);
    await listener.close();
  });
}
