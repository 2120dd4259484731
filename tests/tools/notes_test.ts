import assert from "node:assert/strict";
import { readZip } from "../support/trilium/zip.ts";
import { READ_ONLY } from "../support/client.ts";
import { ALL_BYTES, notebook, PNG, scratchFolder, sha256 } from "../support/notebook.ts";

Deno.test("get_note answers with the note, its content and its hash", async () => {
  await using t = await notebook({ rights: READ_ONLY });
  const noteId = await t.note("Tea", "<p>Assam</p>");
  const { json } = await t.ok("get_note", { noteId });
  assert.deepEqual(json, { note: await t.meta(noteId), content: "<p>Assam</p>", contentHash: await t.hash(noteId) });
  assert.equal((await t.ok("get_note_content", { note_id: noteId })).json.content, "<p>Assam</p>");
  assert.equal((await t.ok("get_note", { noteId, includeContent: false })).json.content, undefined);
  assert.equal((await t.ok("get_note", { noteId, searchPattern: "s+" })).json.count, 1);
  assert.equal((await t.ok("get_application_information")).json.appVersion, t.trilium.version);
  await t.fails("get_note", { noteId: "noSuchNote12" }, /no note noSuchNote12/);
  await t.fails("get_note", { noteId: "history" }, /no note history/);
});

Deno.test("a pasted link or URL names a note", async () => {
  await using t = await notebook();
  const id = await t.note("Tea");
  const links = [
    ` ${id} `,
    `#root/${t.box}/${id}`,
    `root/${t.box}/${id}`,
    `[Tea](#root/${id})`,
    `https://notes.example/trilium/#root/${t.box}/${id}?ntxId=abc123`,
    `http://nas:8080/#${id}`,
    `https://notes.example/share/${id}`,
  ];
  for (const noteId of links) assert.equal((await t.ok("get_note", { noteId })).json.note.title, "Tea", noteId);
});

Deno.test("a built-in help note says why it has no content", async () => {
  await using t = await notebook();
  assert.match((await t.ok("get_note_content", { noteId: "_help_BOCnjTMBCoxW" })).json.content, /built-in help/);
  assert.match((await t.ok("read_note", { noteId: "_help_BOCnjTMBCoxW" })).body, /built-in help/);
});

Deno.test("a 20 MB note comes a page at a time, and a folder of many children is cut with a count", async () => {
  await using t = await notebook();
  const noteId = await t.note("Log", "line of text\n".repeat(1_620_000), { type: "code", mime: "text/plain" });
  for (const tool of ["get_note", "get_note_content", "read_note"]) {
    const { text, fields } = await t.ok(tool, { noteId });
    assert.ok(text.length < 40_000, `${tool}: ${text.length}`);
    assert.match(fields.contentHash, /^partial/);
    assert.ok(parseInt(fields.nextOffset) > 0);
    assert.ok(!text.includes(await t.hash(noteId)), "the plain hash stays out of a cut-off read");
  }
  await t.fails("append_to_note", { noteId, content: "x" }, /10 MB.*Nothing was changed/);
  for (let index = 0; index < 120; index++) await t.note(`Child ${index}`);
  assert.match((await t.ok("get_note", { noteId: t.box })).json.note.moreChildren, /^121 in all/);
});

Deno.test("the pieces of a long note add up to it, and only the last lets it be replaced", async () => {
  await using t = await notebook();
  const stored = "<p>Ünïcödé 日本語 😀 and plain words.</p>".repeat(1_500);
  const noteId = await t.note("Long", stored);
  const pieces = [(await t.ok("get_note", { noteId })).json];
  while (pieces.at(-1).nextOffset) {
    pieces.push((await t.ok("get_note", { noteId, offset: pieces.at(-1).nextOffset })).json);
  }
  assert.ok(pieces.length > 2);
  assert.equal(pieces.map((piece) => piece.content).join(""), stored);

  for (const unread of [{ includeContent: false }, { searchPattern: "plain" }]) {
    assert.ok(!(await t.ok("get_note", { noteId, ...unread })).text.includes(await t.hash(noteId)));
  }
  const content = "<p>Short</p>";
  await t.fails("update_note_content", { noteId, content }, /not been shown/);
  await t.fails("update_note_content", { noteId, content, expectedHash: pieces[0].contentHash }, /not been shown/);
  const unmarked = pieces[0].contentHash.replace("partial:", "");
  await t.fails("update_note_content", { noteId, content, expectedHash: unmarked }, /^CONFLICT/);
  assert.equal(await t.content(noteId), stored);
  await t.ok("update_note_content", { noteId, content, expectedHash: pieces.at(-1).contentHash });
  assert.equal(await t.content(noteId), content);
});

