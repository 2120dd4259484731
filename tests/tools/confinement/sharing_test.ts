import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { clone } from "../../support/planted.ts";

const NEEDS = /ALLOW_SHARING=true/;

async function shared(t, parentId = t.box) {
  const noteId = await t.trilium.note(parentId, "Shared", "<p>text</p>");
  await clone(t, noteId, "_share");
  return noteId;
}

Deno.test("nothing is put under _share or under a shared note", async () => {
  await using t = await notebook();
  const [noteId, top] = [await t.note("Private"), await shared(t)];
  const below = await t.trilium.note(top, "Below");
  await t.fails("create_branch", { noteId, parentNoteId: "_share" }, NEEDS);
  await t.fails("move_notes", { noteIds: [noteId], parentNoteId: "_share" }, /system notes/);
  for (const parentNoteId of [top, below]) {
    await t.fails("create_branch", { noteId, parentNoteId }, NEEDS);
    await t.fails("move_notes", { noteIds: [noteId], parentNoteId }, NEEDS);
    await t.fails("create_note", { parentNoteId, title: "New" }, NEEDS);
    await t.fails(
      "create_attribute",
      { noteId: parentNoteId, type: "relation", name: "template", value: noteId },
      NEEDS,
    );
  }
  for (const name of ["shareRoot", "SHAREALIAS", "child:shareCredentials"]) {
    await t.fails("create_attribute", { noteId, type: "label", name, value: "a:b" }, NEEDS);
  }
  assert.deepEqual([(await t.meta(noteId)).parentNoteIds, (await t.meta(top)).childNoteIds], [[t.box], [below]]);
});

Deno.test("a shared note can be edited and withdrawn, but undo does not publish it again", async () => {
  await using t = await notebook();
  const top = await shared(t);
  const below = await t.trilium.note(top, "Below");
  await t.ok("append_to_note", { noteId: top, content: "More" });
  const results = [
    await t.ok("move_notes", { noteIds: [below], parentNoteId: t.box }),
    await t.ok("delete_branch", { branchId: `_share_${top}` }),
  ];
  for (const { fields } of results) {
    assert.equal(fields.operationId, undefined);
    assert.match(fields.cannotBeUndone, NEEDS);
  }
  assert.deepEqual((await t.meta(top)).parentNoteIds, [t.box]);
});

Deno.test("a share's password cannot be removed, changed or left behind", async () => {
  await using t = await notebook();
  const [folder, template, elsewhere] = [await t.note("Folder"), await t.note("Template"), await t.note("Elsewhere")];
  const attributeId = await t.trilium.label(folder, "shareCredentials", "ann:secret", true);
  await t.trilium.label(template, "shareCredentials", "ann:secret");
  const middle = await t.trilium.note(folder, "Middle");
  const [child, heir] = [await shared(t, middle), await shared(t)];
  await clone(t, child, elsewhere);
  await t.trilium.relation(heir, "inherit", template);
  for (
    const [name, args] of [
      ["delete_attribute", { attributeId }],
      ["update_attribute", { attributeId, value: "a:b" }],
      ["update_attribute", { attributeId, isInheritable: false }],
      ["update_attribute", { attributeId, name: "other" }],
      ["move_notes", { noteIds: [middle], parentNoteId: elsewhere }],
      ["delete_branch", { branchId: `${middle}_${child}` }],
      ["delete_note", { noteId: folder }],
      ["remove_attributes", { noteIds: [heir], attributes: [{ name: "~inherit" }] }],
      ["delete_note", { noteId: template }],
    ]
  ) await t.fails(name, args, NEEDS);
  for (const noteId of [child, heir]) {
    assert.ok((await t.meta(noteId)).attributes.some(({ value }) => value === "ann:secret"));
  }
});

Deno.test("undeleting publishes nothing new", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const remove = async (noteId) => (await t.ok("delete_note", { noteId })).json;
  const alone = await shared(t);
  await t.ok("undo", { operationId: (await remove(alone)).operationId });
  await remove(alone);
  await t.fails("undelete_note", { noteId: alone }, NEEDS);

  // The clone is private while its shared parent is gone, and could be given children.
  const top = await shared(t);
  await clone(t, await t.note("Clone"), top);
  assert.match((await remove(top)).cannotBeUndone, NEEDS);
  await t.fails("undelete_note", { noteId: top }, NEEDS);

  const folder = await t.note("Folder");
  const draft = await t.trilium.note(folder, "Draft");
  const { operationId } = await remove(draft);
  await clone(t, folder, "_share");
  await t.fails("undo", { operationId }, NEEDS);
  for (const noteId of [alone, top, draft]) assert.ok(!await t.exists(noteId));
});

Deno.test("ALLOW_SHARING allows all of it", async () => {
  await using t = await notebook({ allowSharing: true });
  const noteId = await t.note("Page");
  await t.ok("create_branch", { noteId, parentNoteId: "_share" });
  await t.ok("create_note", { parentNoteId: noteId, title: "Below" });
  const password = { noteId, type: "label", name: "shareCredentials", value: "a:b" };
  await t.ok("delete_attribute", { attributeId: (await t.ok("create_attribute", password)).json.attributeId });
  const { parentNoteIds, childNoteIds } = await t.meta(noteId);
  assert.deepEqual([parentNoteIds.includes("_share"), childNoteIds.length, await t.owned(noteId)], [true, 1, []]);
});
