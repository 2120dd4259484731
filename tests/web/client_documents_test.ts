import assert from "node:assert/strict";
import { connectSandbox } from "../../src/sandbox/client.ts";
import { serveSandbox } from "../../src/sandbox/host.ts";
import { FETCH_CLIENT_DOCUMENT } from "../../src/web/jobs.ts";

Deno.test("the job gets a small document without following a redirect, and its worker only the known hosts", async () => {
  const paths = [];
  await using site = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    paths.push(new URL(url).pathname);
    if (url.endsWith("/moved")) return Response.redirect(new URL("/elsewhere", url));
    return new Response(url.endsWith("/large") ? "x".repeat(100_000) : "{}");
  });
  const origin = `http://127.0.0.1:${site.addr.port}`;
  const limits = { signal: new AbortController().signal, budget: { ms: 20_000 } };
  const fetchDocument = await FETCH_CLIENT_DOCUMENT.load();
  assert.deepEqual(await fetchDocument(`${origin}/small`, limits), { status: 200, bytes: new Uint8Array([123, 125]) });
  await assert.rejects(fetchDocument(`${origin}/large`, limits), /too large/);
  await assert.rejects(fetchDocument(`${origin}/moved`, limits));

  const { port1, port2 } = new MessageChannel();
  const entry = new URL("../../src/job_main.ts", import.meta.url);
  const host = serveSandbox(port1, { entry, allowedHosts: [new URL(origin).host] });
  await assert.rejects(connectSandbox(port2).run(FETCH_CLIENT_DOCUMENT, `${origin}/denied`, limits), /NotCapable/);
  host.close();
  port2.close();
  assert.deepEqual(paths, ["/small", "/large", "/moved"]);
});