Deno.test("create_note stores what it is given, where it is told", async () => {
  await using t = await notebook({ timeZone: "Europe/Berlin" });
  await t.note("Older");
  const { json } = await t.ok("create_note", {
    parent_note_id: t.box,
    title: " <b>Tea</b> & cake ",
    note_type: "Code",
    mime: "text/x-python",
    content: "print('é')\r\n",
    prefix: "1",
    notePosition: 1,
    dateCreated: "2020-07-02T03:04:05",
  });
  const note = await t.meta(json.note.noteId);
  assert.deepEqual(
    [note.title, note.type, note.mime, note.dateCreated, note.utcDateCreated, note.blobId],
    [
      "<b>Tea</b> & cake",
      "code",
      "text/x-python",
      "2020-07-02 03:04:05.000+0200",
      "2020-07-02 01:04:05.000Z",
      json.contentHash,
    ],
  );
  assert.equal(await t.content(note.noteId), "print('é')\r\n");
  assert.equal((await t.trilium.etapi("GET", `branches/${json.branch.branchId}`)).prefix, "1");
});

Deno.test("create_note takes Markdown unless the content opens with a block tag or format says otherwise", async () => {
  await using t = await notebook();
  const stored = async (args) =>
    await t.content((await t.ok("create_note", { parentNoteId: t.box, title: "T", ...args })).json.note.noteId);
  assert.equal(await stored({ content: "\uFEFFA **b**\r\n" }), "<p>A <strong>b</strong></p>");
  assert.equal(await stored({ content: "<P>A **b**</P>" }), "<P>A **b**</P>");
  assert.equal(await stored({ content: "A **b**", format: "html" }), "A **b**");
  assert.equal(await stored({ content: "<p>Type ![alt](src)</p>" }), "<p>Type ![alt](src)</p>");
  assert.equal(await stored({}), "");
});

Deno.test("a link in a new note is a backlink of its target", async () => {
  await using t = await notebook();
  const target = await t.note("Target");
  for (const content of [`<p><a href="#root/${target}">it</a></p>`, `See [it](#root/${target})`]) {
    const { noteId } = (await t.ok("create_note", { parentNoteId: t.box, title: "Source", content })).json.note;
    assert.deepEqual(await t.owned(noteId), [`internalLink=${target}`]);
    assert.match((await t.ok("read_note", { noteId: target })).fields.backlinks, new RegExp(`Source \\(${noteId}\\)`));
  }
});

