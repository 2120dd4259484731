import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { CANNOT_PROTECT, notebook } from "../support/notebook.ts";

const todo = (text, checked = "") =>
  `<li><label class="todo-list__label"><input type="checkbox"${checked} disabled="disabled">` +
  `<span class="todo-list__label__description">${text}</span></label></li>`;
const todos = (...items) => `<ul class="todo-list">${items.join("")}</ul>`;
const CHECKED = ' checked="checked"';

/** A whole read, piece by piece, with the last piece's hash. */
async function readAll(t, noteId) {
  const pieces = [await t.ok("read_note", { noteId })];
  while (pieces.at(-1).fields.nextOffset) {
    pieces.push(await t.ok("read_note", { noteId, offset: parseInt(pieces.at(-1).fields.nextOffset) }));
  }
  return { content: pieces.map(({ body }) => body).join(""), expectedHash: pieces.at(-1).fields.contentHash };
}

Deno.test("read_note tells where a note is, then gives Markdown", async () => {
  await using t = await notebook();
  const folder = await t.note("Kitchen");
  const noteId = await t.trilium.note(folder, "Tea\n---", "<h2>Black</h2><p>Strong <strong>Assam</strong></p>");
  await t.trilium.label(noteId, "year", "1954");
  const { fields, body } = await t.ok("read_note", { noteId });
  assert.deepEqual(
    [fields.title, fields.path, fields.attributes, fields.contentHash, body.trim()],
    ["Tea ---", "Sandbox > Kitchen", "#year=1954", await t.hash(noteId), "## Black\n\nStrong **Assam**"],
  );
});

Deno.test("code is its own text, and other types say what they are", async () => {
  await using t = await notebook();
  const code = await t.note("Code", "def f(xs: Array<string>):\n", { type: "code", mime: "text/x-python" });
  await t.ok("append_to_note", { noteId: code, content: "    return x" });
  assert.match(await t.content(code), /^def f\(xs: Array<string>\):\n {4}return x\n?$/);
  assert.equal((await t.ok("read_note", { noteId: code })).body, await t.content(code));

  const book = await t.note("Book", "", { type: "book" });
  const file = await t.note("File", new Uint8Array([0, 255]), { type: "file", mime: "application/octet-stream" });
  await t.trilium.note(book, "Chapter");
  assert.match((await t.ok("read_note", { noteId: book })).body, /Chapter/);
  assert.match((await t.ok("read_note", { noteId: file })).body, /cannot be shown/);
  await t.fails("append_to_note", { noteId: book, content: "x" }, /no text/);
  await t.fails("append_to_note", { noteId: file, content: "x" }, /no text/);
  await t.fails("write_note", { noteId: file, content: "x", expectedHash: await t.hash(file) }, /no text/);
});

Deno.test("edit_note finds visible text or Markdown, and keeps every other byte", async () => {
  await using t = await notebook();
  const stored =
    '<p style="text-align:center;">Ship the <strong>first</strong> batch soon.</p><p>R&amp;D&nbsp;money</p>';
  const noteId = await t.note("T", stored);
  const edits = [{ find: "Ship the first batch soon.", replace: "Ship the first batch today." }];
  const dry = await t.ok("edit_note", { noteId, edits, dryRun: true });
  assert.match(dry.body, /today/);
  assert.deepEqual([await t.content(noteId), dry.fields.operationId], [stored, undefined]);

  await t.ok("edit_note", { noteId, edits: [...edits, { find: "R&D money", replace: "R&D budget" }] });
  await t.ok("edit_note", { noteId, edits: [{ find: "**first**", replace: "**last**" }] });
  assert.equal(
    await t.content(noteId),
    stored.replace("soon", "today").replace("money", "budget").replace("first", "last"),
  );
});

Deno.test("edits are all or none, and a miss shows what is near", async () => {
  await using t = await notebook();
  const stored = "<p>Warm the pot.</p><p>Warm the cups.</p>";
  const noteId = await t.note("T", stored);
  const good = { find: "pot", replace: "kettle" };
  await t.fails("edit_note", { noteId, edits: [good, { find: "Warm teh cups", replace: "x" }] }, /Warm the cups/);
  await t.fails("edit_note", { noteId, edits: [{ find: "Warm", replace: "x" }] }, /pot[^]*cups/);
  await t.fails("edit_note", { noteId, edits: [good], expectedHash: "stale" }, /^CONFLICT/);
  assert.equal(await t.content(noteId), stored);
  assert.equal(
    (await t.ok("edit_note", { noteId, edits: [{ find: "Warm", replace: "Rinse", all: true }] })).fields.replaced,
    "2",
  );
});

