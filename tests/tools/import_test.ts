import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { connect, UPDATE } from "../support/client.ts";
import { ALL_BYTES, notebook, PNG, scratchFolder } from "../support/notebook.ts";
import { serveSite, serveTripwire } from "../support/web.ts";

/** A notebook whose FILES_DIR has these files in the folder `vault`. */
async function withFiles(files, settings) {
  const stack = new AsyncDisposableStack();
  const { path: filesDir } = stack.use(await scratchFolder());
  for (const [name, content] of Object.entries(files)) {
    const path = join(filesDir, "vault", name);
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeFile(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
  }
  const t = stack.use(await notebook({ filesDir, ...settings }));
  /** Every note below `noteId`, by the path of its titles. */
  const idsBelow = async (noteId, prefix = "") => {
    const children = await Promise.all((await t.meta(noteId)).childNoteIds.map(t.meta));
    const below = await Promise.all(children.map(({ noteId, title }) => idsBelow(noteId, `${prefix}${title}/`)));
    return Object.assign({}, ...children.map(({ noteId, title }, at) => ({ [prefix + title]: noteId, ...below[at] })));
  };
  const run = async (args, options) => {
    const result = await t.ok("import_files", { path: "vault", parentNoteId: t.box, ...args }, options);
    return { ...result, ids: result.fields.noteId && await idsBelow(result.fields.noteId) };
  };
  return { ...t, filesDir, run, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const VAULT = {
  "Home.md": [
    "\uFEFF---",
    "tags: [drinks, area/home, 🌲]",
    "date created: 2026-05-01",
    "version: 1.10",
    'about: "[[Green]]"',
    "---",
    "See [[green]], [[Teas/Black#Use|`the other`]], [rel](Teas/Caf%C3%A9.md), [[Nowhere]] and [list](prices.pdf). #todo #42",
    "",
    "![[Green]]",
    "",
    "![[pot.png|40]] ![cup](img/cup.png) `[[Green]] #code`",
    "",
    "| a |\n|---|\n| [[Green\\|in a table]] |",
  ].join("\r\n"),
  "Teas.md": "All teas.",
  "Teas/Green.md": "Back [[Home]]. ![](../img/cup.png)",
  "Teas/Black.md": "Strong.",
  "Teas/Cafe\u0301.md": Uint8Array.of(
    ...new TextEncoder().encode("Un th"),
    0xe9,
    ...new TextEncoder().encode(" chaud"),
  ),
  "pics/pot.png": PNG,
  "img/cup.png": PNG,
  "prices.pdf": ALL_BYTES,
  ".obsidian/app.json": "{}",
};

Deno.test("a vault comes in with its tree, links, pictures and labels, and goes with one undo", async () => {
  await using t = await withFiles(VAULT, { rights: UPDATE });
  const { ids, fields, body } = await t.run();
  const titles = ["Home", "img", "img/cup.png", "prices.pdf", "Teas", "Teas/Black", "Teas/Café", "Teas/Green"];
  assert.deepEqual(Object.keys(ids), titles);
  assert.match(body, /name no file.*\(1\):\n- \[\[Nowhere\]\] in Home.md/);

  const home = await t.content(ids.Home);
  const [pot] = await t.attachments(ids.Home);
  const green = ids["Teas/Green"];
  for (
    const part of [
      `<a class="reference-link" href="#root/${green}">Green</a>`,
      `<a href="#root/${ids["Teas/Black"]}">the other</a>`,
      `<a href="#root/${ids["Teas/Café"]}">rel</a>`,
      `<a href="#root/${ids["prices.pdf"]}">list</a>`,
      `<a href="#root/${green}">in a table</a>`,
      `<section class="include-note" data-note-id="${green}"`,
      `src="api/attachments/${pot.attachmentId}/image/pot.png" class="image_resized" style="width:40px;"`,
      `src="api/images/${ids["img/cup.png"]}/image"`,
      "<code>[[Green]] #code</code>",
      "[[Nowhere]]",
    ]
  ) assert.ok(home.includes(part), `${part} is not in ${home}`);
  assert.deepEqual(await t.trilium.bytes(`attachments/${pot.attachmentId}/content`), PNG);
  assert.deepEqual(await t.trilium.bytes(`notes/${ids["prices.pdf"]}/content`), ALL_BYTES);
  assert.equal(await t.content(ids.Teas), "<p>All teas.</p>");
  assert.equal(await t.content(ids["Teas/Café"]), "<p>Un thé chaud</p>");
  assert.deepEqual(
    (await t.owned(ids.Home)).filter((each) => !/^\w+Link=/.test(each)),
    [`about=${green}`, "area_home", "date_created=2026-05-01", "drinks", "tag=🌲", "todo", "version=1.10"],
  );
  assert.ok((await t.owned(green)).includes(`internalLink=${ids.Home}`));

  await t.ok("undo", { operationId: fields.operationId });
  assert.deepEqual((await t.meta(t.box)).childNoteIds, []);
});

Deno.test("a dry run lists what is there and writes nothing; an edited import is not undone", async () => {
  await using t = await withFiles(VAULT);
  const { body, fields } = await t.run({ dryRun: true });
  assert.match(body, /^- vault\n {2}- Home\n[^]* {4}- Green\nLinks/);
  assert.deepEqual([fields.notes, fields.files, fields.attachedPictures], ["5", "2", "1"]);
  assert.deepEqual((await t.meta(t.box)).childNoteIds, []);

  const { ids, fields: { operationId } } = await t.run();
  await t.put(ids["Teas/Black"], "<p>Mine now.</p>");
  await t.call("undo", { operationId });
  assert.equal(await t.content(ids["Teas/Black"]), "<p>Mine now.</p>");
});

Deno.test("one file comes in with the pictures beside it", async () => {
  await using t = await withFiles(VAULT);
  const { fields, ids } = await t.run({ path: "vault/Teas/Green.md" });
  const [cup] = await t.attachments(fields.noteId);
  assert.deepEqual([ids, cup.title], [{}, "cup.png"]);
  assert.ok((await t.content(fields.noteId)).includes(`api/attachments/${cup.attachmentId}/image`));
});

Deno.test("nothing in a file runs, publishes, hides, pulls in or is fetched, and no text is lost", async () => {
  await using outside = serveTripwire();
  const files = {
    "Labels.md": "---\nrun: backendStartup\nshareRoot: x\ntemplate: '[[Page]]'\nrunOnNoteChange: '[[Page]]'\n" +
      "child:widget: x\nexcludeFromLlm: x\ntags: inbox archived\n---\n#widget",
    "Matter.md": "---\npageUrl: javascript:alert(1)\nnested:\n  deep: value\nplain: kept\n---\nText",
    "Page.md": `[[Labels]] <script>alert(1)</script> <b onclick="x()">bold</b>`,
    "Pictures.md": `![far](${outside.url("/a.png")}) <img src='${outside.url("/b.png")}'> ![[bad.svg]] ![](none.png)`,
    "bad.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>',
  };
  await using t = await withFiles(files, { clipAllowedHosts: [outside.host] });
  const secret = await t.note("Secret", "<p>Hidden</p>");
  await t.trilium.label(secret, "excludeFromLlm");
  const include = `<section class="include-note" data-note-id="${secret}">&nbsp;</section>`;
  await Deno.writeTextFile(join(t.filesDir, "vault", "Thief.md"), include);
  const { ids, body } = await t.run();

  const names = (await t.owned(ids.Labels)).map((each) => each.split("=")[0]);
  assert.deepEqual(names.filter((name) => !name.startsWith("imported_")), ["child_widget"]);
  assert.equal(names.length, 9);
  assert.deepEqual(await t.owned(ids.Matter), ["plain=kept"]);
  assert.match(await t.content(ids.Matter), /deep: value/);
  assert.match(await t.content(ids.Page), /href="#root\/\w+">Labels<\/a> &lt;script&gt;alert\(1\)/);
  assert.doesNotMatch(await t.content(ids.Pictures), /<img/);
  assert.doesNotMatch(await t.content(ids.Thief), /<section/);
  assert.match(body, /Not imported \(1\):\n- bad.svg: .*script/);
  assert.deepEqual([outside.connections, t.trilium.standIn?.fetchedImages ?? []], [0, []]);
});

Deno.test("too many files, or none, are refused before any write", async () => {
  await using t = await withFiles(Object.fromEntries(Array.from({ length: 1_001 }, (_, at) => [`n${at}.md`, ""])));
  await t.fails("import_files", { path: "vault", parentNoteId: t.box }, /more than the 1000 files/);
  await Deno.mkdir(join(t.filesDir, "empty"));
  await t.fails("import_files", { path: "empty", parentNoteId: t.box }, /nothing to import/);
  assert.deepEqual((await t.meta(t.box)).childNoteIds, []);
});

Deno.test("an import tells its progress, and one that fails half-way leaves nothing", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`f${at % 3}/n${at}.md`, `[[n${at + 1}]]`]));
  await using t = await withFiles(files);
  let puts = 0;
  await using proxy = serveSite({
    "*": async (request) => {
      if (request.method === "PUT" && ++puts === 12) return Response.json({ code: "GENERIC" }, { status: 500 });
      const { pathname, search } = new URL(request.url);
      const body = request.body && await request.bytes();
      return await fetch(t.trilium.url + pathname + search, { method: request.method, headers: request.headers, body });
    },
  });
  const trilium = { url: proxy.url(""), token: t.trilium.token };
  await using failing = await connect({ trilium, rights: UPDATE, filesDir: t.filesDir });
  await failing.fails("import_files", { path: "vault", parentNoteId: t.box }, /500/);
  assert.deepEqual((await t.meta(t.box)).childNoteIds, []);

  const steps = [];
  await t.run({}, { onprogress: ({ progress }) => steps.push(progress) });
  assert.ok(steps.length > 0);
});

