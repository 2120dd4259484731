import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook, PNG } from "../support/notebook.ts";

Deno.test("revisions are made, listed and read", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const noteId = await t.note("Plan", "<p>v1</p>");
  assert.ok((await t.ok("create_note_revision", { noteId })).json.cannotBeUndone);
  await t.put(noteId, "<p>v2</p>");
  const { results: [{ revisionId }], total } = (await t.ok("get_note_revisions", { noteId })).json;
  assert.equal(total, 1);
  assert.equal((await t.ok("get_revision", { revisionId })).json.noteId, noteId);
  assert.equal((await t.ok("get_revision_content", { revisionId })).json.content, "<p>v1</p>");
  await t.fails("get_revision", { revisionId: "noSuchRev123" }, /no revision/);
});

Deno.test("restore_revision brings back text, title and working attachments", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const noteId = await t.note("Old title", "<p>v1</p>");
  await t.ok("create_attachment", { ownerId: noteId, title: "a.txt", content: "a" });
  const image = { ownerId: noteId, title: "dot.png", content: PNG.toBase64(), encoding: "base64" };
  const { attachmentId } = (await t.ok("create_attachment", image)).json;
  const original = await t.content(noteId);
  await t.ok("create_note_revision", { noteId });
  const [{ revisionId }] = (await t.ok("get_note_revisions", { noteId })).json.results;
  await t.put(noteId, "<p>v2</p>");
  await t.trilium.etapi("PATCH", `notes/${noteId}`, { title: "New title" });

  const { operationId } = (await t.ok("restore_revision", { revisionId })).fields;
  assert.deepEqual([await t.content(noteId), (await t.meta(noteId)).title], [original, "Old title"]);
  await t.ok("undo", { operationId });
  assert.deepEqual([await t.content(noteId), (await t.meta(noteId)).title], ["<p>v2</p>", "New title"]);

  await t.trilium.etapi("DELETE", `attachments/${attachmentId}`);
  await t.ok("restore_revision", { revisionId });
  const attachments = await t.attachments(noteId);
  assert.deepEqual(attachments.map((each) => each.title).sort(), ["a.txt", "dot.png"]);
  for (const each of attachments) {
    assert.ok(!each.utcDateScheduledForErasureSince && (await t.content(noteId)).includes(each.attachmentId));
  }
});

Deno.test("the history lists changes, and a deleted note can be undeleted", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const [kept, ours, theirs] = [await t.note("Kept"), await t.note("Ours", "<p>x</p>"), await t.note("Theirs")];
  await t.ok("delete_note", { noteId: ours });
  await t.trilium.etapi("DELETE", `notes/${theirs}`);
  const { results } = (await t.ok("get_note_history", { ancestorNoteId: t.box })).json;
  const rowOf = (id) => results.find(({ noteId }) => noteId === id);
  assert.deepEqual([kept, ours, theirs].map((id) => [rowOf(id).title, rowOf(id).current_isDeleted]), [
    ["Kept", false],
    ["Ours", true],
    [undefined, true],
  ]);
  assert.equal((await t.ok("undelete_note", { noteId: theirs })).json.title, "Theirs");
  await t.ok("undelete_note", { noteId: ours });
  assert.equal(await t.content(ours), "<p>x</p>");
  await t.fails("undelete_note", { noteId: kept }, /no deleted note/);
});

Deno.test("on an older Trilium the five routes say which version they need", async () => {
  await using t = await notebook({ standIn: !LACKS_HISTORY, version: "0.101.1" });
  const noteId = await t.note("T");
  const calls = [
    ["get_note_history", {}],
    ["get_note_revisions", { noteId }],
    ["get_revision", { revisionId: "abcd1234" }],
    ["get_revision_content", { revisionId: "abcd1234" }],
    ["restore_revision", { revisionId: "abcd1234" }],
    ["undelete_note", { noteId }],
  ];
  for (const [name, args] of calls) await t.fails(name, args, /needs Trilium 0\.102 or later; this server is 0\.101/);
  await t.ok("create_note_revision", { noteId });
});
