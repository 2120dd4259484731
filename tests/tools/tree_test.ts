import assert from "node:assert/strict";
import { UPDATE } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";

const branchOf = (t, parent, note) => t.trilium.etapi("GET", `branches/${parent}_${note}`);

Deno.test("a branch keeps the fields that a call leaves out", async () => {
  await using t = await notebook();
  const [noteId, parentNoteId] = [await t.note("Note"), await t.note("Folder")];
  const { branchId } = (await t.ok("create_branch", { noteId, parentNoteId, prefix: "copy", notePosition: 5 })).json;
  await t.ok("update_branch", { branchId, notePosition: 7 });
  await t.ok("create_branch", { noteId, parentNoteId });
  await t.ok("refresh_note_order", { parentNoteId });
  const { json } = await t.ok("get_branch", { branchId });
  assert.deepEqual(json, await branchOf(t, parentNoteId, noteId));
  assert.deepEqual([json.prefix, json.notePosition], ["copy", 7]);
  await t.ok("update_branch", { branchId, prefix: "" });
  assert.ok(!(await branchOf(t, parentNoteId, noteId)).prefix);

  assert.equal((await t.ok("delete_branch", { branchId })).json.noteDeleted, false);
  assert.equal((await t.ok("delete_branch", { branchId: `${t.box}_${noteId}` })).json.noteDeleted, true);
  assert.equal(await t.exists(noteId), false);
  await t.fails("delete_branch", { branchId }, /no branch/);
});

Deno.test("no call makes a cycle, not even two at once", async () => {
  await using t = await notebook();
  const [a, b] = [await t.note("A"), await t.note("B")];
  const grandchild = await t.trilium.note(await t.trilium.note(a, "Child"), "Grandchild");
  for (const parentNoteId of [a, grandchild]) {
    await t.fails("create_branch", { noteId: a, parentNoteId }, /own descendant/);
    await t.fails("move_notes", { noteIds: [a], parentNoteId }, /own descendant/);
  }
  const results = await Promise.all([
    t.call("move_notes", { noteIds: [a], parentNoteId: b }),
    t.call("create_branch", { noteId: b, parentNoteId: a }),
  ]);
  assert.equal(results.filter(({ isError }) => isError).length, 1);
  await t.fails("create_branch", { noteId: grandchild, parentNoteId: "_hidden" }, /system note/);
  await t.fails(
    "create_branch",
    { noteId: grandchild, parentNoteId: await t.note("S", "", { type: "search" }) },
    /children/,
  );
});

Deno.test("a move takes the prefix along and needs no right to delete", async () => {
  await using t = await notebook({ rights: UPDATE });
  const [noteId, folder] = [await t.note("Note", "", { prefix: "Ch. 1" }), await t.note("Folder")];
  const before = await branchOf(t, t.box, noteId);
  const same = await t.ok("move_notes", { noteIds: [noteId], parentNoteId: t.box });
  assert.deepEqual(same.fields, { moved: "0", unchanged: "1" });
  assert.deepEqual(await branchOf(t, t.box, noteId), before);

  await t.ok("move_notes", { noteIds: [noteId], parentNoteId: folder });
  assert.deepEqual((await t.meta(noteId)).parentNoteIds, [folder]);
  assert.equal((await branchOf(t, folder, noteId)).prefix, "Ch. 1");
  await t.fails("move_notes", { noteIds: [noteId], parentNoteId: "_share" }, /system note/);
});

Deno.test("a clone moves from the place that is named", async () => {
  await using t = await notebook();
  const [noteId, a, b] = [await t.note("Note"), await t.note("A"), await t.note("B")];
  await t.trilium.etapi("POST", "branches", { noteId, parentNoteId: a });
  await t.fails("move_notes", { noteIds: [noteId], parentNoteId: b }, /fromParentNoteId/);
  await t.ok("move_notes", { noteIds: [noteId], parentNoteId: b, fromParentNoteId: a });
  assert.deepEqual((await t.meta(noteId)).parentNoteIds.sort(), [t.box, b].sort());
});

Deno.test("position places notes in the order given, and undo restores the old order", async () => {
  await using t = await notebook();
  const folder = await t.note("Folder");
  const ids = {};
  for (const [index, title] of [..."abc"].entries()) {
    ids[title] = await t.trilium.note(folder, title, "", { notePosition: index });
  }
  for (const title of "xy") ids[title] = await t.note(title);
  const order = async () => (await t.ok("get_tree", { noteId: folder })).body.match(/(?<=^ {2})\w/gm).join("");
  const move = async (titles, position) =>
    (await t.ok("move_notes", { noteIds: [...titles].map((title) => ids[title]), parentNoteId: folder, position }))
      .fields;

  const { operationId } = await move("xy", 2);
  assert.equal(await order(), "axybc");
  await t.ok("undo", { operationId });
  assert.equal(await order(), "abc");
  for (const [titles, position, expected] of [["c", 1, "cab"], ["c", 9, "abc"], ["ab", 2, "cab"], ["bc", 1, "bca"]]) {
    await move(titles, position);
    assert.equal(await order(), expected, `${titles} to ${position}`);
  }
});

Deno.test("get_tree lists in display order, counts what is deeper, and pages", async () => {
  await using t = await notebook();
  const second = await t.note("Second\nline", "", { type: "book" });
  const first = await t.note("First");
  await t.ok("move_notes", { noteIds: [first], parentNoteId: t.box, position: 1 });
  const child = await t.trilium.note(second, "Child");
  await t.trilium.note(child, "Deep");
  assert.equal(
    (await t.ok("get_tree", { noteId: t.box, depth: 2 })).body,
    `Sandbox (${t.box})\n  First (${first})\n  Second line (${second}, book)\n    Child (${child}) +1`,
  );
  assert.doesNotMatch((await t.ok("get_tree", { depth: 1 })).body, /_hidden/);

  for (let index = 0; index < 160; index++) await t.trilium.note(first, `${index} ${"long title ".repeat(17)}`);
  const page = await t.ok("get_tree", { noteId: first });
  const rest = await t.ok("get_tree", { noteId: first, offset: page.fields.nextOffset });
  assert.deepEqual(`${page.body}\n${rest.body}`.match(/(?<=^ {2})\d+/gm).map(Number), [...Array(160).keys()]);
});
