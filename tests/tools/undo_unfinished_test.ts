// Undoing what broke off between two requests, also after later work. The model test found each of these.
import assert from "node:assert/strict";
import { notebook, PNG } from "../support/notebook.ts";
import { snapshot } from "../support/snapshot.ts";

const is = (method, part) => (request) => request.method === method && request.url.includes(part);

/** Calls a tool while Trilium goes out of reach after the request that `isLast` matches. Gives the operation's id. */
async function brokenOff(t, tool, args, isLast) {
  let isDown = false;
  t.trilium.standIn.intercept = (request) => {
    if (isDown) return new Response("Bad gateway", { status: 502 });
    isDown = isLast(request);
  };
  const { text } = await t.fails(tool, args, /operationId op\d+/);
  t.trilium.standIn.intercept = undefined;
  return /operationId (op\d+)/.exec(text)[1];
}

const undo = (t, { fields }) => t.ok("undo", { operationId: fields.operationId });
/** As if the note had last been saved a minute from now. */
const savedLater = (t, noteId) =>
  t.trilium.standIn.store.notes.get(noteId).utcDateModified = new Date(Date.now() + 60_000).toISOString()
    .replace("T", " ");

async function withTemplate(t) {
  const [template, noteId] = [await t.note("Template", "<p>Form</p>"), await t.note("Empty")];
  const [first, second] = [await t.trilium.note(template, "First"), await t.trilium.note(template, "Second")];
  await t.trilium.relation(first, "next", second);
  return { noteId, type: "relation", name: "template", value: template };
}

async function withInverse(t) {
  const [shop, tea] = [await t.note("Shop"), await t.note("Tea")];
  await t.trilium.label(shop, "relation:sells", "multi,inverse=soldBy");
  await t.trilium.relation(shop, "sells", tea);
  return { shop, tea };
}

Deno.test("a template's children are taken back although one relates to another", async () => {
  await using t = await notebook();
  const args = await withTemplate(t);
  const before = await snapshot(t);
  await undo(t, await t.ok("create_attribute", args));
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("what a template brought is taken back although the call broke off before it looked", async () => {
  await using t = await notebook({ standIn: true });
  const args = await withTemplate(t);
  const before = await snapshot(t);
  const operationId = await brokenOff(t, "create_attribute", args, is("POST", "/attributes"));
  assert.equal(await t.content(args.noteId), "<p>Form</p>");
  await t.ok("undo", { operationId });
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("an unfinished note goes after our later edit is undone, but not after a person's", async () => {
  await using t = await notebook({ standIn: true });
  const create = (noteId) =>
    brokenOff(t, "create_note", { parentNoteId: t.box, title: "New", noteId }, is("POST", "/create-note"));
  const ours = await create("ours1234");
  await undo(t, await t.ok("append_to_note", { noteId: "ours1234", content: "More" }));
  savedLater(t, "ours1234");
  await t.ok("undo", { operationId: ours });
  assert.equal(await t.exists("ours1234"), false);

  const theirs = await create("theirs1234");
  await t.put("theirs1234", "<p>Mine</p>");
  savedLater(t, "theirs1234");
  await undo(t, await t.ok("append_to_note", { noteId: "theirs1234", content: "More" }));
  await t.fails("undo", { operationId: theirs }, /^CONFLICT/);
  assert.equal(await t.content("theirs1234"), "<p>Mine</p>");
});

Deno.test("an attachment comes back once, although its first undo broke off", async () => {
  await using t = await notebook({ standIn: true });
  const ownerId = await t.note("Owner", "<p>a</p>");
  const { attachmentId } = (await t.ok("create_attachment", { ownerId, title: "a.txt", content: "a" })).fields;
  const before = await snapshot(t);
  const deletion = await t.ok("delete_attachment", { attachmentId });
  await brokenOff(t, "undo", { operationId: deletion.fields.operationId }, is("PUT", "/attachments/"));
  await undo(t, deletion);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("no inverse relation stays doubled, although the first undo of a deletion broke off", async () => {
  await using t = await notebook({ standIn: true });
  const { shop } = await withInverse(t);
  const before = await snapshot(t);
  const deletion = await t.ok("delete_note", { noteId: shop });
  await brokenOff(t, "undo", { operationId: deletion.fields.operationId }, is("POST", "/undelete"));
  await undo(t, deletion);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("undelete_note keeps the inverse relation that earlier operations name", async () => {
  await using t = await notebook({ standIn: true });
  const { shop, tea } = await withInverse(t);
  const ids = async () => (await t.meta(tea)).attributes.map(({ attributeId }) => attributeId);
  const before = await ids();
  await t.ok("delete_note", { noteId: shop });
  await t.ok("undelete_note", { noteId: shop });
  assert.deepEqual(await ids(), before);
});

Deno.test("an upload that broke off takes along the link that a later write added to keep it", async () => {
  await using t = await notebook({ standIn: true });
  const ownerId = await t.note("Owner", "<p>a</p>");
  const before = await snapshot(t);
  const args = { ownerId, title: "a.txt", content: "a" };
  const operationId = await brokenOff(t, "create_attachment", args, is("PUT", "/attachments/"));
  await undo(t, await t.ok("append_to_note", { noteId: ownerId, content: "More" }));
  assert.match(await t.content(ownerId), /a\.txt/);
  const retyping = await t.ok("update_note_metadata", { noteId: ownerId, noteType: "code", mime: "text/html" });
  await t.ok("undo", { operationId });
  await undo(t, retyping);
  assert.deepEqual(await snapshot(t), before);
});

Deno.test("an unfinished note goes although a later write, since undone, linked to its picture", async () => {
  await using t = await notebook({ standIn: true });
  const content = `![dot](data:image/png;base64,${PNG.toBase64()})`;
  const args = { parentNoteId: t.box, title: "New", noteId: "ours1234", content };
  const operationId = await brokenOff(t, "create_note", args, is("PUT", "/attachments/"));
  await undo(t, await t.ok("append_to_note", { noteId: "ours1234", content: "More" }));
  await t.ok("undo", { operationId });
  assert.equal(await t.exists("ours1234"), false);
});
