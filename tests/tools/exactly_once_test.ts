// Writes through a network that loses and spoils answers: each is made once, and the result says what happened.
import assert from "node:assert/strict";
import { ALL_RIGHTS, connect } from "../support/client.ts";
import { faultyProxy, HANG_UP } from "../support/faulty_proxy.ts";
import { LACKS_HISTORY, notebook } from "../support/notebook.ts";
import { onStandIns } from "../support/silverbullet/mod.ts";
import { snapshot } from "../support/snapshot.ts";

const CODE = { type: "code", mime: "text/plain" };
const status = (code, headers) => new Response("Proxy error", { status: code, headers });
const loginPage = () => new Response("<html>Sign in</html>", { headers: { "content-type": "text/html" } });
const LOST_ANSWERS = { "a closed connection": () => HANG_UP, "a 502": () => status(502), "a login page": loginPage };
const SPOILT_BODIES = [() => "", (text) => text.slice(0, text.length / 2), () => "<html><h2>Sign in</h2></html>"];

/** A notebook whose `mcp` reaches Trilium through `proxy`. */
async function proxied({ timeoutMs, ...options } = {}) {
  await using stack = new AsyncDisposableStack();
  const t = stack.use(await notebook(options));
  const proxy = stack.use(await faultyProxy(t.trilium.url));
  const trilium = { url: proxy.url, token: t.trilium.token, timeoutMs };
  const mcp = stack.use(await connect({ trilium, rights: ALL_RIGHTS, searchIndex: false }));
  const owned = stack.move();
  return { ...t, proxy, mcp, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

const afterEachWrite = (answer) => async ({ isWrite }, forward) => isWrite ? (await forward(), answer()) : undefined;
const spoilBodies = (matches, spoil) => async ({ isWrite, path }, forward) => {
  if (isWrite || !matches(path)) return;
  const response = await forward();
  return new Response(spoil(await response.text()), response);
};
const operationIn = ({ text }) => ({ operationId: /\bop\d+/.exec(text)[0] });

async function attach(t, ownerId, title, content) {
  const fields = { ownerId, title, role: "file", mime: "text/plain", content };
  return (await t.trilium.etapi("POST", "attachments", fields)).attachmentId;
}

const CALLS = {
  append_to_note: ({ noteId }) => ({ noteId, content: "more" }),
  create_note: ({ folder }) => ({ parentNoteId: folder, title: "New", content: "text", attributes: [{ name: "a" }] }),
  update_note_metadata: ({ noteId }) => ({ noteId, title: "Renamed" }),
  set_attributes: ({ noteId }) => ({ noteIds: [noteId], attributes: [{ name: "tea", value: "green" }] }),
  create_attachment: ({ noteId }) => ({ ownerId: noteId, title: "a.txt", content: "file" }),
  move_notes: ({ noteId, folder }) => ({ noteIds: [noteId], parentNoteId: folder }),
  delete_note: ({ noteId }) => ({ noteId }),
};

for (const [name, answer] of Object.entries(LOST_ANSWERS)) {
  Deno.test(`writes and undos that are answered with ${name} are made once`, { ignore: LACKS_HISTORY }, async () => {
    await using t = await proxied();
    const scene = { noteId: await t.note("T", "<p>one</p>"), folder: await t.note("Folder") };
    const before = await snapshot(t);
    for (const [tool, argumentsOf] of Object.entries(CALLS)) {
      const writeCounts = [];
      for (const fault of [undefined, afterEachWrite(answer)]) {
        Object.assign(t.proxy, { fault, writes: [] });
        const { fields } = await t.mcp.ok(tool, argumentsOf(scene));
        writeCounts.push(t.proxy.writes.length);
        assert.equal(/answer from Trilium was lost.*made, once/.test(fields.notice), !!fault, tool);
        assert.notDeepEqual(await snapshot(t), before, tool);
        await t.mcp.ok("undo", { operationId: fields.operationId });
        assert.deepEqual(await snapshot(t), before, tool);
      }
      assert.equal(writeCounts[1], writeCounts[0], tool);
    }
  });
}

Deno.test("a write whose answer stalls is found, and one that never arrived is said not to be made", async () => {
  await using t = await proxied({ timeoutMs: 2_000 });
  const noteId = await t.note("T", "<p>one</p>");
  t.proxy.fault = ({ method }, forward) => method === "PUT" ? forward().then(() => new Promise(() => {})) : undefined;
  assert.match((await t.mcp.ok("append_to_note", { noteId, content: "two" })).fields.notice, /made, once/);
  t.proxy.fault = ({ method }) => method === "PUT" ? status(504) : undefined;
  await t.mcp.fails("append_to_note", { noteId, content: "three" }, /showed that the change was not made/);
  assert.equal(await t.content(noteId), "<p>one</p><p>two</p>");
});

Deno.test("a lost write that changes only what Trilium might respell is not taken as made", async () => {
  await using t = await proxied();
  const noteId = await t.note("T", "api/attachments/one", CODE);
  t.proxy.fault = ({ method }) => method === "PUT" ? status(504) : undefined;
  await t.mcp.fails("edit_note", { noteId, edits: [{ find: "one", replace: "two" }] }, /was not made/);
});

Deno.test("a person's save right after our write is theirs, also when our answer is lost", async () => {
  await using t = await proxied();
  for (const answer of [undefined, HANG_UP]) {
    const noteId = await t.note("T", "<p>one</p><p>two</p>");
    t.proxy.fault = async ({ method }, forward) => {
      if (method !== "PUT") return;
      await forward();
      await t.put(noteId, "<p>theirs</p><p>one</p><p>two</p><p>ours</p>");
      return answer;
    };
    const result = await t.mcp.call("append_to_note", { noteId, content: "ours" });
    assert.match(result.text, answer ? /may have been made: read before/ : /Someone else saved this note/);
    assert.notEqual(result.fields?.contentHash, await t.hash(noteId));
    t.proxy.fault = undefined;
    await t.mcp.ok("undo", operationIn(result));
    assert.equal(await t.content(noteId), "<p>theirs</p><p>one</p><p>two</p>");
  }
});

Deno.test("an empty, cut or foreign body is never built on", async () => {
  await using t = await proxied();
  const noteId = await t.note("T", "<h2>One</h2><p>first words</p><h2>Two</h2><p>second words</p>");
  const attachmentId = await attach(t, noteId, "a.txt", "first line\nsecond line");
  const into = await t.note("Into", "<p>kept</p>");
  const merge = ["merge_notes", { noteIds: [noteId], intoNoteId: into }];
  const edits = [{ find: "first", replace: "1st" }];
  const callsBySpoiltId = {
    [noteId]: [
      ["append_to_note", { noteId, content: "more" }],
      ["edit_note", { noteId, edits }],
      ["write_note", { noteId, content: "new", expectedHash: await t.hash(noteId) }],
      ["update_note_metadata", { noteId, noteType: "code" }],
      ["split_note", { noteId }],
      merge,
    ],
    [attachmentId]: [["edit_note", { noteId: attachmentId, edits }], ["delete_attachment", { attachmentId }], merge],
  };
  const before = await snapshot(t);
  for (const spoil of SPOILT_BODIES) {
    for (const [id, calls] of Object.entries(callsBySpoiltId)) {
      t.proxy.fault = spoilBodies((path) => path.endsWith(`/${id}/content`), spoil);
      for (const [tool, args] of calls) await t.mcp.fails(tool, args, /cut or replaced.*Nothing was changed/);
    }
  }
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("a bulk change is taken back whole after a 504 on its fifth write, when Trilium cannot be looked at", async () => {
  await using t = await proxied();
  for (let index = 0; index < 7; index++) await t.note(`N${index}`);
  const noteIds = (await t.meta(t.box)).childNoteIds;
  const before = await snapshot(t);
  t.proxy.fault = async ({ isWrite }, forward) => {
    if (isWrite && t.proxy.writes.length < 5) await forward();
    if (t.proxy.writes.length === 5) return status(504);
  };
  const result = await t.mcp.call("set_attributes", { noteIds, attributes: [{ name: "tea" }] });
  assert.deepEqual(await t.owned(noteIds[4]), ["tea"]);
  t.proxy.fault = undefined;
  await t.mcp.ok("undo", operationIn(result));
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("a 429 is waited out as Retry-After asks, and the note is compared again afterwards", async () => {
  await using t = await proxied();
  const [noteId, folder] = [await t.note("T", "<p>one</p>"), await t.note("Folder")];
  const times = [];
  t.proxy.fault = ({ method }) =>
    method === "DELETE" && times.push(performance.now()) === 1 ? status(429, { "retry-after": "1" }) : undefined;
  await t.mcp.ok("move_notes", { noteIds: [noteId], parentNoteId: folder });
  assert.ok(times[1] - times[0] > 990);
  assert.deepEqual((await t.meta(noteId)).parentNoteIds, [folder]);

  t.proxy.fault = async ({ method }) => {
    if (method !== "PUT") return;
    t.proxy.fault = undefined;
    await t.put(noteId, "<p>theirs</p>");
    return status(429, { "retry-after": "0" });
  };
  await t.mcp.ok("append_to_note", { noteId, content: "ours" });
  assert.equal(await t.content(noteId), "<p>theirs</p><p>ours</p>");

  t.proxy.fault = ({ method }) => method === "PUT" ? status(429, { "retry-after": "3600" }) : undefined;
  await t.mcp.fails("append_to_note", { noteId, content: "later" }, /Try again in 3600 s.*Nothing was changed/);
});

Deno.test("a write with a BOM can be undone although Trilium is unreachable right after it", async () => {
  await using t = await proxied();
  const noteId = await t.note("T", "one", CODE);
  t.proxy.fault = () => t.proxy.writes.some((write) => write.startsWith("PUT")) ? status(502) : undefined;
  const result = await t.mcp.ok("update_note_content", { noteId, content: "\uFEFFtwo" });
  assert.equal(await t.content(noteId), "\uFEFFtwo");
  t.proxy.fault = undefined;
  await t.mcp.ok("undo", operationIn(result));
  assert.equal(await t.content(noteId), "one");
});

onStandIns("a page is written once, and never from a spoilt body", async (sb) => {
  await using proxy = await faultyProxy(sb.url);
  await using mcp = await connect({ silverbullet: { url: proxy.url, token: sb.token }, rights: ALL_RIGHTS });
  for (const answer of Object.values(LOST_ANSWERS)) {
    await sb.seed({ Log: "one" });
    Object.assign(proxy, { fault: afterEachWrite(answer), writes: [] });
    const { fields } = await mcp.ok("sb_append_to_page", { page: "Log", content: "two" });
    assert.match(fields.notice, /made, once/);
    assert.deepEqual([await sb.get("Log.md"), proxy.writes.length], ["one\n\ntwo", 1]);
  }
  for (const spoil of SPOILT_BODIES) {
    proxy.fault = spoilBodies((path) => path.endsWith("/Log.md"), spoil);
    await mcp.fails("sb_append_to_page", { page: "Log", content: "three" }, /Nothing was changed/);
  }
  assert.equal(await sb.get("Log.md"), "one\n\ntwo");
});
