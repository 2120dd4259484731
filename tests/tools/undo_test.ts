import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { clockAhead } from "../support/clock.ts";
import { until } from "../support/process.ts";
import { UPDATE } from "../support/client.ts";
import { notebook, PNG } from "../support/notebook.ts";

/** Everything about a subtree that a person would notice. Attachments are named by title, since ids may change. */
async function snapshot(t, noteId, parentId) {
  const { title, type, mime, dateCreated, childNoteIds, attributes } = await t.meta(noteId);
  let content = await t.content(noteId);
  const attachments = await t.attachments(noteId);
  for (const each of attachments) content = content.replaceAll(each.attachmentId, each.title);
  const branches = await Promise.all(childNoteIds.map((id) => t.trilium.etapi("GET", `branches/${noteId}_${id}`)));
  return {
    note: [noteId, parentId, title, type, mime, dateCreated, content],
    attributes: attributes.map(({ type, name, value, isInheritable }) => [type, name, value, isInheritable].join())
      .sort(),
    attachments: attachments.map((each) => [each.title, each.mime, each.blobId, !each.utcDateScheduledForErasureSince]),
    children: await Promise.all(
      branches.sort((a, b) => a.notePosition - b.notePosition)
        .map(async (branch) => [branch.prefix || "", await snapshot(t, branch.noteId, noteId)]),
    ),
  };
}

async function scene(t) {
  const noteId = await t.note("Plan", "<h2>Steps</h2><p>Buy <strong>quince</strong> jam</p>", { prefix: "A" });
  const [folder, other] = [await t.note("Folder"), await t.note("Other")];
  await t.trilium.note(noteId, "Child", "<p>inside</p>");
  await t.trilium.etapi("POST", "branches", { noteId: other, parentNoteId: folder, prefix: "B" });
  const label = await t.trilium.label(noteId, "year", "1954");
  const relation = await t.trilium.relation(noteId, "about", folder);
  const { attachmentId } = (await t.ok("create_attachment", { ownerId: noteId, title: "a.txt", content: "a" })).json;
  return { noteId, folder, other, label, relation, attachmentId, expectedHash: await t.hash(noteId), box: t.box };
}

const image = { title: "dot.png", content: PNG.toBase64(), encoding: "base64" };
const WRITES = {
  edit_note: ({ noteId }) => ({ noteId, edits: [{ find: "quince", replace: "plum" }] }),
  write_note: ({ noteId, expectedHash }) => ({ noteId, expectedHash, content: "New" }),
  append_to_note: ({ noteId }) => ({ noteId, content: `![dot](data:image/png;base64,${PNG.toBase64()})` }),
  update_note_content: ({ noteId }) => ({ noteId, content: "<p>New</p>" }),
  search_and_replace_note: ({ noteId, expectedHash }) => ({
    noteId,
    expectedHash,
    searchPattern: "jam",
    replacePattern: "x",
  }),
  update_note_metadata: ({ noteId }) => ({
    noteId,
    title: "New",
    noteType: "code",
    mime: "text/x-markdown",
    dateCreated: "2001-01-01",
  }),
  create_note: ({ noteId }) => ({ parentNoteId: noteId, title: "New", content: "Text" }),
  move_notes: ({ noteId, folder }) => ({ noteIds: [noteId], parentNoteId: folder, position: 1 }),
  create_branch: ({ noteId, folder }) => ({ noteId, parentNoteId: folder }),
  update_branch: ({ box, noteId }) => ({ branchId: `${box}_${noteId}`, prefix: "Z", notePosition: 999 }),
  delete_branch: ({ folder, other }) => ({ branchId: `${folder}_${other}` }),
  create_attribute: ({ noteId }) => ({ noteId, type: "label", name: "new", isInheritable: true }),
  update_attribute: ({ relation, other }) => ({ attributeId: relation, value: other }),
  delete_attribute: ({ label }) => ({ attributeId: label }),
  set_attributes: ({ noteId, other }) => ({
    noteIds: [noteId, other],
    mode: "set",
    attributes: [{ name: "year", value: "1" }],
  }),
  remove_attributes: ({ noteId }) => ({ noteIds: [noteId], attributes: [{ name: "year" }, { name: "~about" }] }),
  create_attachment: ({ noteId }) => ({ ownerId: noteId, ...image }),
  update_attachment_metadata: ({ attachmentId }) => ({ attachmentId, title: "b.md", mime: "text/markdown" }),
  update_attachment_content: ({ attachmentId }) => ({ attachmentId, attachmentContent: "b" }),
  delete_attachment: ({ attachmentId }) => ({ attachmentId }),
  delete_note: ({ noteId }) => ({ noteId }),
};

for (const [name, argsFor] of Object.entries(WRITES)) {
  Deno.test(`undo takes back ${name}`, async () => {
    await using t = await notebook();
    const args = argsFor(await scene(t));
    const before = await snapshot(t, t.box);
    const { operationId } = (await t.ok(name, args)).fields;
    assert.notDeepEqual(await snapshot(t, t.box), before);
    await t.ok("undo", { operationId });
    assert.deepEqual(await snapshot(t, t.box), before);
    await t.fails("undo", { operationId }, /undone already/);
  });
}

