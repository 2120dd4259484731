// The journal beyond one process and one moment.
import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ALL_RIGHTS, connect, READ_ONLY } from "../support/client.ts";
import { clockAhead } from "../support/clock.ts";
import { CANNOT_PROTECT, notebook, scratchFolder } from "../support/notebook.ts";
import { hold, SOURCE, spawn, toolCall, triliumEnv, until } from "../support/process.ts";
import { snapshot } from "../support/snapshot.ts";
import { openTrilium } from "../support/trilium/backend.ts";

const DAY_MS = 86_400_000;

/** A notebook whose servers share a state folder. `t.another()` starts one more. */
async function journalled(options = {}) {
  const folder = await scratchFolder();
  const t = await notebook({ stateDir: folder.path, ...options });
  return {
    ...t,
    stateDir: folder.path,
    another: (settings) => t.serve({ stateDir: folder.path, ...settings }),
    edit: async (noteId, find, replace) => (await t.ok("edit_note", { noteId, edits: [{ find, replace }] })).fields,
    async [Symbol.asyncDispose]() {
      await t[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}

function filesHolding(folder, text) {
  return [...Deno.readDirSync(folder)].filter(({ name, isFile }) =>
    isFile && /^journal/.test(name) && Deno.readTextFileSync(join(folder, name)).includes(text)
  ).map(({ name }) => name);
}

Deno.test("another server lists an operation with its diff and undoes it, 29 days later but not 31", async () => {
  await using t = await journalled({ standIn: true });
  const noteId = await t.note("Plan", "<p>Buy quince</p><p>Call Bo</p>");
  const [first, second] = [await t.edit(noteId, "quince", "plums"), await t.edit(noteId, "Bo", "Al")];
  {
    using _later = clockAhead(29 * DAY_MS);
    const later = await t.another();
    const { body } = await later.ok("list_changes", { noteId });
    assert.match(body, new RegExp(`^${second.operationId} .* test \\| edit_note\n  Plan .*\n${first.operationId} `));
    const shown = await later.ok("list_changes", { operationId: ` ${first.operationId.toUpperCase()} ` });
    assert.match(shown.body, /- ?Buy quince\n *\+ ?Buy plums/);
    await later.ok("undo", { operationId: first.operationId });
    assert.equal(await t.content(noteId), "<p>Buy quince</p><p>Call Al</p>");
    assert.match((await t.ok("list_changes")).body, new RegExp(`${first.operationId} .*undone`));
  }
  using _muchLater = clockAhead(31 * DAY_MS);
  await (await t.another()).fails("undo", { operationId: second.operationId }, /older than the journal/);
});

Deno.test("undo keeps later edits, and names the passage where they overlap", async () => {
  await using t = await journalled();
  const noteId = await t.note("Plan", "<p>Buy quince and bread</p><p>Call Bo</p>");
  const [apart, overlapping] = [await t.edit(noteId, "quince", "plums"), await t.edit(noteId, "Bo", "Al")];
  await t.put(noteId, "<h2>Today</h2><p>Buy plums and rye bread</p><p>Call Alma</p>");
  await t.ok("undo", { operationId: apart.operationId });
  await t.fails("undo", { operationId: overlapping.operationId }, /CONFLICT.*Call Alma/);
  assert.equal(await t.content(noteId), "<h2>Today</h2><p>Buy quince and rye bread</p><p>Call Alma</p>");
});

Deno.test("a process killed in a bulk move leaves an interrupted operation, which undo takes back", async () => {
  await using t = await journalled({ standIn: true });
  const noteIds = [await t.note("A"), await t.note("B"), await t.note("C")];
  const parentNoteId = await t.note("Folder");
  const before = await snapshot(t);
  // The second note has its new place by then, and still its old one.
  let removals = 0;
  const held = hold(t.trilium.standIn, ({ method }) => method === "DELETE" && ++removals === 2);
  const env = triliumEnv(t.trilium, { MCP_STATE_DIR: t.stateDir, UPDATING_DISABLED: "false" });
  await using server = spawn(SOURCE, { env });
  const clientInfo = { name: "doomed", version: "0" };
  await server.send({
    id: 0,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });
  await server.answer(0);
  await server.send(toolCall(1, "move_notes", { noteIds, parentNoteId }));
  await until(() => held.arrived, () => server.output.stdout + server.output.stderr);
  const [, operationId] = /^(op\d+) .* doomed \| move_notes \| running/.exec((await t.ok("list_changes")).body);
  await t.fails("undo", { operationId }, /BUSY/);
  server.signal("SIGKILL");
  await server.exited;
  assert.match((await t.ok("list_changes")).body, /move_notes \| interrupted/);
  await t.ok("undo", { operationId });
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("what cannot be journalled is not done", async () => {
  await using t = await journalled({ standIn: true });
  const noteId = await t.note("Plan", "<p>Tea</p>");
  await t.edit(noteId, "Tea", "Milk");
  using database = new DatabaseSync(join(t.stateDir, "journal.db"));
  database.exec("CREATE TRIGGER full BEFORE INSERT ON contents BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
  await t.fails("append_to_note", { noteId, content: "Jam" }, /disk is full/);
  assert.equal(await t.content(noteId), "<p>Milk</p>");
  assert.equal((await t.ok("list_changes")).fields.operations, "1");
});

Deno.test("a lock that cannot be given back fails no finished write, and one that cannot be taken says why", async () => {
  await using t = await journalled();
  const noteId = await t.note("Plan", "<p>Tea</p>");
  await t.edit(noteId, "Tea", "Milk");
  using database = new DatabaseSync(join(t.stateDir, "locks.db"));
  database.exec("CREATE TRIGGER full BEFORE DELETE ON tickets BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
  await t.ok("append_to_note", { noteId, content: "Jam" });
  await t.fails("append_to_note", { noteId, content: "Ham" }, /state folder cannot be written.*Nothing was changed/);
  database.exec("DROP TRIGGER full");
  await (await t.another()).ok("append_to_note", { noteId, content: "Egg" });
  assert.equal(await t.content(noteId), "<p>Milk</p><p>Jam</p><p>Egg</p>");
});

Deno.test("the journal shows a caller only what it may see now", async () => {
  await using t = await journalled();
  const [inside, outside] = [await t.note("Inside", "<p>a</p>"), await t.note("Outside", "<p>b</p>")];
  const [seen, unseen] = [await t.edit(inside, "a", "c"), await t.edit(outside, "b", "quince")];
  const narrow = await t.another({ root: inside });
  assert.doesNotMatch((await narrow.ok("list_changes")).text, new RegExp(`Outside|${unseen.operationId}`));
  for (const tool of ["list_changes", "undo"]) {
    await narrow.fails(tool, { operationId: unseen.operationId }, /no operation/);
  }
  const reader = await t.another({ rights: READ_ONLY });
  await reader.fails("undo", { operationId: seen.operationId }, /./);
  await t.trilium.label(outside, "excludeFromLlm");
  await t.fails("list_changes", { operationId: unseen.operationId }, /no operation/);
  assert.deepEqual([await t.content(inside), await t.content(outside)], ["<p>c</p>", "<p>quince</p>"]);
});

Deno.test("an undone merge does not show the text of a note that is excluded later", async () => {
  await using t = await journalled();
  const [source, intoNoteId] = [await t.note("Diary", "<p>quince</p>"), await t.note("Plan", "<p>Tea</p>")];
  const merge = (await t.ok("merge_notes", { noteIds: [source], intoNoteId })).fields;
  const undo = (await t.ok("undo", { operationId: merge.operationId })).fields;
  const shown = async ({ operationId }) => (await t.ok("list_changes", { operationId })).text;
  assert.match(await shown(merge), /quince/);
  await t.trilium.label(source, "excludeFromLlm");
  for (const operation of [merge, undo]) assert.doesNotMatch(await shown(operation), /quince|Diary/);
});

Deno.test("a note that is protected later leaves the journal's files", { ignore: CANNOT_PROTECT }, async () => {
  await using t = await journalled();
  const noteId = await t.note("Plan", "<p>quincejelly</p>");
  const { operationId } = await t.edit(noteId, "quincejelly", "quincejelly, twice");
  assert.notDeepEqual(filesHolding(t.stateDir, "quincejelly"), []);
  await t.trilium.protect(noteId);
  await (await t.another()).ok("read_note", { noteId: t.box });
  await t.fails("undo", { operationId }, /no operation|protected/);
  assert.deepEqual(filesHolding(t.stateDir, "quincejelly"), []);
});

Deno.test("another notebook at the same address gets nothing of the journal", async () => {
  await using folder = await scratchFolder();
  let port, operationId;
  for (const round of ["first", "second"]) {
    const trilium = await openTrilium({ standIn: true, port });
    await using stack = new AsyncDisposableStack();
    stack.defer(() => trilium.close());
    port = Number(new URL(trilium.url).port);
    await trilium.note("root", round, "<p>Tea</p>", { noteId: "same" });
    const mcp = stack.use(await connect({ trilium, rights: ALL_RIGHTS, stateDir: folder.path }));
    assert.equal((await mcp.ok("list_changes")).fields.operations.toString(), "0");
    if (operationId) await mcp.fails("undo", { operationId }, /no operation/);
    ({ operationId } = (await mcp.ok("append_to_note", { noteId: "same", content: "Milk" })).fields);
  }
});

Deno.test("the state folder's files are the owner's alone", { ignore: Deno.build.os === "windows" }, async () => {
  await using t = await journalled();
  await t.edit(await t.note("Plan", "<p>Tea</p>"), "Tea", "Milk");
  const names = [...Deno.readDirSync(t.stateDir)].map(({ name }) => name);
  assert.ok(names.includes("journal.db-wal"));
  assert.deepEqual(names.filter((name) => Deno.statSync(join(t.stateDir, name)).mode & 0o077), []);
});
