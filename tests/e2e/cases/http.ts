import assert from "node:assert/strict";
import {
  connectHttp,
  hold,
  HTTP_TOKEN,
  modern,
  run,
  spawnHttp,
  toolCall,
  triliumEnv,
  until,
} from "../../support/process.ts";
import { standIn, WRITABLE } from "./main_job.ts";
import { isPut, pause } from "./stdio.ts";

function post(url, message, { token = HTTP_TOKEN, signal } = {}) {
  const headers = {
    "authorization": `Bearer ${token}`,
    "content-type": "application/json",
    "accept": "application/json, text/event-stream",
  };
  return fetch(url, { method: "POST", headers, body: JSON.stringify(message), signal });
}

export function httpCases(test) {
  test("wants the token, passes its health check, and names a port that is taken", async (program) => {
    await using trilium = await standIn();
    await using server = await spawnHttp(program, { env: triliumEnv(trilium) });
    const refused = await post(server.url, toolCall(1, "get_note", { noteId: "root" }), { token: "wrong" });
    assert.equal(refused.status, 401);
    await refused.body.cancel();
    assert.deepEqual(trilium.standIn.requests, []);

    const PORT = new URL(server.url).port;
    assert.equal((await run(program, { args: ["health"], env: { HOST: "0.0.0.0", PORT } })).code, 0);
    const second = await run(program, { args: ["--http", "--no-auth"], env: triliumEnv(trilium, { PORT }) });
    assert.equal(second.code, 1);
    assert.match(second.stderr, /^trilium-mcp: Cannot listen on .* Choose another PORT\.\n$/);
  });

  test("closes the request of a call that is cancelled or dropped over HTTP", async (program) => {
    await using trilium = await standIn();
    await using server = await spawnHttp(program, { env: triliumEnv(trilium) });
    await using mcp = await connectHttp(server.url);
    const call = toolCall(0, "get_note", { noteId: "root" });
    const streamed = { ...call, params: { ...call.params, _meta: { progressToken: 1 } } };
    const padded = { ...call, params: { ...call.params, _meta: { padding: "x".repeat(5_000) } } };
    const ways = [
      (signal) => mcp.call("get_note", { noteId: "root" }, { signal }),
      ...[call, streamed, padded, modern(call)].map((message) => (signal) =>
        post(server.url, message, { signal }).then((response) => response.text())
      ),
    ];
    for (const start of ways) {
      const held = hold(trilium.standIn, () => true);
      const controller = new AbortController();
      const rejected = assert.rejects(start(controller.signal));
      await server.waitFor(() => held.arrived);
      const began = Date.now();
      controller.abort();
      await rejected;
      await until(() => held.closed);
      assert.ok(Date.now() - began < 25_000, `It was the timeout that closed request ${ways.indexOf(start)}.`);
    }
  });

  test("sends progress over HTTP", async (program) => {
    await using trilium = await standIn();
    const noteIds = await Promise.all(["a", "b", "c"].map((title) => trilium.note("root", title)));
    await using server = await spawnHttp(program, { env: triliumEnv(trilium, WRITABLE) });
    await using mcp = await connectHttp(server.url);
    const seen = [];
    await mcp.ok("set_attributes", { noteIds, attributes: [{ name: "done" }] }, { onprogress: (p) => seen.push(p) });
    assert.ok(seen.length > 0 && seen.every(({ total }) => total === 3), JSON.stringify(seen));
  });

  test("finishes a write on SIGTERM over HTTP, and does not wait for a read", async (program) => {
    await using trilium = await standIn();
    const noteId = await trilium.note("root", "Log", "<p>start</p>");
    await using server = await spawnHttp(program, { env: triliumEnv(trilium, WRITABLE) });
    const stuck = hold(trilium.standIn, () => true);
    const read = post(server.url, toolCall(1, "get_application_information", {}));
    await server.waitFor(() => stuck.arrived);
    const held = hold(trilium.standIn, isPut);
    const write = post(server.url, toolCall(2, "append_to_note", { noteId, content: "kept" }));
    await server.waitFor(() => held.arrived);
    server.signal("SIGTERM");
    await pause();
    held.release();
    assert.match((await (await write).json()).result.content[0].text, /operationId/);
    assert.match((await (await read).json()).error.message, /shutting down/);
    assert.equal((await server.exited).code, 0);
    assert.equal(await trilium.content(noteId), "<p>start</p><p>kept</p>");
  }, { signals: true });
}