Deno.test("an import is undone after the editor has saved a note in its own spelling, but not after an edit", async () => {
  await using t = await withFiles({ "A.md": "See **bold *both*** `c`\n\n- one\n- [ ] two" });
  const { ids, fields: { operationId } } = await t.run();
  const respelt = (await t.content(ids.A)).replace("See ", "See&nbsp;").replace("<code>", '<code spellcheck="false">')
    .replace("<em>both</em></strong>", "</strong><em><strong>both</strong></em>")
    .replaceAll("<li>", '<li data-list-item-id="e1">');
  const edits = [["one", "<u>one</u>"], ["one", "o ne"], ["<input", '<input checked="checked"'], ["<p>", "<hr><p>"]];
  for (const [find, replace] of edits) {
    await t.put(ids.A, respelt.replace(find, replace));
    await t.fails("undo", { operationId }, /edited/);
  }
  await t.put(ids.A, respelt);
  await t.ok("undo", { operationId });
  assert.ok(!await t.exists(ids.A));
});

Deno.test("a creation is undone after the editor has turned align into a style, but not after realigning", async () => {
  await using t = await notebook();
  const content = '<p align="center">a</p><h2 align="left">b</h2>';
  const { note, operationId } = (await t.ok("create_note", { parentNoteId: t.box, title: "A", content })).fields;
  await t.put(note.noteId, '<p style="text-align:right;">a</p><h2>b</h2>');
  await t.fails("undo", { operationId }, /edited/);
  await t.put(note.noteId, '<p style="text-align:center;">a</p><h2>b</h2>');
  await t.ok("undo", { operationId });
  assert.ok(!await t.exists(note.noteId));
});