Deno.test("undo refuses to overwrite what someone has changed since", async () => {
  await using t = await notebook();
  const { etapi } = t.trilium;
  const meddling = {
    edit_note: ({ noteId }) => t.put(noteId, "<p>theirs</p>"),
    update_note_metadata: ({ noteId }) => etapi("PATCH", `notes/${noteId}`, { title: "Theirs" }),
    move_notes: ({ noteId, folder }) => etapi("PATCH", `branches/${folder}_${noteId}`, { prefix: "theirs" }),
    create_branch: ({ box, noteId }) => etapi("DELETE", `branches/${box}_${noteId}`),
    create_attribute: (_, { attributeId }) => etapi("PATCH", `attributes/${attributeId}`, { value: "theirs" }),
    update_attachment_content: ({ attachmentId }) => etapi("PUT", `attachments/${attachmentId}/content`, "theirs"),
    create_attachment: (_, { attachmentId }) => etapi("PATCH", `attachments/${attachmentId}`, { title: "theirs" }),
  };
  for (const [name, meddle] of Object.entries(meddling)) {
    const ids = await scene(t);
    const { fields } = await t.ok(name, WRITES[name](ids));
    await meddle(ids, fields);
    const before = await snapshot(t, t.box);
    await t.fails("undo", { operationId: fields.operationId }, /^CONFLICT.*Nothing was changed/);
    assert.deepEqual(await snapshot(t, t.box), before, name);
  }
});

Deno.test("our own note goes without the right to delete, but only while it is as we left it", async () => {
  await using t = await notebook({ rights: UPDATE });
  const { etapi } = t.trilium;
  const create = async () => (await t.ok("create_note", { parentNoteId: t.box, title: "Ours", content: "Text" })).json;
  const folder = await t.note("Folder");
  const meddling = [
    (noteId) => t.put(noteId, "<p>theirs</p>"),
    (noteId) => etapi("PATCH", `notes/${noteId}`, { title: "Theirs" }),
    (noteId) => t.trilium.label(noteId, "theirs"),
    (noteId) => t.trilium.note(noteId, "Their child"),
    (noteId) => etapi("POST", "branches", { noteId, parentNoteId: folder }),
    (ownerId) => etapi("POST", "attachments", { ownerId, role: "file", mime: "text/plain", title: "a", content: "a" }),
  ];
  for (const meddle of meddling) {
    const { note, operationId } = await create();
    await meddle(note.noteId);
    await t.fails("undo", { operationId }, /^CONFLICT/);
    assert.ok(await t.exists(note.noteId));
  }
  const { note: { noteId }, operationId } = await create();
  const edit = await t.ok("append_to_note", { noteId, content: "More" });
  const label = await t.ok("set_attributes", { noteIds: [noteId], attributes: [{ name: "x" }] });
  for (const id of [label.fields.operationId, edit.fields.operationId, operationId]) {
    await t.ok("undo", { operationId: id });
  }
  assert.equal(await t.exists(noteId), false);
});

Deno.test("an undo can be undone, and a bulk undo skips only what has changed", async () => {
  await using t = await notebook();
  const [a, b] = [await t.note("A", "<p>red kite</p>"), await t.note("B", "<p>red fox</p>")];
  const args = { find: "red", replace: "grey", ancestorNoteId: t.box };
  const { previewId } = (await t.ok("replace_in_notes", args)).fields;
  const { operationId } = (await t.ok("replace_in_notes", { ...args, previewId })).fields;
  await t.put(b, "<p>theirs</p>");
  const { text } = await t.fails("undo", { operationId }, new RegExp(`^Only part.*\n${b}: CONFLICT.*"theirs"`));
  assert.deepEqual([await t.content(a), await t.content(b)], ["<p>red kite</p>", "<p>theirs</p>"]);
  await t.ok("undo", { operationId: /operationId (op\d+)/.exec(text)[1] });
  assert.equal(await t.content(a), "<p>grey kite</p>");
});

Deno.test("an undo works after the caches have expired", async () => {
  await using t = await notebook();
  const noteId = await t.note("Old");
  const { operationId } = (await t.ok("update_note_metadata", { noteId, title: "New" })).json;
  using _later = clockAhead(31_000);
  await t.ok("undo", { operationId });
  assert.equal((await t.meta(noteId)).title, "Old");
});

Deno.test("an undo that is cancelled during its first write is finished", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await t.note("T");
  const attributeId = await t.trilium.label(noteId, "old");
  const { operationId } = (await t.ok("update_attribute", { attributeId, name: "new" })).json;
  const controller = new AbortController();
  t.trilium.standIn.intercept = async ({ method }) => {
    if (method !== "POST") return;
    controller.abort();
    await delay(50);
  };
  await assert.rejects(t.call("undo", { operationId }, { signal: controller.signal }));
  await until(async () => (await t.owned(noteId)).join() === "old");
});
