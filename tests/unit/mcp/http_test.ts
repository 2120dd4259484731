import assert from "node:assert/strict";
import { REQUEST_BYTES } from "../../../src/lib/limits.ts";
import { mcpHandler } from "../../../src/mcp/http.ts";
import { McpEndpoint } from "../../../src/mcp/http/endpoint.ts";
import { authorizer } from "../../../src/mcp/http/guards.ts";
import { createMcpServer } from "../../../src/mcp/server.ts";
import { modern, toolCall, until } from "../../support/process.ts";

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };

/** The message in a JSON response, or in a stream of one event. */
const messageOf = async (response) => JSON.parse(/^(?:data: )?(\{.*)$/m.exec(await (await response).text())[1]);

/** The handler in front of an app whose tool `slow` never ends. Any other tool returns what it was given. */
function serve(settings = {}, viaOAuth = undefined) {
  const signals = [];
  const call = (name, args, { signal, client }) => {
    if (name !== "slow") return { content: [{ type: "text", text: JSON.stringify({ name, args, client }) }] };
    signals.push(signal);
    return new Promise(() => {});
  };
  const endpoint = new McpEndpoint(() => createMcpServer({ instructions: "", has: () => false, call }));
  const all = { host: "127.0.0.1", allowedHosts: [], allowedOrigins: [], ...settings };
  const handler = mcpHandler(endpoint, all, authorizer(all, { id: "owner" }, viaOAuth));
  const send = ({ url = "http://127.0.0.1:6969/mcp", method = "POST", message = PING, body, peer, ...headers } = {}) =>
    handler(
      new Request(url, {
        method,
        headers: { "content-type": "application/json", "accept": "application/json, text/event-stream", ...headers },
        body: method === "POST" ? body ?? JSON.stringify(message) : undefined,
      }),
      peer ?? "127.0.0.1",
    );
  return { send, signals, endpoint, status: async (options) => (await send(options)).status };
}

Deno.test("only the exact token passes, and /health needs none", async () => {
  const { send, status } = serve({ token: "a+b/c=" });
  for (const authorization of ["", "Bearer", "Bearer a+b/c", "Bearer a+b/c==", "Bearer A+B/C=", "Basic a+b/c="]) {
    assert.equal(await status({ authorization }), 401, authorization);
  }
  assert.match((await send()).headers.get("www-authenticate"), /^Bearer/);
  const passed = await send({ authorization: "bearer a+b/c=", url: "http://nas.local/mcp" });
  assert.deepEqual(await passed.json(), { jsonrpc: "2.0", id: 1, result: {} });
  assert.equal(passed.headers.get("mcp-session-id"), null);
  assert.equal(await status({ method: "GET", url: "http://nas.local/health" }), 200);
  assert.equal(await status({ method: "GET", url: "http://nas.local/" }), 404);
  assert.equal(await status({ method: "GET", authorization: "Bearer a+b/c=" }), 405);
});

Deno.test("a foreign Origin gets 403 even with the token, and a listed one gets CORS", async () => {
  const { send, status } = serve({ token: "t", allowedOrigins: ["https://chat.example"] });
  const authorization = "Bearer t";
  for (const origin of ["https://other.example", "null", "http://127.0.0.1:3000", "http://chat.example"]) {
    assert.equal(await status({ authorization, origin }), 403, origin);
  }
  assert.equal(
    await status({ authorization, origin: "http://rebound.example", url: "http://rebound.example/mcp" }),
    403,
  );
  assert.equal(await status({ authorization, origin: "http://127.0.0.1:6969" }), 200);

  const origin = "https://chat.example";
  const preflight = await send({ method: "OPTIONS", origin, "access-control-request-headers": "authorization" });
  assert.deepEqual([preflight.status, preflight.headers.get("access-control-allow-headers")], [204, "authorization"]);
  assert.equal((await send({ authorization, origin })).headers.get("access-control-allow-origin"), origin);
  assert.equal(await status({ origin }), 401);
});

Deno.test("without a token the Host must be loopback or listed", async () => {
  const { status } = serve({ allowedHosts: ["nas.local"] });
  const expected = { "localhost:1": 200, "[::1]": 200, "NAS.local:6969": 200, "localhost.example": 403, "nas": 403 };
  for (const [host, code] of Object.entries(expected)) assert.equal(await status({ url: `http://${host}/mcp` }), code);
});

Deno.test("a body past the limit is refused, whether declared or streamed without end", async () => {
  const { send, status } = serve();
  assert.equal(await status({ "content-length": String(REQUEST_BYTES + 1) }), 413);
  const chunk = new Uint8Array(1 << 20);
  const refused = await send({ body: new ReadableStream({ pull: (stream) => stream.enqueue(chunk) }) });
  assert.equal(refused.status, 413);
  assert.match((await refused.json()).error.message, /35 MB/);
  for (const body of ["{", "null", '{"id":1}']) assert.equal(await status({ body }), 400, body);
});

for (const [era, inEra] of [[2025, (message) => message], [2026, modern]]) {
  Deno.test(`a ${era} cancellation ends that client's call and no other's`, async () => {
    const { send, signals, endpoint } = serve({}, (id) => ({ id }));
    const message = inEra(toolCall(0, "slow", {}));
    const answers = [];
    for (const grant of ["mine", "theirs", "twins", "twins"]) {
      answers.push(send({ message, authorization: `Bearer ${grant}` }));
      await until(() => signals.length === answers.length);
    }
    const cancel = inEra({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0 } });
    // A hosted client's next request can come from another address.
    for (const authorization of ["Bearer twins", "Bearer mine"]) {
      assert.equal((await send({ message: cancel, authorization, peer: "192.0.2.1" })).status, 202);
    }
    assert.match((await messageOf(answers[0])).error.message, /Cancelled/);
    assert.deepEqual(signals.map(({ aborted }) => aborted), [true, false, false, false]);
    await endpoint.close();
    for (const answer of answers.slice(1)) assert.match((await messageOf(answer)).error.message, /shutting down/);
  });
}

