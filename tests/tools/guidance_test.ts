// What the tools make of a caller's slips, and where their messages send it.
import assert from "node:assert/strict";
import { TOOLS } from "../../src/tools/mod.ts";
import { notebook, PNG, scratchFolder } from "../support/notebook.ts";

Deno.test("a note link shows the words it was given, and follows the title if they are that", async () => {
  await using t = await notebook();
  const teas = await t.note("Teas & <more>");
  const link = (words, own) => `<a${own ? "" : ' class="reference-link"'} href="#root/${teas}">${words}</a>`;
  const title = link("Teas &amp; &lt;more&gt;");
  const content = `[Teas & <more>](#root/${teas}) [see here](#root/${teas}) [](#root/${teas})`;
  const created = await t.ok("create_note", { parentNoteId: t.box, title: "New", content });
  assert.equal(await t.content(created.json.note.noteId), `<p>${title} ${link("see here", true)} ${title}</p>`);

  const noteId = await t.note("Old", `<p>${link("Earlier title")} a</p>`);
  await t.ok("edit_note", { noteId, edits: [{ find: ") a", replace: `) [b](#root/${teas})` }] });
  assert.equal(await t.content(noteId), `<p>${link("Earlier title")} ${link("b", true)}</p>`);
  const { fields } = await t.ok("append_to_note", { noteId, content: "[x](#root/noSuchNote)" });
  assert.match(fields.notice, /noSuchNote leads to no note/);

  await t.ok("create_attachment", { ownerId: noteId, title: "menu.txt", content: "tea" });
  await t.ok("edit_note", { noteId, edits: [{ find: "menu.txt", replace: "the menu" }] });
  assert.match(await t.content(noteId), /<a href="[^"]+attachmentId=\w+">the menu<\/a>/);
});

Deno.test("a link never reveals the title of a hidden note", async () => {
  await using t = await notebook();
  const secret = await t.note("Secret");
  await t.trilium.label(secret, "excludeFromLlm");
  const noteId = await t.note("N");
  const { fields } = await t.ok("append_to_note", { noteId, content: `a [](#root/${secret})` });
  assert.match(fields.notice, /leads to no note/);
  assert.doesNotMatch(await t.content(noteId), /Secret/);
});

Deno.test("write_note leaves out the header of a read that is sent back whole", async () => {
  await using t = await notebook();
  const noteId = await t.note("N", "<p>a</p>");
  const { text, fields } = await t.ok("read_note", { noteId });
  await t.ok("write_note", { noteId, content: `${text} b`, expectedHash: fields.contentHash });
  assert.equal(await t.content(noteId), "<p>a b</p>");
});

Deno.test("list_tasks shows nesting, and no empty checkboxes", async () => {
  await using t = await notebook();
  await t.ok("create_note", { parentNoteId: t.box, title: "N", content: "- [ ] a\n  - [ ] b\n- [ ]" });
  const { fields, body } = await t.ok("list_tasks", { ancestorNoteId: t.box });
  assert.deepEqual([fields.tasks, ...body.split("\n").slice(1)], ["2", "- [ ] a", "  - [ ] b"]);
});

Deno.test("a list may come as its only item or as JSON text, and a text as a whole number", async () => {
  await using t = await notebook();
  const noteId = await t.note("N", "<p>a</p>");
  await t.ok("set_attributes", { noteIds: noteId, attributes: { name: "year", value: 1954 } });
  await t.ok("edit_note", { noteId, edits: '[{"find":"a","replace":"b"}]' });
  assert.deepEqual([await t.owned(noteId), await t.content(noteId)], [["year=1954"], "<p>b</p>"]);
  const { text } = await t.fails("edit_note", { noteId, edits: { find: "zzz", replace: "" } }, /not found/);
  assert.equal(text.match(/nothing was changed/gi).length, 1);
});

