import assert from "node:assert/strict";
import { ALL_BYTES, notebook, PNG, scratchFolder } from "../support/notebook.ts";

const base64 = (bytes) => ({ content: bytes.toBase64(), encoding: "base64" });
const doomed = async (t, noteId) =>
  (await t.attachments(noteId)).filter((each) => each.utcDateScheduledForErasureSince);

Deno.test("a PNG shows in its note and comes back as an image block", async () => {
  await using t = await notebook();
  const ownerId = await t.note("Trip", "<p>Day one</p>");
  const args = { ownerId, role: "image", mime: "image/png", title: 'my "dot" <1>.png', ...base64(PNG) };
  const { attachmentId, noteContentHash } = (await t.ok("create_attachment", args)).json;
  assert.equal(
    await t.content(ownerId),
    `<p>Day one</p><figure class="image"><img src="api/attachments/${attachmentId}/image/my%20%22dot%22%20%3C1%3E.png"></figure>`,
  );
  assert.equal(noteContentHash, await t.hash(ownerId));
  const { content } = await t.ok("get_attachment_content", { attachmentId });
  assert.deepEqual(content[1], { type: "image", mimeType: "image/png", data: PNG.toBase64() });
  assert.deepEqual(
    (await t.ok("get_note_attachments", { noteId: ownerId })).json.results,
    await t.attachments(ownerId),
  );
  assert.match((await t.ok("read_note", { noteId: ownerId })).fields.attachments, new RegExp(attachmentId));
});

Deno.test("an attached file survives every kind of edit", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  await Deno.writeFile(`${folder.path}/A & B.PDF`, ALL_BYTES);
  const noteId = await t.note("Menu", "<p>Lunch</p>");
  const { attachmentId, mime, title } = (await t.ok("create_attachment", { ownerId: noteId, path: "A & B.PDF" })).json;
  assert.deepEqual([mime, title], ["application/pdf", "A & B.PDF"]);
  assert.deepEqual(await t.trilium.bytes(`attachments/${attachmentId}/content`), ALL_BYTES);

  await t.ok("edit_note", { noteId, edits: [{ find: "Lunch", replace: "Dinner" }] });
  await t.ok("append_to_note", { noteId, content: "More" });
  assert.match((await t.ok("update_note_content", { noteId, content: "<p>All new</p>" })).json.notice, /A link to/);
  assert.match(
    await t.content(noteId),
    /^<p>All new<\/p><p><a class="reference-link" href="[^"]+">A &amp; B.PDF<\/a><\/p>$/,
  );
  assert.deepEqual(await doomed(t, noteId), []);
});

Deno.test("an attachment that the note never referred to is not erased by our edit, nor by its undo", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<p>one</p>");
  await t.trilium.etapi("POST", "attachments", {
    ownerId: noteId,
    role: "file",
    mime: "text/plain",
    title: "a.txt",
    content: "a",
  });
  const { operationId } = (await t.ok("edit_note", { noteId, edits: [{ find: "one", replace: "two" }] })).fields;
  assert.deepEqual(await doomed(t, noteId), []);
  await t.ok("undo", { operationId });
  assert.deepEqual(await doomed(t, noteId), []);
  assert.match(await t.content(noteId), /^<p>one<\/p>/);
});

Deno.test("taking a reference out says what Trilium will do, and undo stops it", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<p>one</p>");
  const { noteContentHash } = (await t.ok("create_attachment", { ownerId: noteId, title: "a.txt", content: "a" })).json;
  const { fields } = await t.ok("write_note", { noteId, content: "one", expectedHash: noteContentHash });
  assert.match(fields.notice, /"a.txt", which Trilium will erase/);
  await t.ok("undo", { operationId: fields.operationId });
  assert.deepEqual(await doomed(t, noteId), []);
});

Deno.test("an attachment is read, changed and deleted; a code note gets no reference", async () => {
  await using t = await notebook();
  const ownerId = await t.note("Code", "x = 1", { type: "code", mime: "text/plain" });
  const { attachmentId } = (await t.ok("create_attachment", { owner_id: ownerId, title: "notes", content: "é" })).json;
  assert.equal(await t.content(ownerId), "x = 1");
  assert.equal((await t.ok("get_attachment_content", { attachmentId })).json.content, "é");
  await t.fails(
    "update_attachment_content",
    { attachmentId, attachmentContent: "x", expectedHash: "stale" },
    /^CONFLICT/,
  );
  await t.fails(
    "update_attachment_content",
    { attachmentId, attachmentContent: "AAHpAAI=", encoding: "base64" },
    /UTF-8/,
  );

  await t.ok("update_attachment_metadata", { attachmentId, title: "all.bin", mime: "application/octet-stream" });
  await t.ok("update_attachment_content", {
    attachmentId,
    attachment_content: ALL_BYTES.toBase64(),
    encoding: "base64",
  });
  assert.deepEqual(await t.trilium.bytes(`attachments/${attachmentId}/content`), ALL_BYTES);
  assert.equal((await t.ok("get_attachment", { attachmentId })).json.title, "all.bin");
  await t.fails("update_attachment_metadata", { attachmentId }, /at least one/);
  await t.ok("delete_attachment", { attachmentId });
  assert.deepEqual(await t.attachments(ownerId), []);
});

Deno.test("an inline image becomes an attachment and keeps its alt text", async () => {
  await using t = await notebook();
  const content = `<p><img alt="A dot" src="data:image/png;base64,${PNG.toBase64()}"></p>`;
  const { note, operationId } = (await t.ok("create_note", { parentNoteId: t.box, title: "T", content })).json;
  const [{ attachmentId }] = await t.attachments(note.noteId);
  assert.equal(
    await t.content(note.noteId),
    `<p><img alt="A dot" src="api/attachments/${attachmentId}/image/image.png"></p>`,
  );
  assert.deepEqual(await t.trilium.bytes(`attachments/${attachmentId}/content`), PNG);
  await t.ok("undo", { operationId });
  assert.equal(await t.exists(note.noteId), false);
});

Deno.test("a creation that fails half-way leaves nothing behind", async () => {
  await using t = await notebook({ standIn: true });
  const ownerId = await t.note("T", "<p>x</p>");
  t.trilium.standIn.intercept = ({ method, url }) =>
    method === "PUT" && url.includes("/notes/")
      ? Response.json({ status: 500, code: "GENERIC", message: "disk full" }, { status: 500 })
      : undefined;
  await t.fails("create_attachment", { ownerId, title: "a.png", ...base64(PNG) }, /disk full.*Nothing was changed/);
  await t.fails(
    "create_note",
    { parentNoteId: ownerId, title: "a.png", noteType: "image", ...base64(PNG) },
    /Nothing was changed/,
  );
  assert.deepEqual([await t.attachments(ownerId), (await t.meta(ownerId)).childNoteIds], [[], []]);
});
