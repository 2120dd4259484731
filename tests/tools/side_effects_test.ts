// What Trilium does by itself in answer to a write neither loses anything nor outlives an undo.
import assert from "node:assert/strict";
import { UPDATE } from "../support/client.ts";
import { LACKS_HISTORY, notebook } from "../support/notebook.ts";
import { doneAndUndone, snapshot } from "../support/snapshot.ts";

const CODE = { type: "code", mime: "text/plain" };
const useTemplate = (noteId, value) => ({
  noteIds: [noteId],
  attributes: [{ type: "relation", name: "template", value }],
});

Deno.test("a BOM survives edits and their undo, and a read gives the hash that edits take", async () => {
  await using t = await notebook();
  const created = await t.note("Created", "", { ...CODE, content: "\uFEFFone\n" });
  // Trilium keeps this one as bytes, and sends it without its BOM.
  const retyped = await t.note("Retyped", "\uFEFFone\r\n", { type: "file", mime: "application/octet-stream" });
  await t.trilium.etapi("PATCH", `notes/${retyped}`, CODE);
  for (const [noteId, end] of [[created, "\n"], [retyped, "\r\n"]]) {
    const original = await t.hash(noteId);
    const { fields, body } = await t.ok("read_note", { noteId });
    assert.equal(fields.contentHash, original);
    assert.equal((await t.ok("get_note", { noteId })).json.contentHash, original);
    const edits = [{ find: body.split(/\r?\n/)[0], replace: body.split(/\r?\n/)[0].replace("one", "two") }];
    for (
      const [tool, args] of [
        ["edit_note", { edits }],
        ["edit_note", { edits: [{ find: "one", replace: "two" }] }],
        ["write_note", { content: `two${end}` }],
      ]
    ) {
      const written = (await t.ok(tool, { noteId, expectedHash: original, ...args })).fields;
      assert.equal(await t.content(noteId), `\uFEFFtwo${end}`, tool);
      assert.equal(written.contentHash, await t.hash(noteId));
      await t.ok("undo", { operationId: written.operationId });
      assert.equal(await t.hash(noteId), original);
    }
  }
});

Deno.test("deleting and undoing leaves each inverse relation there once", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  for (
    const [definesBoth, deleted] of [[false, "tea"], [false, "shop"], [true, "tea"], [true, "shop"], [true, "top"]]
  ) {
    const top = await t.note("Top");
    const notes = { top, tea: await t.trilium.note(top, "Tea"), shop: await t.trilium.note(top, "Shop") };
    await t.trilium.label(notes.tea, "relation:soldBy", "multi,inverse=sells");
    if (definesBoth) await t.trilium.label(notes.shop, "relation:sells", "multi,inverse=soldBy");
    await t.trilium.relation(notes.tea, "soldBy", notes.shop);
    assert.ok((await t.owned(notes.shop)).includes(`sells=${notes.tea}`));
    const before = await snapshot(t, top);
    for (let round = 0; round < 2; round++) {
      const { operationId } = (await t.ok("delete_note", { noteId: notes[deleted] })).fields;
      await t.ok("undo", { operationId });
      assert.deepEqual(await snapshot(t, top), before, `${deleted}, ${definesBoth}, round ${round}`);
    }
  }
});

Deno.test("undo takes back the type, content and children that a template gave", async () => {
  await using t = await notebook();
  const template = await t.note("Template", "form", CODE);
  await t.trilium.note(await t.trilium.note(template, "Part", "<p>part</p>"), "Detail");
  const noteId = await t.note("Blank");
  await doneAndUndone(t, "set_attributes", useTemplate(noteId, template), async () => {
    const { type, childNoteIds } = await t.meta(noteId);
    assert.deepEqual([type, await t.content(noteId), childNoteIds.length], ["code", "form", 1]);
  });
});

Deno.test("what a person saves while a template is set is not taken for its copy", async () => {
  await using t = await notebook({ standIn: true });
  const template = await t.note("Template", "<p>form</p>");
  for (const content of ["", "<p>old</p>"]) {
    const noteId = await t.note("T", content);
    t.trilium.standIn.intercept = async ({ url }) => {
      if (!url.endsWith("/attributes")) return;
      await t.put(noteId, "<p>theirs</p>");
      await t.trilium.note(noteId, "Their child");
    };
    const { operationId } = (await t.ok("set_attributes", useTemplate(noteId, template))).fields;
    await t.ok("undo", { operationId });
    const { childNoteIds } = await t.meta(noteId);
    assert.deepEqual([await t.content(noteId), childNoteIds.length, await t.owned(noteId)], ["<p>theirs</p>", 1, []]);
  }
});

Deno.test("the journal has the text of a note that is emptied without a revision", async () => {
  await using t = await notebook({ rights: UPDATE });
  const noteId = await t.note("T", "<p>only copy</p>");
  await t.fails(
    "set_attributes",
    { noteIds: [noteId], attributes: [{ name: "disableVersioning" }] },
    /disableVersioning/,
  );
  await t.trilium.label(noteId, "disableVersioning");
  const { operationId } = (await t.ok("update_note_content", { noteId, content: "" })).fields;
  assert.match((await t.ok("list_changes", { operationId })).text, /only copy/);
  await t.ok("undo", { operationId });
  assert.equal(await t.content(noteId), "<p>only copy</p>");
});