Deno.test("a note that is nested too deep is read as stored, and left out of a bulk replacement", async () => {
  await using t = await notebook();
  const deep = await t.note("Deep", `${"<div>".repeat(600)}tea`);
  await t.note("Flat", "<p>tea</p>");
  assert.match((await t.ok("read_note", { noteId: deep })).body, /<div>tea$/);
  const { fields } = await t.ok("replace_in_notes", { find: "tea", replace: "mate", ancestorNoteId: t.box });
  assert.deepEqual([fields.notes, fields.notice.includes(deep)], ["1", true]);
});

Deno.test("update_note_content says so when a text note is given lines without HTML", async () => {
  await using t = await notebook();
  const { json } = await t.ok("update_note_content", { noteId: await t.note("N"), content: "- a\n- b" });
  assert.match(json.notice, /write_note takes Markdown/);
});

Deno.test("the compact set names only its own tools, teaches the Markdown, and shows an image note", async () => {
  await using t = await notebook();
  const compact = await t.serve({ tools: "compact" });
  const listed = await compact.tools();
  const noteId = await t.note("File", new Uint8Array([0, 255]), { type: "file", mime: "application/pdf" });
  assert.match((await t.ok("read_note", { noteId })).text, /get_note_content/);
  const said = JSON.stringify([listed, compact.client.getInstructions(), await compact.ok("read_note", { noteId })]);
  for (const { name } of TOOLS) {
    if (!listed.some((tool) => tool.name === name)) assert.doesNotMatch(said, new RegExp(`\\b${name}\\b`));
  }
  assert.match(listed.find(({ name }) => name === "edit_note").description, /- \[ \].*#root\/noteId/);

  const image = await t.note("Image", PNG, { type: "image", mime: "image/png" });
  assert.equal((await compact.ok("read_note", { noteId: image })).content[1].data, PNG.toBase64());
  const narrow = await t.serve({ tools: ["read_note"] });
  await narrow.fails("read_note", { noteId: "noSuchNote" }, /^There is no note noSuchNote\.$/);
});

Deno.test("create_note tells HTML from a view that opens with a tag", async () => {
  await using t = await notebook();
  const stored = async (content) =>
    await t.content((await t.ok("create_note", { parentNoteId: t.box, title: "N", content })).json.note.noteId);
  const original = '<p style="text-align:center;">a</p><h2>H</h2><p><strong>b</strong></p>';
  const { body } = await t.ok("read_note", { noteId: await t.note("Original", original), section: "" });
  assert.equal(await stored(body), original);
  for (const html of ["<p>**a**</p>\n\n<p>b</p>", "<pre><code>a\n\n# b</code></pre>"]) {
    assert.equal(await stored(html), html);
  }
});

Deno.test("create_note takes the type from a mime or a file name, and says when content will not show", async () => {
  await using folder = await scratchFolder();
  await Deno.writeFile(`${folder.path}/dot.png`, PNG);
  await Deno.writeTextFile(`${folder.path}/run.py`, "# a");
  await Deno.writeTextFile(`${folder.path}/plan.md`, "# a");
  await using t = await notebook({ filesDir: folder.path });
  const place = { parentNoteId: t.box, title: "N" };
  const create = async (args) => (await t.ok("create_note", { ...place, ...args })).json;
  const code = { mime: "text/x-python", content: "def f():\n    pass" };
  const { note } = await create(code);
  assert.deepEqual([note.type, await t.content(note.noteId)], ["code", code.content]);
  await t.fails("create_note", { ...place, ...code, noteType: "text" }, /Set noteType to code/);
  for (const [path, type] of [["dot.png", "image"], ["run.py", "file"], ["plan.md", "text"]]) {
    assert.equal((await create({ path })).note.type, type);
  }
  assert.match((await create({ noteType: "book", content: "a" })).notice, /will not show/);
});

Deno.test("the instructions speak of exactly the tools that are offered", async () => {
  await using t = await notebook({ standIn: true, tools: ["search_notes", "read_note"] });
  const named = t.client.getInstructions().match(/\b[a-z]+(?:_[a-z]+)+\b/g);
  assert.deepEqual(named, ["search_notes", "read_note"]);
  for (const { name, hint = "" } of TOOLS) {
    assert.deepEqual(TOOLS.filter((other) => other.name !== name && new RegExp(`\\b${other.name}\\b`).test(hint)), []);
  }
});
