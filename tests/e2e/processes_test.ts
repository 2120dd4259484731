// Several real processes that share a state folder, and processes that are killed in the middle of a write.
import assert from "node:assert/strict";
import { ALL_RIGHTS, connect, parseResult } from "../support/client.ts";
import { faultyProxy } from "../support/faulty_proxy.ts";
import { notebook } from "../support/notebook.ts";
import { modern, SOURCE, spawn, tempDir, toolCall, triliumEnv } from "../support/process.ts";
import { openSilverBullet, startSilverBullet } from "../support/silverbullet/mod.ts";
import { snapshot } from "../support/snapshot.ts";

const CALLS_EACH = 50;

function startServer(stateDir, env) {
  const server = spawn(SOURCE, { env: { UPDATING_DISABLED: "false", MCP_STATE_DIR: stateDir, ...env } });
  let lastId = 0;
  return Object.assign(server, {
    async ok(name, args) {
      const id = ++lastId;
      await server.send(modern(toolCall(id, name, args)));
      await server.waitFor(() => new RegExp(`"id":${id}[,}].*\n`).test(server.output.stdout));
      const result = parseResult((await server.answer(id)).result);
      assert.ok(!result.isError, `${name} failed: ${result.text}`);
      return result;
    },
  });
}

const silverBulletEnv = ({ url, token }) => ({ SB_URL: url, SB_AUTH_TOKEN: token });

Deno.test("three processes write to one note, one new journal day and one page, and nothing is lost or doubled", async () => {
  using state = tempDir();
  await using t = await notebook();
  await using sb = openSilverBullet();
  await using servers = new AsyncDisposableStack();
  const writers = ["a", "b", "c"];
  const start = writers.map((writer) => `${writer}-next`);
  const noteId = await t.note("Shared", start.map((text) => `<p>${text}</p>`).join(""));
  const page = `${sb.prefix}Shared`;
  await sb.seed({ Shared: start.join("\n") });
  // A real Trilium keeps the days of earlier runs.
  const date = `${2100 + Math.floor(Math.random() * 800)}-03-04`;

  await Promise.all(writers.flatMap((writer) => {
    const server = servers.use(startServer(state.path, triliumEnv(t.trilium, silverBulletEnv(sb))));
    const edit = (word) => ({ find: `${writer}-next`, replace: `${word} ${writer}-next` });
    return [
      (content, isEdit) =>
        isEdit
          ? server.ok("edit_note", { noteId, edits: [edit(content)] })
          : server.ok("append_to_note", { noteId, content }),
      (content) => server.ok("append_to_journal", { date, content }),
      (content, isEdit) =>
        isEdit
          ? server.ok("sb_replace_in_page", { page, ...edit(content) })
          : server.ok("sb_append_to_page", { page, content }),
    ].map(async (write) => {
      for (let index = 0; index < CALLS_EACH; index++) await write(`word-${writer}${index}`, index % 2 === 1);
    });
  }));

  const search = (query) => t.trilium.etapi("GET", `notes?${new URLSearchParams({ search: query })}`);
  const [days, years] = [await search(`#dateNote="${date}"`), await search(`#yearNote="${date.slice(0, 4)}"`)];
  assert.deepEqual([days.results.length, years.results.length], [1, 1]);
  const expected = writers.flatMap((writer) => Array.from({ length: CALLS_EACH }, (_, at) => `word-${writer}${at}`));
  for (const text of [await t.content(noteId), await t.content(days.results[0].noteId), await sb.get("Shared.md")]) {
    assert.deepEqual(text.match(/word-\w+/g).sort(), expected.sort());
  }
});

/** Makes the call in a process that is killed once the back end has carried out `writes` of its writes. */
async function killDuring([tool, args], { proxy, writes, stateDir, env }) {
  await using server = startServer(stateDir, env);
  const reached = Promise.withResolvers();
  proxy.fault = async ({ isWrite }, forward) => {
    if (!isWrite) return;
    await forward();
    if (proxy.writes.length < writes) return;
    server.signal("SIGKILL");
    await server.exited;
    reached.resolve();
  };
  await server.send(modern(toolCall(1, tool, args)));
  await server.waitFor(() => proxy.writes.length >= writes);
  await reached.promise;
  proxy.fault = undefined;
}

async function undoInterrupted(mcp) {
  const { text } = await mcp.ok("list_changes");
  assert.match(text, /interrupted/);
  await mcp.ok("undo", { operationId: /\bop\d+/.exec(text)[0] });
}

Deno.test("a move that is killed releases its lock, is listed as interrupted, and is undone", async () => {
  using state = tempDir();
  await using t = await notebook({ stateDir: state.path });
  await using proxy = await faultyProxy(t.trilium.url);
  const noteIds = [await t.note("A"), await t.note("B"), await t.note("C")];
  const move = ["move_notes", { noteIds, parentNoteId: await t.note("Folder") }];
  const before = await snapshot(t);
  const env = triliumEnv({ url: proxy.url, token: t.trilium.token });
  await killDuring(move, { proxy, writes: 3, stateDir: state.path, env });
  assert.notDeepEqual(await snapshot(t), before);
  await undoInterrupted(t);
  assert.deepEqual(await snapshot(t), before);
  await t.ok(...move);
});

Deno.test("a page's move that is killed is undone with all its links", async () => {
  using state = tempDir();
  await using sb = startSilverBullet();
  await using proxy = await faultyProxy(sb.url);
  await sb.seed({ Old: "text", A: "[[Old]]", B: "[[Old]]", C: "[[Old]]", D: "[[Old]]" });
  const pages = async () => await Promise.all((await sb.paths()).map(async (path) => [path, await sb.get(path)]));
  const before = await pages();
  const silverbullet = { url: proxy.url, token: sb.token };
  const move = ["sb_move_page", { page: "Old", to: "New" }];
  await killDuring(move, { proxy, writes: 3, stateDir: state.path, env: silverBulletEnv(silverbullet) });
  assert.notDeepEqual(await pages(), before);
  await using mcp = await connect({ silverbullet, rights: ALL_RIGHTS, stateDir: state.path });
  await undoInterrupted(mcp);
  assert.deepEqual(await pages(), before);
});
