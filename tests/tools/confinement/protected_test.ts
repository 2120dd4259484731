import assert from "node:assert/strict";
import { CANNOT_PROTECT, LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { everythingIn, MARKER, plant } from "../../support/planted.ts";

for (const unlocked of [false, true]) {
  const test = (name, run) =>
    Deno.test(`${name} (${unlocked ? "unlocked" : "locked"})`, { ignore: CANNOT_PROTECT }, async () => {
      await using t = await notebook();
      const folder = await t.note("Folder");
      const { noteId } = await plant(t, folder);
      const child = await t.trilium.note(noteId, "Child");
      await t.trilium.protect(noteId);
      if (unlocked) await t.trilium.unlock();
      await run(t, { folder, noteId, child });
    });

  test("a protected note is named as such, without its title or ciphertext", async (t, { folder, noteId, child }) => {
    const { title } = await t.meta(noteId);
    const results = [
      await t.fails("read_note", { noteId }, /is protected/),
      await t.ok("get_tree", { noteId: folder }),
      await t.ok("read_note", { noteId: child }),
      await t.ok("search_notes", { search: "Child", ancestorNoteId: folder }),
      ...LACKS_HISTORY ? [] : [await t.ok("get_note_history", { ancestorNoteId: folder })],
    ];
    assert.match(results[1].text, new RegExp(`protected.*${noteId}`, "i"));
    for (const result of results) assert.ok(![title, MARKER].some((text) => everythingIn(result).includes(text)));
  });

  test("the folder around a protected note is not deleted, copied or exported", async (t, { folder, noteId }) => {
    await t.fails("delete_note", { noteId: folder }, /cannot be/);
    await t.fails("delete_branch", { branchId: `${t.box}_${folder}` }, /cannot be/);
    await t.fails("export_note", { noteId: folder }, /cannot be exported/);
    const use = { noteId: await t.note("Empty"), type: "relation", name: "template", value: folder };
    await t.fails("create_attribute", use, /cannot be used/);
    assert.ok(await t.exists(noteId));
  });

  test("a hidden child of a protected note is missing like any other", async (t, { noteId, child }) => {
    await t.trilium.label(child, "excludeFromLlm");
    await t.fails("get_branch", { branchId: `${noteId}_${child}` }, /no branch/);
  });
}
