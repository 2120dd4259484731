// The index as a stored file: shared, resumed, emptied of hidden text, and rebuilt.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { connect } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";
import { SOURCE, spawn, tempDir, toolCall, triliumEnv } from "../support/process.ts";
import { onStandIns } from "../support/silverbullet/mod.ts";
import { indexed, laterBy, scansContent, searcher, seed, titlesOf, until } from "./search_support.ts";

const indexFiles = (folder) =>
  [...Deno.readDirSync(folder.path)].filter(({ name }) => name.startsWith("index-")).map(({ name }) =>
    join(folder.path, name)
  );
const isStored = (folder, word) =>
  indexFiles(folder).some((path) => Buffer.from(Deno.readFileSync(path)).includes(word));
const contentReads = (t) =>
  t.trilium.standIn.requests.map(({ path }) => path).filter((path) => path.endsWith("/content"));
const walnuts = (t, count) => seed(t, count, (n) => ({ content: `<p>walnut number${n}</p>` }));

/** Builds the index with a server that has ended by the time this returns. */
async function build(t, folder) {
  await using server = await connect({ trilium: t.trilium, stateDir: folder.path });
  await indexed(server);
}

function searchInProcess(t, folder) {
  const process = spawn(SOURCE, { env: triliumEnv(t.trilium, { MCP_STATE_DIR: folder.path }) });
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "0" } };
  process.send({ id: 0, method: "initialize", params });
  let id = 0;
  const search = async () => {
    await process.send(toolCall(++id, "search_notes", { search: "walnut" }));
    return JSON.parse((await process.answer(id)).result.content[0].text);
  };
  return Object.assign(process, { search });
}

Deno.test("a new server reads only what changed while none ran, and shows it in its first search", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  const [edited, deleted, excluded, labelled] = walnuts(t, 50).map(({ noteId }) => noteId);
  await build(t, folder);
  await t.put(edited, "<p>oak</p>");
  await t.trilium.etapi("DELETE", `notes/${deleted}`);
  await t.trilium.label(excluded, "excludeFromLlm");
  await t.trilium.label(labelled, "wood", "oak");
  t.trilium.standIn.requests.length = 0;
  const search = searcher(await t.serve({ stateDir: folder.path }), "index");
  assert.deepEqual(titlesOf(await search("oak")).sort(), ["Note 0", "Note 3"]);
  assert.equal((await search("walnut")).total, 47);
  assert.equal(contentReads(t).length, 1);
  assert.deepEqual(t.trilium.standIn.requests.filter(scansContent), []);
});

Deno.test("after a kill, two processes finish the build together and read no note twice", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  walnuts(t, 450);
  const gate = Promise.withResolvers();
  let reads = 0;
  t.trilium.standIn.intercept = ({ url }) => url.endsWith("/content") && ++reads > 150 && gate.promise;
  {
    await using killed = searchInProcess(t, folder);
    assert.match((await killed.search()).notice, /still being built/);
    await until(() => reads > 150);
    killed.signal("SIGKILL");
  }
  gate.resolve();
  await new Promise((resolve) => setTimeout(resolve, 50));
  t.trilium.standIn.requests.length = 0;
  await using first = searchInProcess(t, folder);
  await using second = searchInProcess(t, folder);
  await Promise.all([first, second].map((each) => until(async () => (await each.search()).total === 450)));
  const paths = contentReads(t);
  assert.equal(new Set(paths).size, paths.length);
  assert.ok(paths.length < 400, `${paths.length} notes were read again`);
});

Deno.test("roots and grants share one index, which holds only what one of them may see", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  const [work, home] = [await t.note("Work"), await t.note("Home")];
  const report = await t.trilium.note(work, "Report", "<p>walnut quarterly</p>");
  await t.trilium.note(home, "Recipe", "<p>walnut cinnamon</p>");
  await t.note("Diary", "<p>walnut zugzwang</p>");
  const servers = await Promise.all([work, home].map((root) => t.serve({ root, stateDir: folder.path })));
  const [atWork, atHome] = await Promise.all(servers.map((server) => indexed(server)));
  assert.deepEqual([titlesOf(await atWork("walnut")), titlesOf(await atHome("walnut"))], [["Report"], ["Recipe"]]);
  assert.deepEqual((await atWork("walnut cinnamon")).results.map((hit) => hit.missing), [["cinnamon"]]);
  assert.deepEqual(["quarterly", "cinnamon", "zugzwang", "Diary"].map((word) => isStored(folder, word)), [
    true,
    true,
    false,
    false,
  ]);

  await t.trilium.etapi("POST", "branches", { noteId: report, parentNoteId: home });
  await t.trilium.etapi("DELETE", `branches/${work}_${report}`);
  assert.deepEqual([(await atWork("walnut")).total, (await atHome("walnut")).total], [0, 2]);

  const owner = await t.serve({ stateDir: folder.path });
  const guest = await owner.withGrant({ trilium: { root: home, writeRoot: home } });
  assert.equal((await (await indexed(owner))("walnut")).total, 3);
  for (const query of ["zugzwang", "note.content *=* zugzwang"]) assert.equal((await searcher(guest)(query)).total, 0);
  assert.equal(indexFiles(folder).filter((path) => path.endsWith(".db")).length, 1);

  using _later = laterBy(31 * 24 * 60 * 60_000);
  await until(async () => (await atHome("walnut")).total === 2 && !isStored(folder, "zugzwang"));
});