Deno.test("a rich note that is read and written back keeps every byte, also around a changed word", async () => {
  await using t = await notebook();
  const stored =
    '<figure class="table"><table><thead><tr><th>Tea</th></tr></thead><tbody><tr><td>Assam</td></tr></tbody></table></figure>' +
    todos(todo("Buy tea", CHECKED)) +
    '<p><span class="math-tex">\\(a^2\\)</span> is <span style="color:hsl(0,75%,60%);">hot</span>&nbsp;</p>' +
    `<section class="include-note" data-note-id="${t.box}" data-box-size="medium">&nbsp;</section>` +
    '<figure class="image image_resized" style="width:40%;"><img style="aspect-ratio:80/60;" src="api/attachments/attId/image/pot.png" width="80" height="60"></figure>';
  const noteId = await t.note("T", stored);
  const { content, expectedHash } = await readAll(t, noteId);
  assert.equal((await t.ok("write_note", { noteId, content, expectedHash })).fields.changed, "false");
  await t.ok("write_note", {
    noteId,
    content: content.replace("Assam", "Ceylon").replaceAll("\n", "\r\n"),
    expectedHash,
  });
  assert.equal(await t.content(noteId), stored.replace("Assam", "Ceylon"));
});

const GUIDE = new URL("../../../shared/trilium/notes/", import.meta.url);

Deno.test(
  "notes of Trilium's own guide go through a read and an edited write unharmed",
  { ignore: !existsSync(GUIDE) },
  async () => {
    await using t = await notebook();
    for (const { name } of Deno.readDirSync(GUIDE)) {
      if (!name.endsWith(".html")) continue;
      // Trilium would fetch any image that it does not hold.
      const html = Deno.readTextFileSync(new URL(name, GUIDE)).replace(
        /\ssrc=(["'])[^"']*\1/g,
        ' src="api/images/none/x.png"',
      );
      const noteId = await t.note(name, `${html}<p>Xyzzy</p>`);
      const stored = await t.content(noteId);
      const { content, expectedHash } = await readAll(t, noteId);
      await t.ok("write_note", { noteId, content: content.replace("Xyzzy", "Plugh"), expectedHash });
      assert.equal(await t.content(noteId), stored.replace("Xyzzy", "Plugh"), name);
    }
  },
);

Deno.test("appended Markdown becomes the editor's own to-dos and tables", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<h2>Shop</h2><p>List</p><h2>Later</h2>");
  await t.ok("append_to_note", { noteId, content: "- [ ] Buy milk", section: "shop" });
  await t.ok("append_to_note", { noteId, content: "| a | b |\n|---|---|\n| 1 | 2 |" });
  assert.equal(
    await t.content(noteId),
    `<h2>Shop</h2><p>List</p>${
      todos(todo("Buy milk"))
    }<h2>Later</h2><figure class="table"><table><thead><tr><th>a</th>` +
      "<th>b</th></tr></thead><tbody><tr><td>1</td><td>2</td></tr></tbody></table></figure>",
  );
});

Deno.test("50 parallel appends leave 50 lines", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<p>start</p>");
  const lines = Array.from({ length: 50 }, (_, index) => `line ${index}`);
  await Promise.all(lines.map((content) => t.ok("append_to_note", { noteId, content })));
  assert.deepEqual((await t.content(noteId)).match(/line \d+/g).sort(), lines.sort());
});

