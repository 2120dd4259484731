import assert from "node:assert/strict";
import { REQUEST_BYTES } from "../../../src/lib/limits.ts";
import { environment, hold, modern, spawn, toolCall, triliumEnv, until } from "../../support/process.ts";
import { standIn, WRITABLE } from "./main_job.ts";

export const isPut = (request) => request.method === "PUT";
export const pause = () => new Promise((resolve) => setTimeout(resolve, 200));

export function stdioCases(test) {
  test("answers all it was sent, then exits when stdin closes", async (program) => {
    await using trilium = await standIn();
    const noteId = await trilium.note("root", "Log", "<p>start</p>");
    await using server = spawn(program, { env: triliumEnv(trilium, WRITABLE) });
    const calls = [0, 1, 2, 3].map((id) => toolCall(id, "append_to_note", { noteId, content: `secret line ${id}` }));
    // CRLF, an empty line, and no line break at the end.
    await server.write(calls.map((call) => JSON.stringify(call)).join("\r\n\n"));
    await server.closeInput();
    const { code, stderr } = await server.exited;
    assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
    assert.deepEqual(server.messages().map(({ id }) => id).sort(), [0, 1, 2, 3]);
    assert.equal((await trilium.content(noteId)).match(/secret line \d/g).length, 4);
  });

  test("finishes a 2026 client's write when stdin closes, and ends its subscription", async (program) => {
    await using trilium = await standIn();
    const noteId = await trilium.note("root", "Log", "<p>start</p>");
    await using server = spawn(program, { env: triliumEnv(trilium, WRITABLE) });
    const notifications = { toolsListChanged: true };
    await server.send(modern({ id: "listen", method: "subscriptions/listen", params: { notifications } }));
    await server.send(modern(toolCall(0, "append_to_note", { noteId, content: "kept" })));
    await server.closeInput();
    assert.equal((await server.exited).code, 0);
    for (const id of [0, "listen"]) assert.equal((await server.answer(id)).result.resultType, "complete");
    assert.equal(await trilium.content(noteId), "<p>start</p><p>kept</p>");
  });

  test("answers an unknown method, bad lines and an oversized request with errors, and goes on", async (program) => {
    await using trilium = await standIn();
    await using server = spawn(program, { env: triliumEnv(trilium, WRITABLE) });
    await server.send({ id: "probe", method: "notes/unknown", params: {} });
    assert.equal((await server.answer("probe")).error.code, -32601);
    await server.write('{"broken\n{"id":7}\n');
    assert.equal((await server.answer(null)).error.code, -32700);
    assert.equal((await server.answer(7)).error.code, -32600);

    const { id, ...rest } = toolCall(8, "create_note", { title: "x", content: "x".repeat(REQUEST_BYTES) });
    await server.send({ ...rest, id });
    assert.match((await server.answer(8)).error.message, /larger than 35 MB/);
    await server.send({ id: 9, method: "ping" });
    assert.deepEqual((await server.answer(9)).result, {});
    assert.deepEqual(trilium.standIn.requests, []);
  });

  test("takes null for no arguments, and refuses a call without a name as invalid", async (program) => {
    await using trilium = await standIn();
    await using server = spawn(program, { env: triliumEnv(trilium) });
    await server.send(toolCall(1, "get_application_information", null));
    assert.match((await server.answer(1)).result.content[0].text, /appVersion/);
    await server.send(toolCall(2, "get_note", 7));
    assert.match((await server.answer(2)).error.message, /^Invalid tools\/call request.*arguments/s);
    for (const [id, params] of [[3, {}], [4, undefined], [5, { name: 7 }]]) {
      await server.send({ id, method: "tools/call", params });
      const { code, message } = (await server.answer(id)).error;
      assert.equal(code, -32602);
      assert.match(message, /needs the tool's name/);
    }
  });

  test("takes a message of 16 MB", async (program) => {
    await using trilium = await standIn();
    const parentNoteId = await trilium.sandbox();
    await using server = spawn(program, { env: triliumEnv(trilium, WRITABLE) });
    const file = { noteType: "file", mime: "application/zip", encoding: "base64", content: "QUJD".repeat(4_000_000) };
    await server.send(toolCall(1, "create_note", { parentNoteId, title: "big.zip", ...file }));
    const { result } = await server.answer(1);
    assert.ok(!result.isError, result.content[0].text);
    const [noteId] = (await trilium.etapi("GET", `notes/${parentNoteId}`)).childNoteIds;
    assert.ok(await trilium.content(noteId) === "ABC".repeat(4_000_000));
  });

  test("closes the request of a cancelled call, and does not wait for it at the end", async (program) => {
    await using trilium = await standIn();
    await using server = spawn(program, { env: triliumEnv(trilium) });
    for (const requestId of [1, 0, ""]) {
      const held = hold(trilium.standIn, () => true);
      await server.send(toolCall(requestId, "get_note", { noteId: "root" }));
      await server.waitFor(() => held.arrived);
      await server.send({ method: "notifications/cancelled", params: { requestId, reason: "Not needed" } });
      await until(() => held.closed);
    }
    await server.closeInput();
    assert.deepEqual(await server.exited, { code: 0, stdout: "", stderr: "" });
  });

  test("finishes a write and exits when the client closes stdout", async ({ command: [executable, ...args], ...own }) => {
    await using trilium = await standIn();
    const noteId = await trilium.note("root", "Log", "<p>start</p>");
    const held = hold(trilium.standIn, isPut);
    const env = environment({ ...own.env, ...triliumEnv(trilium, WRITABLE) });
    const options = { args, env, clearEnv: true, cwd: own.cwd, stdin: "piped", stdout: "piped" };
    await using child = new Deno.Command(executable, options).spawn();
    await child.stdout.cancel();
    const input = child.stdin.getWriter();
    const send = (message) => input.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`));
    await send(toolCall(1, "append_to_note", { noteId, content: "kept" }));
    await until(() => held.arrived);
    await send({ jsonrpc: "2.0", id: 2, method: "ping" });
    await pause();
    held.release();
    assert.equal((await child.status).code, 0);
    await input.close().catch(() => {});
    assert.equal(await trilium.content(noteId), "<p>start</p><p>kept</p>");
  });

  test("finishes and answers a write on SIGTERM over stdio", async (program) => {
    await using trilium = await standIn();
    const noteId = await trilium.note("root", "Log", "<p>start</p>");
    const held = hold(trilium.standIn, isPut);
    await using server = spawn(program, { env: triliumEnv(trilium, WRITABLE) });
    await server.send(toolCall(1, "append_to_note", { noteId, content: "kept" }));
    await server.waitFor(() => held.arrived);
    server.signal("SIGTERM");
    await pause();
    await server.send(toolCall(2, "append_to_note", { noteId, content: "late" }));
    assert.match((await server.answer(2)).result.content[0].text, /shutting down/);
    held.release();
    assert.equal((await server.exited).code, 0);
    assert.ok(!(await server.answer(1)).result.isError);
    assert.equal(await trilium.content(noteId), "<p>start</p><p>kept</p>");
  }, { signals: true });
}
