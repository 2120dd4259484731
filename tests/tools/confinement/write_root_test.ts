import assert from "node:assert/strict";
import { notebook } from "../../support/notebook.ts";
import { confine, stateOf } from "../../support/planted.ts";

Deno.test("the assistant reads everywhere and writes in its corner", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t, "writeRoot");
  await t.put(outside, "<p>medlar</p>");
  assert.equal((await mcp.ok("get_note", { noteId: "root" })).json.note.noteId, "root");
  await mcp.fails("create_note", { parentNoteId: "root", title: "New" }, new RegExp(`TRILIUM_WRITE_ROOT.*${inside}`));
  const content = `medlar, see [this](#root/${outside})`;
  const { noteId } = (await mcp.ok("create_note", { parentNoteId: inside, title: "Mine", content })).json.note;
  await mcp.ok("create_attribute", { noteId, type: "relation", name: "about", value: outside });

  const before = await stateOf(t, outside);
  const labelled = await mcp.ok("set_attributes", { noteIds: [outside, noteId], attributes: [{ name: "seen" }] });
  assert.match(labelled.body, new RegExp(`Skipped ${outside}.*TRILIUM_WRITE_ROOT`));
  const change = { find: "medlar", replace: "quince", ancestorNoteId: t.box };
  const { previewId } = (await mcp.ok("replace_in_notes", change)).fields;
  await mcp.ok("replace_in_notes", { ...change, previewId });
  assert.match(await t.content(noteId), /quince/);
  assert.ok((await t.owned(noteId)).includes("seen"));
  assert.deepEqual(await stateOf(t, outside), before);
});

Deno.test("the corner itself cannot be moved or deleted", async () => {
  await using t = await notebook();
  const { mcp, inside } = await confine(t, "writeRoot");
  await mcp.fails("delete_note", { noteId: inside }, /stays where it is/);
  await mcp.fails("delete_branch", { branchId: `${t.box}_${inside}` }, /TRILIUM_WRITE_ROOT/);
  assert.deepEqual((await t.meta(inside)).parentNoteIds, [t.box]);
});

Deno.test("a relation's inverse does not write to a read-only note", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t, "writeRoot");
  const [noteId, sibling] = [await t.trilium.note(inside, "Mine"), await t.trilium.note(inside, "Sibling")];
  const define = { noteId, type: "label", name: "relation:boss", value: "promoted,inverse=staff" };
  await mcp.fails("create_attribute", define, /TRILIUM_WRITE_ROOT/);
  await t.trilium.label(noteId, define.name, define.value, true);
  for (const name of ["boss", "child:boss"]) {
    await mcp.fails("create_attribute", { noteId, type: "relation", name, value: outside }, /TRILIUM_WRITE_ROOT/);
  }
  await mcp.ok("create_attribute", { noteId, type: "relation", name: "boss", value: sibling });
  await t.ok("create_attribute", { ...define, noteId: sibling });
  assert.deepEqual(await t.owned(outside), []);
});

Deno.test("a write root outside TRILIUM_ROOT opens nothing", async () => {
  await using t = await notebook();
  const [root, writeRoot] = [await t.note("Seen"), await t.note("Elsewhere")];
  const mcp = await t.serve({ root, writeRoot });
  await mcp.fails("create_note", { parentNoteId: writeRoot, title: "New" }, /no note/);
  await mcp.fails("create_note", { parentNoteId: root, title: "New" }, /TRILIUM_WRITE_ROOT/);
});

Deno.test("Trilium's system notes are never changed", async () => {
  await using t = await notebook({ standIn: true });
  for (const noteId of ["_hidden", "_share", "_options"]) {
    await t.fails("delete_note", { noteId }, /system notes/);
    await t.fails("create_note", { parentNoteId: noteId, title: "New" }, /system notes/);
    assert.ok(await t.exists(noteId));
  }
});