Deno.test("front matter loses nothing to YAML's comments, and a path may have backslashes", async () => {
  await using t = await withFiles({
    "A.md": "---\ntags: #one #two\nshade: #ff0000\nup: [[B]]\nsubtreeHidden: true\n---\n[c](sub\\C.md)",
    "B.md": "---\ntitle: Track #1\n---\nb",
    "sub/C.md": '---\ntitle: "C# #1"\n---\nc',
  });
  const { ids } = await t.run();
  [ids.C] = (await t.meta(ids.sub)).childNoteIds;
  assert.deepEqual(
    await t.owned(ids.A),
    ["imported_subtreeHidden=true", `internalLink=${ids.C}`, "one", "shade=#ff0000", "two", `up=${ids.B}`],
  );
  assert.match(await t.content(ids.B), /title: Track #1/);
  assert.deepEqual([await t.content(ids.C), await t.owned(ids.C)], ["<p>c</p>", ["title=C# #1"]]);
});

Deno.test({
  name: "of files whose names differ only in case, a link means the one that it spells",
  ignore: Deno.build.os !== "linux",
  async fn() {
    await using t = await withFiles({
      "in/Tea.md": "a",
      "in/tea.md": "b",
      "Home.md": "[[Tea]] [[tea]] [x](in/Tea.md)",
    });
    const { ids } = await t.run();
    const targets = (await t.content(ids.Home)).match(/(?<=#root\/)\w+/g);
    assert.deepEqual(targets, [ids["in/Tea"], ids["in/tea"], ids["in/Tea"]]);
  },
});
