// Undo gives back exactly what was there, also where Trilium has changed more than it was asked to.
import assert from "node:assert/strict";
import { notebook, PNG } from "../support/notebook.ts";
import { doneAndUndone, snapshot } from "../support/snapshot.ts";

const MARKDOWN = { type: "code", mime: "text/x-markdown" };
const undo = (t, { fields }) => t.ok("undo", { operationId: fields.operationId });
const attach = (t, ownerId) =>
  t.ok("create_attachment", { ownerId, title: "a.png", content: PNG.toBase64(), encoding: "base64" });

Deno.test("a Markdown note gets back its text without a link to an attachment that it never named", async () => {
  await using t = await notebook();
  const noteId = await t.trilium.note(t.box, "Plain", "Tea\n", MARKDOWN);
  await t.trilium.etapi("POST", "attachments", { ownerId: noteId, title: "a", role: "file", mime: "text/plain" });
  await undo(t, await t.ok("append_to_note", { noteId, content: "More" }));
  assert.equal(await t.content(noteId), "Tea\n");
});

for (const kind of [MARKDOWN, { type: "code", mime: "text/x-python" }]) {
  Deno.test(`${kind.mime} that became a text note gets back its source, and keeps its attachments`, async () => {
    await using t = await notebook();
    const noteId = await t.trilium.note(t.box, "Source", "tea = 1\n", kind);
    await attach(t, noteId);
    const check = async () => assert.match(await t.content(noteId), /^<p.*tea = 1.*a\.png/s);
    await doneAndUndone(t, "update_note_metadata", { noteId, noteType: "text" }, check, { hasDryRun: false });
  });
}

Deno.test("a Markdown note with a dead picture becomes a text note, and goes back", async () => {
  await using t = await notebook();
  const noteId = await t.trilium.note(t.box, "Source", "Tea\n", MARKDOWN);
  await t.ok("delete_attachment", { attachmentId: (await attach(t, noteId)).fields.attachmentId });
  const check = async () => assert.match(await t.content(noteId), /^<p>Tea/);
  await doneAndUndone(t, "update_note_metadata", { noteId, noteType: "text" }, check, { hasDryRun: false });
});

