// Undoing a deletion once Trilium's trash no longer holds it.
import assert from "node:assert/strict";
import { ALL_BYTES, LACKS_HISTORY, notebook, PNG, scratchFolder } from "../support/notebook.ts";
import { snapshot } from "../support/snapshot.ts";

async function scene(t) {
  const template = await t.note("Template", "<p>From the template</p>");
  await t.trilium.note(template, "Part of the template");
  const [folder, elsewhere] = [await t.note("Folder"), await t.note("Elsewhere")];
  await t.trilium.note(folder, "First");
  const top = await t.trilium.note(folder, "Top", "<p>Süß</p>", {
    prefix: "A",
    dateCreated: "2001-02-03 04:05:06.000+0000",
  });
  await t.trilium.note(folder, "Last");
  await t.trilium.relation(folder, "child:template", template);
  const code = await t.trilium.note(top, "Code", "\ufeffx\r\n", { type: "code", mime: "text/plain" });
  await t.trilium.note(code, "File", ALL_BYTES, { type: "file", mime: "application/zip" });
  await t.trilium.etapi("POST", "branches", { noteId: elsewhere, parentNoteId: top });
  await t.trilium.label(top, "relation:partner", "inverse=partner");
  await t.trilium.label(top, "year", "1954", true);
  await t.trilium.relation(top, "partner", elsewhere);
  await t.trilium.relation(code, "template", await t.note("Empty template"));
  await t.note("Pointer", `<p><a class="reference-link" href="#root/${top}">Top</a></p>`);
  const edit = await t.ok("append_to_note", {
    noteId: top,
    content: `![dot](data:image/png;base64,${PNG.toBase64()})`,
  });
  return { top, edit };
}

/** On a real Trilium the test runs only where ETAPI has no trash at all. */
const open = () => notebook({ standIn: !LACKS_HISTORY });
const emptyTrash = (t) => t.trilium.standIn?.store.deletedNotes.clear();

Deno.test("a subtree comes back whole from the journal, and its earlier edits can still be undone", async () => {
  await using t = await open();
  const { top, edit } = await scene(t);
  const before = await snapshot(t);
  const { dateCreated, parentBranchIds } = await t.meta(top);
  const { operationId } = (await t.ok("delete_note", { noteId: top })).fields;
  emptyTrash(t);
  await t.ok("undo", { operationId });
  assert.deepEqual(await snapshot(t), before);
  assert.equal((await t.meta(top)).dateCreated, dateCreated);
  assert.equal((await t.trilium.etapi("GET", `branches/${parentBranchIds[0]}`)).prefix, "A");
  await t.ok("undo", { operationId: edit.fields.operationId });
  assert.deepEqual([await t.content(top), await t.attachments(top)], ["<p>Süß</p>", []]);
});

Deno.test("a rebuilding that fails leaves nothing, and the next undo succeeds", async () => {
  await using t = await notebook({ standIn: true });
  const { top } = await scene(t);
  const before = await snapshot(t);
  const { operationId } = (await t.ok("delete_note", { noteId: top })).fields;
  emptyTrash(t);
  t.trilium.standIn.intercept = ({ method, url }) =>
    method === "POST" && url.endsWith("/attachments")
      ? Response.json({ status: 400, code: "GENERIC", message: "No room" }, { status: 400 })
      : undefined;
  await t.fails("undo", { operationId }, /No room/);
  assert.equal(await t.exists(top), false);
  t.trilium.standIn.intercept = undefined;
  await t.ok("undo", { operationId });
  assert.deepEqual(await snapshot(t), before);
});

async function deleteAndErase(t, noteId, client = t) {
  const { operationId } = (await client.ok("delete_note", { noteId })).fields;
  emptyTrash(t);
  return { operationId };
}

Deno.test("descendants that are made again take nothing from an inherited child: attribute", async () => {
  await using t = await open();
  const folder = await t.note("Folder");
  const top = await t.trilium.note(folder, "Top");
  await t.trilium.note(top, "Code", "x = 1", { type: "code", mime: "text/x-python" });
  await t.trilium.label(folder, "child:status", "new", true);
  const before = await snapshot(t);
  await t.ok("undo", await deleteAndErase(t, top));
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("relations between two deleted notes come back, also when the older deletion is undone first", async () => {
  await using t = await open();
  const [a, b] = [await t.note("A"), await t.note("B")];
  await t.trilium.relation(a, "wrote", b);
  await t.trilium.relation(b, "cites", a);
  const before = await snapshot(t);
  const [first, second] = [await deleteAndErase(t, a), await deleteAndErase(t, b)];
  assert.match((await t.ok("undo", first)).fields.notice, /relation could not be put back/);
  await t.ok("undo", second);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("what ties a confined caller's deletion to notes outside its root is not lost", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ standIn: !LACKS_HISTORY, stateDir: folder.path });
  const [work, home] = [await t.note("Work"), await t.note("Home")];
  const top = await t.trilium.note(work, "Top");
  await t.trilium.etapi("POST", "branches", { noteId: await t.trilium.note(home, "Clone"), parentNoteId: top });
  await t.trilium.relation(home, "sees", top);
  const before = await snapshot(t);
  const confined = await t.serve({ root: work, stateDir: folder.path });
  const deletion = await deleteAndErase(t, top, confined);
  await confined.fails("undo", deletion, /out of your reach/);
  assert.equal(await t.exists(top), false);
  await t.ok("undo", deletion);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("a link counts as a backlink again after its target was in the trash twice", async () => {
  await using t = await notebook();
  const noteId = await t.note("Green");
  const link = `<p><a class="reference-link" href="#root/${noteId}">Green</a></p>`;
  const [linking, unlinked] = [await t.note("Black"), await t.note("White")];
  for (const id of [linking, unlinked]) await t.put(id, link);
  const deleted = await t.ok("delete_note", { noteId });
  const back = await t.ok("undo", { operationId: deleted.fields.operationId });
  for (const id of [linking, unlinked]) await t.put(id, "<p>No link</p>");
  await t.ok("undo", { operationId: back.fields.operationId });
  await t.put(linking, link);
  await t.ok("undo", { operationId: deleted.fields.operationId });
  const targetsOf = async (id) => (await t.meta(id)).attributes.map(({ value }) => value);
  assert.deepEqual([await targetsOf(linking), await targetsOf(unlinked)], [[noteId], []]);
});

Deno.test("a note that is made again gets no backlink from a note that has dropped its link since", async () => {
  await using t = await open();
  const noteId = await t.note("Green");
  const [linking, unlinked] = [await t.note("Black"), await t.note("White")];
  for (const id of [linking, unlinked]) await t.put(id, `<p><a href="#root/${noteId}">Green</a></p>`);
  const deletion = await deleteAndErase(t, noteId);
  await t.put(unlinked, "<p>No link</p>");
  await t.ok("undo", deletion);
  const targetsOf = async (id) => (await t.meta(id)).attributes.map(({ value }) => value);
  assert.deepEqual([await targetsOf(linking), await targetsOf(unlinked)], [[noteId], []]);
});

// Only a real Trilium overlooks a note that has come back.
Deno.test("a search finds a note after its deletion has been undone", async () => {
  await using t = await notebook();
  const noteId = await t.note("Back");
  await t.trilium.label(noteId, `back${noteId}`, "");
  const { operationId } = (await t.ok("delete_note", { noteId })).fields;
  await t.ok("undo", { operationId });
  assert.equal((await t.ok("search_notes", { search: `#back${noteId}` })).fields.total, 1);
});