Deno.test("a client that does not name a stream in Accept gets JSON, even if it asks for progress", async () => {
  const { send } = serve();
  const message = { ...toolCall(1, "echo", {}), params: { name: "echo", _meta: { progressToken: 1 } } };
  for (const accept of ["application/json", "*/*", "", "Application/JSON; charset=utf-8"]) {
    for (const each of [message, modern(message)]) {
      assert.match((await (await send({ message: each, accept })).json()).result.content[0].text, /echo/, accept);
    }
  }
  assert.match((await send({ accept: "text/event-stream" })).headers.get("content-type"), /event-stream/);
});

Deno.test("large bodies take turns, and small ones pass meanwhile", async () => {
  const { send, status, signals, endpoint } = serve();
  const body = JSON.stringify(toolCall(1, "slow", { padding: "x".repeat(1 << 20) }));
  const large = () => send({ body, "content-length": String(REQUEST_BYTES / 2) });
  const answers = [large(), large(), large()];
  await until(() => signals.length === 2);
  assert.equal(await status(), 200);
  assert.equal(signals.length, 2);
  endpoint.cancelCallsOf("owner");
  await until(() => signals.length === 3);
  await endpoint.close();
  const messages = await Promise.all(answers.map(async (answer) => (await messageOf(answer)).error.message));
  assert.match(messages.join(), /revoked.*revoked.*shutting down/);
});

Deno.test("a grant that is revoked while its body arrives runs nothing", async () => {
  let result = { id: "phone" };
  const { status, signals } = serve({}, () => result);
  async function* slowly() {
    await new Promise((resolve) => setTimeout(resolve, 300));
    result = { status: 401, message: "Revoked." };
    yield new TextEncoder().encode(JSON.stringify(toolCall(1, "slow", {})));
  }
  assert.deepEqual([await status({ body: ReadableStream.from(slowly()) }), signals.length], [401, 0]);
});

Deno.test("the body decides the era, whichever the version header names", async () => {
  const { send } = serve();
  for (const header of [undefined, "2025-06-18", "2025-11-25", "2026-07-28"]) {
    const version = header && { "mcp-protocol-version": header };
    const answer = async (message, headers) => (await messageOf(send({ message, ...version, ...headers }))).result;

    const old = await answer(toolCall(1, "écho", null));
    assert.deepEqual(old, { content: [{ type: "text", text: '{"name":"écho","args":{}}' }] }, header);
    const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "0" } };
    assert.equal((await answer({ ...PING, method: "initialize", params })).protocolVersion, "2025-11-25");

    const routing = header === "2026-07-28" && { "mcp-method": "tools/call", "mcp-name": "=?base64?w6ljaG8=?=" };
    const { resultType, content } = await answer(modern(toolCall(1, "écho", null)), routing);
    assert.deepEqual([resultType, content[0].text], ["complete", '{"name":"écho","args":{},"client":"test"}'], header);
  }
});

Deno.test("an unknown revision, a malformed method, and a 2026 header that names another tool than the body, are refused", async () => {
  const { send, status } = serve();
  assert.equal(await status({ "mcp-protocol-version": "2099-01-01" }), 400);
  const message = modern(toolCall(1, "echo", {}), "2099-01-01");
  const future = await send({ message, "mcp-protocol-version": "2099-01-01" });
  assert.deepEqual((await future.json()).error.data.supported, ["2026-07-28"]);
  for (const odd of ["a\nb\ud800", { toString: 1 }]) {
    assert.equal(await status({ message: modern({ ...PING, method: odd }) }), 400);
  }
  const headers = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "other" };
  assert.equal(await status({ message: modern(toolCall(1, "echo", {})), ...headers }), 400);
});