Deno.test("a note comes back in the place that an earlier undo could not restore", async () => {
  await using t = await notebook();
  const [tea, shop] = [await t.note("Tea"), await t.note("Shop")];
  await t.trilium.etapi("POST", "branches", { noteId: tea, parentNoteId: shop, prefix: "Sold" });
  const before = await snapshot(t);
  const deletions = [await t.ok("delete_note", { noteId: tea }), await t.ok("delete_note", { noteId: shop })];
  const early = await undo(t, deletions[0]);
  assert.match(early.text, /A clone could not be put back/);
  for (const operation of [early, deletions[1], deletions[0]]) await undo(t, operation);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("deletions are undone oldest first, without ending Trilium's process", async () => {
  await using t = await notebook();
  const [tea, shop] = [await t.note("Tea"), await t.note("Shop")];
  const first = await t.ok("delete_note", { noteId: tea });
  const restoration = await undo(t, first);
  // The link goes into the trash with the redo, so the first deletion knows nothing of it.
  await t.put(shop, `<p><a class="reference-link" href="#root/${tea}">Tea</a></p>`);
  const before = await snapshot(t);
  await undo(t, restoration);
  const deletions = [first, await t.ok("delete_note", { noteId: shop })];
  for (const deletion of deletions) await undo(t, deletion);
  assert.deepEqual([await snapshot(t), t.trilium.standIn?.crashes ?? []], [before, []]);
});

Deno.test("the copy of another note's picture goes with the edit that showed it", async () => {
  await using t = await notebook();
  const [ownerId, noteId] = [await t.note("Owner"), await t.note("Other", "<p>a</p>")];
  const { attachmentId } = (await attach(t, ownerId)).fields;
  const content = `![a](api/attachments/${attachmentId}/image/a.png)`;
  const check = async () => assert.equal((await t.attachments(noteId)).length, 1);
  await doneAndUndone(t, "append_to_note", { noteId, content }, check, { hasDryRun: false });
});

Deno.test("an attachment's deletion is undone, redone and undone again", async () => {
  await using t = await notebook();
  const { attachmentId } = (await attach(t, await t.note("Owner"))).fields;
  const before = await snapshot(t);
  const deletion = await t.ok("delete_attachment", { attachmentId });
  await undo(t, await undo(t, deletion));
  await undo(t, deletion);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("a template's content goes with the pictures that Trilium copied at a later save", async () => {
  await using t = await notebook();
  const [template, noteId] = [await t.note("Template", "<p>Form</p>"), await t.note("Blank")];
  await attach(t, template);
  const before = await snapshot(t);
  const use = await t.ok("create_attribute", { noteId, type: "relation", name: "template", value: template });
  await undo(t, await t.ok("append_to_note", { noteId, content: "More" }));
  await undo(t, use);
  assert.deepEqual(await snapshot(t), before);
});

async function withInverse(t) {
  const [shop, tea] = [await t.note("Shop"), await t.note("Tea")];
  await t.trilium.label(shop, "relation:sells", "multi,inverse=soldBy");
  return { shop, tea, sells: { noteId: shop, type: "relation", name: "sells", value: tea } };
}

Deno.test("undoing a relation keeps an inverse that was there before it", async () => {
  await using t = await notebook();
  const { shop, tea, sells } = await withInverse(t);
  await t.trilium.relation(tea, "soldBy", shop);
  await doneAndUndone(t, "create_attribute", sells, () => {}, { hasDryRun: false });
});

Deno.test("a removed inverse is not doubled where Trilium has made it again", async () => {
  await using t = await notebook();
  const { shop, tea } = await withInverse(t);
  await t.trilium.relation(shop, "sells", tea);
  const before = await snapshot(t);
  const attributes = [{ type: "relation", name: "soldBy" }];
  const removal = await t.ok("remove_attributes", { noteIds: [tea], attributes });
  await undo(t, await t.ok("delete_note", { noteId: tea }));
  await undo(t, removal);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("an inverse comes back with its note, also where the definition is younger than the relation", async () => {
  await using t = await notebook();
  const { shop, tea } = await withInverse(t);
  await t.trilium.relation(shop, "sells", tea);
  await t.ok("rename_attribute", { type: "relation", name: "sells", newName: "offers", ancestorNoteId: t.box });
  await doneAndUndone(t, "delete_note", { noteId: shop }, () => {});
});

Deno.test("deleting a template leaves the relations between its copies", async () => {
  await using t = await notebook();
  const [template, noteId] = [await t.note("Template"), await t.note("Instance")];
  await t.trilium.relation(await t.trilium.note(template, "First"), "next", await t.trilium.note(template, "Second"));
  await t.trilium.relation(noteId, "template", template);
  const [copyId] = (await t.meta(noteId)).childNoteIds;
  const check = async () => assert.equal((await t.meta(copyId)).attributes.length, 1);
  await doneAndUndone(t, "delete_note", { noteId: template }, check);
});

Deno.test("an edit that a later one took back can still be undone once that is undone", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>green</p>");
  const edit = (find, replace) => t.ok("edit_note", { noteId, edits: [{ find, replace }] });
  const [first, second] = [await edit("green", "black"), await edit("black", "green")];
  for (const operation of [first, second, first]) await undo(t, operation);
  assert.equal(await t.content(noteId), "<p>green</p>");
});

Deno.test("an inverse comes back although its note inherited another meanwhile", async () => {
  await using t = await notebook();
  const { shop, tea } = await withInverse(t);
  const attributeId = await t.trilium.relation(shop, "sells", await t.trilium.note(tea, "Green"));
  const args = { attributeId, value: tea, isInheritable: true };
  await doneAndUndone(t, "update_attribute", args, () => {}, { hasDryRun: false });
});

Deno.test("a template's child goes although Trilium has dropped its copy's relation to the template", async () => {
  await using t = await notebook();
  const [template, noteId] = [await t.note("Template"), await t.note("Instance")];
  await t.trilium.relation(await t.trilium.note(template, "Part"), "partOf", template);
  const before = await snapshot(t);
  const use = await t.ok("create_attribute", { noteId, type: "relation", name: "template", value: template });
  for (const operation of [await t.ok("delete_note", { noteId: template }), use]) await undo(t, operation);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("a relation that had no inverse comes back without one", async () => {
  await using t = await notebook();
  const [shop, tea] = [await t.note("Shop"), await t.note("Tea")];
  await t.trilium.relation(shop, "sells", tea);
  await t.trilium.label(shop, "relation:sells", "multi,inverse=soldBy");
  const before = await snapshot(t);
  assert.deepEqual(await t.owned(tea), []);
  for (
    const [tool, args] of [
      ["remove_attributes", { noteIds: [shop], attributes: [{ type: "relation", name: "sells" }] }],
      ["rename_attribute", { type: "relation", name: "sells", newName: "stocks", ancestorNoteId: t.box }],
      ["delete_note", { noteId: shop }],
      ["delete_note", { noteId: tea }],
    ]
  ) {
    await t.ok("undo", { operationId: (await t.ok(tool, args)).fields.operationId });
    assert.deepEqual(await snapshot(t), before, tool);
  }
});
