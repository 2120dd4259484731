// Undoing a deletion once Trilium's trash no longer holds it.
import assert from "node:assert/strict";
import { ALL_BYTES, LACKS_HISTORY, notebook, PNG } from "../support/notebook.ts";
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
