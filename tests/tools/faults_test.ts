import assert from "node:assert/strict";
import { ALL_RIGHTS, connect } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";

/** A loopback server that gives every request the same kind of answer. */
function serve(answer) {
  const seen = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    seen.push(request.url);
    return answer(request);
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, seen, [Symbol.asyncDispose]: () => server.shutdown() };
}

/** A loopback listener that reads and never answers, and tells when a request has come and when its sender has hung up. */
function silent() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const [asked, hungUp] = [Promise.withResolvers(), Promise.withResolvers()];
  (async () => {
    for await (const socket of listener) {
      socket.readable.pipeTo(new WritableStream({ write: asked.resolve })).finally(hungUp.resolve).catch(() => {});
    }
  })();
  const url = `http://127.0.0.1:${listener.addr.port}`;
  return { url, asked: asked.promise, hungUp: hungUp.promise, [Symbol.dispose]: () => listener.close() };
}

const client = (url, more) => connect({ trilium: { url, token: "secret-token", ...more }, rights: ALL_RIGHTS });

Deno.test("an id that would climb out of its route is refused before any request", async () => {
  await using t = await notebook({ standIn: true });
  const { requests } = t.trilium.standIn;
  const before = requests.length;
  await t.fails("delete_note", { noteId: "../attributes/abc" }, /not an id/);
  await t.fails("get_note", { noteId: "../calendar/days/2031-01-01" }, /not an id/);
  await t.fails("get_branch", { branchId: "%2e%2e" }, /not an id/);
  await t.fails("create_attribute", { noteId: "root", type: "relation", name: "a", value: "../x" }, /not an id/);
  assert.deepEqual(requests.slice(before).filter(({ path }) => path !== "/etapi/notes/root"), []);
});

Deno.test("wrong arguments are named, with the right ones", async () => {
  await using t = await notebook({ standIn: true });
  await t.fails("get_note_content", { id: "root" }, /Unknown argument "id".*noteId, offset/);
  await t.fails("get_note", {}, /noteId is required/);
  await t.fails("get_note", { noteId: "root", note_id: "other" }, /twice/);
  await t.fails("edit_note", { noteId: "root", edits: [{ find: "a", with: "b" }] }, /"with".*find, replace, all/);
  await t.fails("get_tree", { depth: "deep" }, /depth/);
  await t.fails("no_such_tool", {}, /no tool/);
});

Deno.test("Trilium being down names TRILIUM_URL", async () => {
  const gone = serve(() => new Response());
  await gone[Symbol.asyncDispose]();
  await using mcp = await client(gone.url);
  await mcp.fails("get_note", { noteId: "root" }, /connection was refused.*TRILIUM_URL/);
});

Deno.test("a wrong token names TRILIUM_TOKEN", async () => {
  await using t = await notebook();
  await using mcp = await client(t.trilium.url);
  const { text } = await mcp.fails("get_note", { noteId: "root" }, /TRILIUM_TOKEN/);
  assert.ok(!text.includes("secret-token"));
});

Deno.test("a login page is not taken for Trilium, and a redirect is not followed", async () => {
  await using login = serve(() => new Response("<html>Sign in</html>", { headers: { "content-type": "text/html" } }));
  await using behindLogin = await client(login.url);
  await behindLogin.fails("get_note_content", { noteId: "root" }, /login page.*TRILIUM_URL/);
  await behindLogin.fails("create_backup", { backupName: "now" }, /login page/);

  login.seen.length = 0;
  await using proxy = serve(() => Response.redirect(`${login.url}/sso?next=1`, 307));
  await using redirected = await client(proxy.url);
  await redirected.fails("get_application_information", {}, /redirect.*TRILIUM_URL/);
  assert.deepEqual(login.seen, []);
});

Deno.test("a timeout names TIMEOUT_MS and closes the request", async () => {
  using server = silent();
  await using mcp = await client(server.url, { timeoutMs: 300 });
  await mcp.fails("get_application_information", {}, /did not answer within 300 ms.*TIMEOUT_MS/);
  await server.hungUp;
});

Deno.test("a cancelled call closes its request", async () => {
  for (const [name, args] of [["get_note", {}], ["update_note_content", { content: "x" }]]) {
    using server = silent();
    await using mcp = await client(server.url, { timeoutMs: 3_600_000 });
    const controller = new AbortController();
    const call = mcp.call(name, { noteId: "root", ...args }, { signal: controller.signal });
    await server.asked;
    controller.abort();
    await assert.rejects(call);
    await server.hungUp;
  }
});

Deno.test("a read is retried after a connection fault, a few times, and never after a 500", async () => {
  let connections = 0;
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (const socket of listener) {
      connections++;
      await socket.read(new Uint8Array(4_096));
      socket.close();
    }
  })();
  await using mcp = await client(`http://127.0.0.1:${listener.addr.port}`);
  await mcp.fails("get_application_information", {}, /connection failed/);
  assert.equal(connections, 3);

  await using broken = serve(() => Response.json({ status: 500, code: "GENERIC", message: "boom" }, { status: 500 }));
  await using other = await client(broken.url);
  await other.fails("get_application_information", {}, /500 GENERIC: boom/);
  assert.equal(broken.seen.length, 1);
});
