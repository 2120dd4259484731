import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook, PNG } from "../support/notebook.ts";

const MARKDOWN = { type: "code", mime: "text/x-markdown" };
const picture = (ownerId) => ({ ownerId, title: "dot [1].png", content: PNG.toBase64(), encoding: "base64" });

Deno.test("a Markdown note's tasks are listed, with their states, and ticked", async () => {
  await using t = await notebook();
  const text = "## Shop\r\n\r\n- [ ] Tea\r\n  * [/] Pot\r\n- [-] Cups\r\n- [X] Milk\r\n\r\n```\r\n- [ ] no\r\n```";
  const noteId = await t.note("List", text, MARKDOWN);
  const list = async (args) => (await t.ok("list_tasks", { ancestorNoteId: t.box, ...args })).body.trim();
  assert.equal(await list(), `List (${noteId}) > Shop\n- [ ] Tea\n  - [/] Pot`);
  await t.ok("edit_note", { noteId, edits: [{ find: "[ ] Tea", replace: "[x] Tea" }] });
  assert.match(await list({ includeDone: true }), /- \[x\] Tea\n {2}- \[\/\] Pot\n- \[-\] Cups\n- \[X\] Milk$/);
});

Deno.test("a Markdown note refers to a new attachment, and an edit adds no second link", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "one\r\ntwo", MARKDOWN);
  const image = (await t.ok("create_attachment", picture(noteId))).json.attachmentId;
  const file = (await t.ok("create_attachment", { ownerId: noteId, title: "a.txt", content: "a" })).json.attachmentId;
  await t.ok("edit_note", { noteId, edits: [{ find: "two", replace: "three" }] });
  assert.equal(
    await t.content(noteId),
    `one\r\nthree\r\n\r\n![dot \\[1\\].png](api/attachments/${image}/image/dot%20%5B1%5D.png)\r\n\r\n` +
      `[a.txt](#root/${noteId}?viewMode=attachments&attachmentId=${file})\r\n`,
  );
});

Deno.test("a new link in a Markdown note that leads nowhere gets a notice", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "[old](#root/goneLongAgo1)", MARKDOWN);
  const { text } = await t.ok("append_to_note", { noteId, content: `[a](#root/${t.box}) [b](#root/noSuchNote12)` });
  assert.deepEqual(text.match(/link to \w+/g), ["link to noSuchNote12"]);
});

Deno.test(
  "restore_revision gives a Markdown note its image back, or says that it cannot",
  { ignore: LACKS_HISTORY },
  async () => {
    await using t = await notebook();
    const noteId = await t.note("Tea", "one", MARKDOWN);
    const { attachmentId } = (await t.ok("create_attachment", picture(noteId))).json;
    const original = await t.content(noteId);
    await t.ok("create_note_revision", { noteId });
    const [{ revisionId }] = (await t.ok("get_note_revisions", { noteId })).json.results;
    await t.put(noteId, "two");
    await t.trilium.etapi("DELETE", `attachments/${attachmentId}`);
    assert.match((await t.ok("restore_revision", { revisionId })).text, /1 attachment that the note no longer has/);
    assert.equal(await t.content(noteId), original);

    const again = (await t.ok("create_attachment", picture(noteId))).json.attachmentId;
    await t.ok("restore_revision", { revisionId });
    assert.equal(await t.content(noteId), original.replace(attachmentId, again));
  },
);

Deno.test(
  "restore_revision takes a Markdown note's deleted image from the journal",
  { ignore: LACKS_HISTORY },
  async () => {
    await using t = await notebook();
    const noteId = await t.note("Tea", "one", MARKDOWN);
    const { attachmentId } = (await t.ok("create_attachment", picture(noteId))).json;
    const original = await t.content(noteId);
    await t.ok("write_note", { noteId, content: "two", expectedHash: await t.hash(noteId) });
    await t.ok("delete_attachment", { attachmentId });
    const [{ revisionId }] = (await t.ok("get_note_revisions", { noteId })).json.results;
    await t.ok("restore_revision", { revisionId });
    const [restored, ...others] = await t.attachments(noteId);
    assert.deepEqual([restored.title, restored.contentLength, others], ["dot [1].png", PNG.length, []]);
    assert.equal(await t.content(noteId), original.replace(attachmentId, restored.attachmentId));
  },
);

Deno.test(
  "restore_revision relinks a Markdown note's files by title, but never to another picture of the revision",
  { ignore: LACKS_HISTORY },
  async () => {
    await using t = await notebook();
    const noteId = await t.note("Tea", "one", MARKDOWN);
    const attach = async (file) => (await t.ok("create_attachment", file)).json.attachmentId;
    const menu = { ownerId: noteId, title: "menu_1.txt", content: "a" };
    const [, lost, file] = [await attach(picture(noteId)), await attach(picture(noteId)), await attach(menu)];
    const original = await t.content(noteId);
    await t.ok("create_note_revision", { noteId });
    const [{ revisionId }] = (await t.ok("get_note_revisions", { noteId })).json.results;
    for (const id of [lost, file]) await t.trilium.etapi("DELETE", `attachments/${id}`);
    const again = await attach(menu);
    const { notice } = (await t.ok("restore_revision", { revisionId })).fields;
    assert.equal(await t.content(noteId), original.replace(file, again));
    assert.match(notice, /"menu_1.txt" may differ.*no longer has: "dot \[1\].png"/);
  },
);