Deno.test("creating never overwrites, also in parallel", async () => {
  await using t = await notebook();
  const noteId = await t.note("Old", "<p>Keep</p>");
  await t.fails("create_note", { parentNoteId: t.box, title: "New", content: "x", noteId }, /not free/);
  assert.deepEqual([(await t.meta(noteId)).title, await t.content(noteId)], ["Old", "<p>Keep</p>"]);

  const fresh = { parentNoteId: t.box, title: "New", noteId: `id${crypto.randomUUID().slice(0, 8)}` };
  const results = await Promise.all([1, 2, 3].map(() => t.call("create_note", fresh)));
  assert.equal(results.filter((result) => !result.isError).length, 1);
  await t.ok("delete_note", { noteId: fresh.noteId });
  await t.fails("create_note", fresh, /not free/);
  await t.fails("create_note", { ...fresh, noteId: "_share" }, /cannot be a note's id/);
});

Deno.test("binary notes keep every byte, by base64 and by path", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  await Deno.writeFile(`${folder.path}/dot.png`, PNG);
  const create = async (args) => (await t.ok("create_note", { parentNoteId: t.box, ...args })).json.note.noteId;

  const file = await create({ title: "all.bin", noteType: "file", content: ALL_BYTES.toBase64(), encoding: "base64" });
  const { content: [, block] } = await t.ok("get_note_content", { noteId: file });
  assert.equal(sha256(Uint8Array.fromBase64(block.resource.blob)), sha256(ALL_BYTES));
  assert.equal((await t.ok("get_note", { noteId: file })).content.length, 1);
  await t.ok("update_note_content", { noteId: file, path: "dot.png" });
  assert.deepEqual(await t.trilium.bytes(`notes/${file}/content`), PNG);

  const image = await create({ title: "Dot", noteType: "image", path: "dot.png" });
  const read = await t.ok("get_note", { noteId: image, includeBinaryContent: true });
  assert.deepEqual(read.content[1], { type: "image", mimeType: "image/png", data: PNG.toBase64() });

  const latin1 = await create({ title: "old.csv", noteType: "file", content: "Y2Fm6Q==", encoding: "base64" });
  assert.deepEqual([...await t.trilium.bytes(`notes/${latin1}/content`)], [99, 97, 102, 0xe9]);
  const base = { parentNoteId: t.box, title: "x", encoding: "base64" };
  await t.fails("create_note", { ...base, noteType: "code", content: "AAHpAAI=" }, /not UTF-8/);
  await t.fails("create_note", { ...base, noteType: "file", content: "not base64!" }, /not base64/);
  await t.fails("create_note", { ...base, noteType: "image", content: "AAHpAAI=" }, /needs a mime/);
});

Deno.test("update_note_metadata changes only what it is given", async () => {
  await using t = await notebook();
  const noteId = await t.note("Old", "x = 1", { type: "code", mime: "text/plain" });
  await t.ok("update_note_metadata", { noteId, title: "New", mime: null });
  await t.ok("update_note_metadata", { noteId, mime: "text/x-python", utcDateCreated: "2001-02-03 04:05" });
  const { title, type, mime, dateCreated } = await t.meta(noteId);
  assert.deepEqual([title, type, mime, dateCreated], ["New", "code", "text/x-python", "2001-02-03 04:05:00.000+0000"]);
  await t.fails("update_note_metadata", { noteId }, /at least one/);
  await t.fails("update_note_metadata", { noteId, noteType: "canvas" }, /holds JSON/);
});

Deno.test("delete_note takes the subtree, and never the root or a system note", async () => {
  await using t = await notebook();
  const noteId = await t.note("Parent");
  const child = await t.trilium.note(noteId, "Child");
  const clone = await t.note("Also elsewhere");
  await t.trilium.etapi("POST", "branches", { noteId: clone, parentNoteId: child });
  assert.equal((await t.ok("delete_note", { noteId })).json.descendantsDeleted, 1);
  assert.deepEqual(await Promise.all([noteId, child, clone].map(t.exists)), [false, false, true]);
  await t.fails("delete_note", { noteId }, /no note/);
  await t.fails("delete_note", { noteId: "root" }, /is the root/);
  for (const id of ["_hidden", "_share", "_options"]) {
    await t.fails("delete_note", { noteId: id }, /system note/);
    assert.ok(await t.exists(id));
  }
  await t.fails("delete_branch", { branchId: "root__hidden" }, /system note/);
});

Deno.test("deleting waits out the timer that an image starts in Trilium", async () => {
  await using t = await notebook();
  const noteId = await t.note("Pasted", `<p><img src="data:image/png;base64,${PNG.toBase64()}"></p>`);
  await t.ok("delete_note", { noteId });
  assert.equal(await t.exists(noteId), false);
  assert.deepEqual(t.trilium.standIn?.crashes ?? [], []);
});

