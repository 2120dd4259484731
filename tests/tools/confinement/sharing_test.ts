import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { clone, everythingIn, MARKER, plant, stateOf } from "../../support/planted.ts";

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
  for (const name of ["shareRoot", "SHAREALIAS", "child:shareCredentials", "shareEdit", "SHAREEDIT", "shareNextYear"]) {
    await t.fails("create_attribute", { noteId, type: "label", name, value: "a:b" }, NEEDS);
  }
  await t.ok("create_attribute", { noteId, type: "label", name: "shareholder", value: "Ann" });
  assert.deepEqual([(await t.meta(noteId)).parentNoteIds, (await t.meta(top)).childNoteIds], [[t.box], [below]]);
});

Deno.test("a shared note can be withdrawn, but undo does not publish it again", async () => {
  await using t = await notebook();
  const top = await shared(t);
  const below = await t.trilium.note(top, "Below");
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

Deno.test("nothing that a share gives out is changed, at any depth or through a clone", async () => {
  await using t = await notebook();
  const top = await shared(t);
  const { noteId, attachmentId, attributeId, branchId, revisionId } = await plant(
    t,
    await t.trilium.note(top, "Folder"),
  );
  await clone(t, noteId, t.box);
  const include = `<section class="include-note" data-note-id="${await t.note("Private")}">&nbsp;</section>`;
  const before = await stateOf(t, noteId);
  for (
    const [name, args] of [
      ["append_to_note", { noteId, content: "private" }],
      ["append_to_note", { noteId: top, content: include }],
      ["edit_note", { noteId, edits: [{ find: "quillwort", replace: "private" }] }],
      ["update_note_content", { noteId, content: "<p>private</p>" }],
      ["update_note_metadata", { noteId, title: "private" }],
      ["update_branch", { branchId, prefix: "private" }],
      ["create_attribute", { noteId, type: "label", name: "secret", value: "private" }],
      ["update_attribute", { attributeId, value: "private" }],
      ["create_attachment", { ownerId: noteId, title: "a.txt", content: "private" }],
      ["update_attachment_content", { attachmentId, attachmentContent: "private" }],
      ["update_attachment_metadata", { attachmentId, title: "private" }],
      ...LACKS_HISTORY ? [] : [["restore_revision", { revisionId }]],
    ]
  ) await t.fails(name, args, NEEDS);
  assert.deepEqual(await stateOf(t, noteId), before);
  await t.ok("create_attribute", { noteId, type: "label", name: "excludeFromLlm" });
});

for (const allowSharing of [false, true]) {
  Deno.test(`a share's password is neither shown nor matched, with ALLOW_SHARING=${allowSharing}`, async () => {
    await using t = await notebook({ allowSharing });
    const folder = await t.note("Site", "<p>welcome</p>");
    const child = await t.trilium.note(folder, "Page", "<p>welcome</p>");
    const attributeId = await t.trilium.label(folder, "shareCredentials", `ann:${MARKER}`, true);
    await t.trilium.label(child, "shareEditPassword", MARKER);
    const search = (search, others) => ["search_notes", { search, ancestorNoteId: t.box, ...others }];
    for (
      const [name, args] of [
        ...[folder, child].flatMap((noteId) =>
          ["get_note", "read_note", "export_note"].map((name) => [name, { noteId }])
        ),
        ["get_attribute", { attributeId }],
        ["update_attribute", { attributeId, name: "plain" }],
        ["update_attribute", { attributeId, position: 5 }],
        ["update_attribute", { attributeId, isInheritable: true }],
        ["remove_attributes", { noteIds: [child], attributes: [{ name: "shareCredentials" }] }],
        ["update_note_metadata", { noteId: child, title: "Renamed" }],
        search("#shareCredentials"),
        search("welcome"),
      ]
    ) assert.ok(!everythingIn(await t.call(name, args)).includes(MARKER), name);
    assert.match((await t.ok("read_note", { noteId: folder })).text, /shareCredentials/);
    assert.equal((await t.ok(...search("#shareCredentials"))).json.total, 2);

    for (const words of [MARKER, `ann:${MARKER}`, `=${MARKER}`, `${MARKER} #shareCredentials`]) {
      for (const fastSearch of [false, true]) {
        assert.equal((await t.ok(...search(words, { fastSearch }))).json.total, 0, words);
      }
    }
    for (
      const call of [
        search("#shareCredentials *=* ann"),
        search("# not(#SHARECREDENTIALS > a)"),
        search("note.labels.shareEditPassword =* x"),
        search("note.parents.labels.shareCredentials %= '^a'"),
        search("note.type = text orderBy #shareCredentials"),
        search("welcome", { orderBy: "#shareCredentials" }),
        ["move_notes", { parentNoteId: folder, sortBy: "#shareCredentials" }],
        ["create_attribute", { noteId: folder, type: "label", name: "sorted", value: "shareCredentials" }],
      ]
    ) await t.fails(...call, /password/);

    const guess = async (value) =>
      (await t.call("set_attributes", {
        noteIds: [folder],
        attributes: [{ name: "shareCredentials", value }],
        dryRun: true,
      })).text;
    assert.equal(await guess(`ann:${MARKER}`), await guess("ann:wrong"));
    if (!allowSharing) return;
    await t.fails("update_attribute", { attributeId, value: "(hidden)" }, /never shown/);
    const removed = await t.ok("remove_attributes", { noteIds: [folder], attributes: [{ name: "shareCredentials" }] });
    assert.ok(!(await t.ok("undo", { operationId: removed.fields.operationId })).text.includes(MARKER));
    assert.deepEqual(await t.owned(folder), [`shareCredentials=ann:${MARKER}`]);
  });
}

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
  await t.ok("append_to_note", { noteId, content: "More" });
  const password = { noteId, type: "label", name: "shareCredentials", value: "a:b" };
  await t.ok("delete_attribute", { attributeId: (await t.ok("create_attribute", password)).json.attributeId });
  const { parentNoteIds, childNoteIds } = await t.meta(noteId);
  assert.deepEqual([parentNoteIds.includes("_share"), childNoteIds.length, await t.owned(noteId)], [true, 1, []]);
});