Deno.test("a long note gives its first part and outline, and what was not shown cannot be dropped", async () => {
  await using t = await notebook();
  const chapter = (number) => `<h2>Chapter ${number}</h2>${`<p>Some plain words of chapter ${number}.</p>`.repeat(90)}`;
  const stored = Array.from({ length: 30 }, (_, index) => chapter(index + 1)).join("");
  const noteId = await t.note("Long", stored);
  const first = await t.ok("read_note", { noteId });
  assert.match(first.fields.outline, /Chapter 1\b.*Chapter 30/);
  assert.equal((await t.ok("read_note", { noteId, outline: true })).body.split("\n").length, 30);
  const section = await t.ok("read_note", { noteId, section: "chapter 29" });
  assert.deepEqual([...new Set(section.body.match(/\d+/g))], ["29"]);

  const appended = await t.ok("append_to_note", { noteId, content: "The end" });
  await t.fails("write_note", { noteId, content: "x", expectedHash: appended.fields.contentHash }, /not been shown/);
  await t.ok("undo", { operationId: appended.fields.operationId });
  for (const { fields } of [first, section]) {
    await t.fails("write_note", { noteId, content: first.body, expectedHash: fields.contentHash }, /not been shown/);
  }
  const written = await t.ok("write_note", {
    noteId,
    section: "Chapter 29",
    content: "Short",
    expectedHash: first.fields.contentHash,
  });
  assert.match(written.fields.contentHash, /^partial/);
  assert.equal(await t.content(noteId), stored.replace(chapter(29), "<h2>Chapter 29</h2><p>Short</p>"));
  await t.ok("write_note", { noteId, content: "All new", expectedHash: (await readAll(t, noteId)).expectedHash });
  assert.equal(await t.content(noteId), "<p>All new</p>");
});

Deno.test("list_tasks gives checkboxes by note and heading, and edit_note ticks one", async () => {
  await using t = await notebook();
  const noteId = await t.note("Home", `<h2>Shop</h2>${todos(todo("Buy <strong>milk</strong>"), todo("Pay", CHECKED))}`);
  await t.note("No tasks", "<p>[ ] not one</p>");
  const list = async (more) => (await t.ok("list_tasks", { ancestorNoteId: t.box, ...more })).body;
  assert.equal(await list(), `Home (${noteId}) > Shop\n- [ ] Buy **milk**`);
  assert.match(await list({ includeDone: true }), /- \[x\] Pay$/);
  await t.ok("edit_note", { noteId, edits: [{ find: "[ ] Buy **milk**", replace: "[x] Buy **milk**" }] });
  assert.equal(
    await t.content(noteId),
    `<h2>Shop</h2>${todos(todo("Buy <strong>milk</strong>", CHECKED), todo("Pay", CHECKED))}`,
  );
  assert.equal(await list(), "");
});

Deno.test("replace_in_notes previews, then applies just that, skipping a note that changed", async () => {
  await using t = await notebook();
  const split = await t.note("Split", "<p>Ask <strong>Ac</strong>me&nbsp;Ltd now</p>");
  const code = await t.note("Code", "// Acme Ltd", { type: "code", mime: "text/plain" });
  const edited = await t.note("Edited", "<p>Acme Ltd</p>");
  const args = { find: "Acme Ltd", replace: "Acme & Co", ancestorNoteId: t.box };
  const preview = await t.ok("replace_in_notes", args);
  assert.deepEqual([preview.fields.notes, await t.content(code)], ["3", "// Acme Ltd"]);
  assert.match(preview.body, /\+ Ask Acme.& Co now/);

  const late = await t.note("Late", "<p>Acme Ltd</p>");
  await t.put(edited, "<p>Acme Ltd, edited</p>");
  const { previewId } = preview.fields;
  await t.fails("replace_in_notes", { ...args, replace: "other", previewId }, /another find/);
  const { fields, body } = await t.ok("replace_in_notes", { ...args, previewId });
  assert.deepEqual([fields.changed, fields.skipped], ["2", "1"]);
  assert.match(body, new RegExp(`${edited}: CONFLICT`));
  assert.deepEqual(await Promise.all([split, code, edited, late].map(t.content)), [
    "<p>Ask <strong>Ac</strong>me&nbsp;&amp; Co now</p>",
    "// Acme & Co",
    "<p>Acme Ltd, edited</p>",
    "<p>Acme Ltd</p>",
  ]);
  await t.fails("replace_in_notes", { ...args, previewId }, /already applied/);
});

Deno.test("a protected note among the matches does not stop the rest", { ignore: CANNOT_PROTECT }, async () => {
  await using t = await notebook();
  const content = `<p>wombat</p>${todos(todo("feed"))}`;
  await t.note("Open", content);
  await t.trilium.protect(await t.note("Shut", content));
  await t.trilium.unlock();
  assert.equal(
    (await t.ok("replace_in_notes", { find: "wombat", replace: "x", ancestorNoteId: t.box })).fields.notes,
    "1",
  );
  assert.equal((await t.ok("list_tasks", { ancestorNoteId: t.box })).fields.tasks, "1");
});