Deno.test("a small export is a resource, in HTML or Markdown", async () => {
  await using t = await notebook({ rights: READ_ONLY });
  const noteId = await t.note("Tea", "<p>Strong <strong>Assam</strong></p>");
  for (const [exportFormat, name] of [["html", "Tea.html"], [undefined, "Tea.md"]]) {
    const { resource } = (await t.ok("export_note", { noteId, exportFormat })).content[1];
    assert.equal(resource.mimeType, "application/zip");
    const files = await readZip(Uint8Array.fromBase64(resource.blob));
    assert.match(new TextDecoder().decode(files.get(name)), /Assam/);
  }
});

Deno.test("an export goes to the path that is given, and never over a file", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  const noteId = await t.note("Tea", "<p>Assam</p>");
  const written = { "out/tea.zip": "out/tea.zip", "out/b": "out/b.zip", "out": "out/Tea-export.zip" };
  for (const [path, name] of [...Object.entries(written), [undefined, "Tea-export.zip"]]) {
    const { json } = await t.ok("export_note", { noteId, path });
    assert.equal(json.path, `${folder.path}/${name}`);
    assert.ok((await readZip(await Deno.readFile(json.path))).has("Tea.md"));
  }
  await Deno.writeTextFile(`${folder.path}/mine.zip`, "mine");
  for (const path of ["mine.zip", "mine"]) await t.fails("export_note", { noteId, path }, /never overwrites/);
  assert.equal(await Deno.readTextFile(`${folder.path}/mine.zip`), "mine");
  await (await t.serve()).fails("export_note", { noteId, path: "a.zip" }, /FILES_DIR/);
});

Deno.test("a large export becomes a new file in FILES_DIR, and overwrites none", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  const noise = new Uint8Array(6 * 1024 * 1024);
  for (let at = 0; at < noise.length; at += 65_536) crypto.getRandomValues(noise.subarray(at, at + 65_536));
  const noteId = await t.note("../Noise", noise, { type: "file", mime: "application/octet-stream" });
  await Deno.writeTextFile(`${folder.path}/Noise-export.zip`, "mine");

  const { json, content } = await t.ok("export_note", { noteId });
  assert.deepEqual([json.path, content.length], [`${folder.path}/Noise-export-2.zip`, 1]);
  assert.ok(
    [...(await readZip(await Deno.readFile(json.path))).values()].some((file) => sha256(file) === sha256(noise)),
  );
  assert.equal(await Deno.readTextFile(`${folder.path}/Noise-export.zip`), "mine");
  await (await t.serve()).fails("export_note", { noteId }, /FILES_DIR/);
  await t.fails("get_note_content", { noteId }, /5 MB/);
});

Deno.test("a backup's name cannot leave its folder or take Trilium's own", async () => {
  await using t = await notebook();
  const { json } = await t.ok("create_backup", { backupName: "mcp-test" });
  assert.equal(json.fileName, "backup-mcp-test.db");
  assert.ok(json.cannotBeUndone);
  await t.fails("create_backup", { backupName: "../x" }, /cannot name/);
  await t.fails("create_backup", { backupName: "Daily" }, /own backup/);
});

Deno.test("a note that is read again is fetched again only if it has changed, and never shown once hidden", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await t.note("Tea", "<p>green</p>");
  const read = async (id = noteId) => (await t.ok("get_note", { noteId: id })).json.content;
  const fetches = () =>
    t.trilium.standIn.requests.filter(({ method, path }) => method === "GET" && path.endsWith(`${noteId}/content`))
      .length;
  assert.deepEqual([await read(), await read(), fetches()], ["<p>green</p>", "<p>green</p>", 1]);
  await t.put(noteId, "<p>black</p>");
  assert.deepEqual([await read(), await read(), fetches()], ["<p>black</p>", "<p>black</p>", 2]);
  await read(await t.note("Long", "x".repeat(3_999_995), { type: "code", mime: "text/plain" }));
  assert.deepEqual([await read(), fetches()], ["<p>black</p>", 3]);
  await t.trilium.label(noteId, "excludeFromLlm");
  await t.fails("get_note", { noteId }, /There is no note/);
});