Deno.test("text that an edit has removed leaves the files", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  const noteId = await t.note("Router", "<p>Its password is zugzwang.</p>");
  const search = await indexed(await t.serve({ stateDir: folder.path }));
  assert.ok(isStored(folder, "gzwang"));
  await t.put(noteId, "<p>Its password is in the safe.</p>");
  await until(async () => (await search("safe")).total === 1);
  assert.ok(!isStored(folder, "gzwang"));
});

for (const how of ["excluded", "protected", "in an excluded folder", "found protected by a read", "one of many"]) {
  Deno.test(`a note's text leaves the files when it is ${how}`, async () => {
    using folder = tempDir();
    await using t = await notebook({ standIn: true });
    walnuts(t, 20);
    const parent = await t.note("Folder");
    const noteId = await t.trilium.note(parent, "Quokka", "<p>xylophone</p>");
    if (how === "one of many") seed(t, 250, (n) => ({ parentNoteId: parent, content: `<p>zugzwang ${n}</p>` }));
    await t.trilium.label(noteId, "animal", "jerboa");
    await t.trilium.etapi("POST", "attachments", { ownerId: noteId, role: "file", mime: "image/x", title: "Kinkajou" });
    await t.trilium.label(await t.note("Hidden from the start", "<p>aardvark</p>"), "excludeFromLlm");
    const server = await t.serve({ stateDir: folder.path });
    const search = await indexed(server);
    await t.put(noteId, "<p>zugzwang</p>");
    await until(async () => (await search("quokka zugzwang kinkajou")).results[0].missing === undefined);
    assert.ok(isStored(folder, "zugzwang"));

    if (how.includes("protected")) await t.trilium.protect(noteId);
    else await t.trilium.label(how === "excluded" ? noteId : parent, "excludeFromLlm");
    if (how.includes("read")) await server.fails("read_note", { noteId }, /protected/);
    else assert.equal((await search("walnut")).total, 20);
    // FTS5 leaves out the beginning that a word shares with the one before it.
    const words = ["uokka", "lophone", "gzwang", "rboa", "nkajou", "rdvark", "from the start"];
    await until(() => !isStored(folder, "gzwang"));
    assert.deepEqual(words.filter((word) => isStored(folder, word)), []);
  });
}

const DAMAGE = {
  "overwritten": (path) => Deno.writeTextFileSync(path, "no database ".repeat(500)),
  "cut short": (path) => Deno.truncateSync(path, 20_000),
  "damaged inside": (path) => Deno.writeFileSync(path, Deno.readFileSync(path).fill(0x55, 16_384)),
  "of another version": (path) => {
    const database = new DatabaseSync(path);
    database.exec("PRAGMA user_version = 999");
    database.close();
  },
};

for (const [name, damage] of Object.entries(DAMAGE)) {
  Deno.test(`an index that is ${name} is built again`, async () => {
    using folder = tempDir();
    await using t = await notebook({ standIn: true });
    walnuts(t, 30);
    await build(t, folder);
    damage(indexFiles(folder).find((path) => path.endsWith(".db")));
    t.trilium.standIn.requests.length = 0;
    assert.equal((await (await indexed(await t.serve({ stateDir: folder.path })))("walnut")).total, 30);
    assert.ok(contentReads(t).length >= 30);
  });
}

Deno.test("an index that is deleted under a running server is built again", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  walnuts(t, 5);
  const server = await t.serve({ stateDir: folder.path });
  await indexed(server);
  for (const path of indexFiles(folder)) Deno.removeSync(path);
  assert.equal((await (await indexed(server))("walnut")).total, 5);
  assert.ok(isStored(folder, "number4"));
});

Deno.test("another notebook at the same address gets an index of its own", async () => {
  using folder = tempDir();
  await using t = await notebook({ standIn: true });
  const [note] = walnuts(t, 1);
  await build(t, folder);
  t.trilium.standIn.store.notes.get("root").utcDateCreated = "2001-01-01 00:00:00.000Z";
  t.trilium.standIn.requests.length = 0;
  await build(t, folder);
  assert.ok(contentReads(t).some((path) => path.includes(note.noteId)));
  assert.equal(indexFiles(folder).filter((path) => path.endsWith(".db")).length, 2);
});

onStandIns("a space's index outlasts the server, follows changes made meanwhile, and stems", async (sb) => {
  using folder = tempDir();
  const pages = { "a/Kept": "The versioning of notes.", "a/Gone": "zugzwang", "b/Other": "A note version, quokka." };
  for (const [name, text] of Object.entries(pages)) sb.server.store(`${name}.md`, text, { lastModified: 1000 });
  const search = async () => {
    await using mcp = await connect({ silverbullet: { ...sb, prefix: "a/" }, stateDir: folder.path });
    return (await mcp.ok("sb_search", { query: "note versions" })).body;
  };
  assert.equal(await search(), "Kept | line 1\n  The versioning of notes.");
  await sb.remove("a/Gone.md");
  sb.server.requests.length = 0;
  assert.match(await search(), /^Kept/);
  assert.deepEqual(sb.server.requests.map(({ path }) => path), ["/.fs"]);
  assert.deepEqual(["versioning", "gzwang", "uokka"].filter((word) => isStored(folder, word)), ["versioning"]);
});
