// Markdown and text files as people and other programs write them.
import assert from "node:assert/strict";
import { notebook, scratchFolder } from "../support/notebook.ts";

async function create(t, args) {
  const result = await t.ok("create_note", { parentNoteId: t.box, title: "New", ...args });
  return { html: await t.content(result.json.note.noteId), text: result.text, noteId: result.json.note.noteId };
}

const link = (href, text = href) => `<a href="${href}">${text}</a>`;
const mark = (text) => `<span style="background-color:hsl(60,75%,60%);">${text}</span>`;
const yaml = (text) => `<pre><code class="language-text-x-yaml">${text}</code></pre>`;
const X = "https://example.com/x";

const CASES = [
  [`[a][x]\n\n[old]: https://example.com/o\n[x]: ${X}`, `<p>${link(X, "a")}</p>`],
  [`[a][X  y]: b\n\n[Note]: later\n[x y]: ${X}\n\n[//]: # (hidden)`, `<p>${link(X, "a")}: b</p><p>[Note]: later</p>`],
  ...[
    String.raw`\\nas\share\_old`,
    String.raw`C:\Program Files (x86)\_app\.env`,
    String.raw`src\pkg\__init__.py`,
    String.raw`D:\Music\[2020] Album\(live)\_a`,
    String.raw`D:\#inbox\!old`,
    "%TEMP%\\_a\\",
  ]
    .map((path) => [`Saved on ${path}`, `<p>Saved on ${path}</p>`]),
  [String.raw`C:\\Users\\me and a\_b`, String.raw`<p>C:\Users\me and a_b</p>`],
  [`Source: ${X}/__init__.py`, `<p>Source: ${link(`${X}/__init__.py`)}</p>`],
  [`(${X}_(y)). **${X}**, _${X}_`, `<p>(${link(`${X}_(y)`)}). <strong>${link(X)}</strong>, <em>${link(X)}</em></p>`],
  [`[${X}](/a) <a href="/b">${X}</a> \`${X}\``, `<p>${link("/a", X)} ${link("/b", X)} <code>${X}</code></p>`],
  ["1. Pack\n  1. tent\n2. Go", "<ol><li>Pack<ol><li>tent</li></ol></li><li>Go</li></ol>"],
  [
    "1. a\n  1. b\n    - c\n  2. d\n2. e",
    "<ol><li>a<ol><li>b<ul><li>c</li></ul></li><li>d</li></ol></li><li>e</li></ol>",
  ],
  [
    "1. a\n  ```text\n  if x:\n    y\n  ```\n2. b\n\n  c\n\nd",
    '<ol><li><p>a</p><pre><code class="language-text-plain">if x:\n  y</code></pre></li><li><p>b</p><p>c</p></li></ol><p>d</p>',
  ],
  [`${X}/2020*/a and 2 * 3 or *b*`, `<p>${link(`${X}/2020*/a`)} and 2 * 3 or <em>b</em></p>`],
  ["> 1. a\n>   - b", "<blockquote><ol><li>a<ul><li>b</li></ul></li></ol></blockquote>"],
  [
    "```text\n1. a\n  - b\n<!--\n\n-->\n```",
    '<pre><code class="language-text-plain">1. a\n  - b\n&lt;!--\n\n--&gt;</code></pre>',
  ],
  ["---\ndate created: 1\n\n标签: 茶\n---\nb", `${yaml("date created: 1\n\n标签: 茶")}<p>b</p>`],
  ["---\ra: 1\r---\r# A\r\rb\r", `${yaml("a: 1")}<h2>A</h2><p>b</p>`],
  ["---\n\nNote: a\n\n---", "<hr><p>Note: a</p><hr>"],
  ["> [!info] Water", '<aside class="admonition note"><p>Water</p></aside>'],
  ["> [!Danger]- Hot\n> Wait.", '<aside class="admonition caution"><p>Hot<br>Wait.</p></aside>'],
  ["==mild== 很==好==的 a==b and c==d, 1 == 2", `<p>${mark("mild")} 很${mark("好")}的 a==b and c==d, 1 == 2</p>`],
  ["a <!-- b\n\n# c --> d", "<p>a <!-- b\n\n# c --> d</p>"],
  ["$$\na\n\n+ b\n$$", '<p><span class="math-tex">\\[a\n+ b\\]</span></p>'],
  ['a\n\n<div\n  align="center">\n\nb\n\n</div>', '<p>a</p><div align="center"><p>b</p></div>'],
  ["<!--\na\n\nb\n-->\n\nc", "<!--\na\n\nb\n--><p>c</p>"],
  [String.raw`"C:\a\" C:\_old\*.txt D:\a\{1}\#b`, String.raw`<p>"C:\a\" C:\_old\*.txt D:\a\{1}\#b</p>`],
  ["pkg/__init__.py is __bold__.", "<p>pkg/__init__.py is <strong>bold</strong>.</p>"],
  [
    "<caption>Stock</caption>\n| a |\n|---|",
    '<figure class="table"><table><thead><tr><th>a</th></tr></thead></table><figcaption>Stock</figcaption></figure>',
  ],
  ["Set $PATH and pay 5$", "<p>Set $PATH and pay 5$</p>"],
  ["$\\sin x$ $log n$", '<p><span class="math-tex">\\(\\sin x\\)</span> <span class="math-tex">\\(log n\\)</span></p>'],
];

Deno.test("Markdown keeps the meaning that its writer gave it, and reads back unchanged", async () => {
  await using t = await notebook();
  for (const [content, expected] of CASES) {
    const { html, noteId } = await create(t, { content });
    assert.equal(html, expected);
    const shown = async (noteId) => (await t.ok("read_note", { noteId })).body;
    assert.equal(await shown((await create(t, { content: await shown(noteId) })).noteId), await shown(noteId));
  }
});

Deno.test("an address that a note has as text stays text through an edit beside it", async () => {
  await using t = await notebook();
  const noteId = await t.note("Note", `<p>see ${X}/_a_/__init__.py now</p>`);
  await t.ok("edit_note", { noteId, edits: [{ find: "now", replace: "**now**" }] });
  assert.equal(await t.content(noteId), `<p>see ${X}/_a_/__init__.py <strong>now</strong></p>`);
});

Deno.test("a .txt file keeps its characters", async () => {
  await using folder = await scratchFolder();
  await Deno.writeTextFile(`${folder.path}/a.TXT`, "\uFEFF# comment\r\n  __init__.py  2*3*4\r\n\r\n<p>[[a]] \\_\r\n");
  await using t = await notebook({ filesDir: folder.path });
  assert.equal(
    (await create(t, { path: "a.TXT" })).html,
    "<p># comment<br>&nbsp; __init__.py&nbsp; 2*3*4</p><p>&lt;p&gt;[[a]] \\_</p>",
  );
});

Deno.test("a log or a script that is made a text note keeps its characters", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  for (const path of ["a.log", "a.py", "LICENSE"]) {
    await Deno.writeTextFile(`${folder.path}/${path}`, "# 2*3*4");
    assert.equal((await create(t, { path, noteType: "text" })).html, "<p># 2*3*4</p>");
  }
});

Deno.test("a whole HTML page is stored as its body, which is checked like any HTML", async () => {
  await using t = await notebook();
  const head = '<meta charset="utf-8"><title>Tea</title><style>p{}</style>';
  for (
    const content of [
      `<!DOCTYPE html>\n<html lang="en"><head>${head}</head>\n<body>\n<p>a</p>\n</body></html>\n`,
      `<?xml version="1.0"?><html><head>${head}<body><p>a</p>`,
      `<!doctype html>${head}<p>a</p>`,
    ]
  ) {
    const { html, text } = await create(t, { content });
    assert.equal(html, "<p>a</p>");
    assert.match(text, /only its body/);
  }
  const content = "<html><body><p>a</p><script>b()</script></body></html>";
  await t.fails("create_note", { parentNoteId: t.box, title: "A", content }, /ALLOW_SCRIPTS/);
});

Deno.test("line breaks that were escaped twice are refused, unless they are code", async () => {
  await using t = await notebook();
  const content = String.raw`## Plan\n\n- tea`;
  const noteId = await t.note("Note", "<p>one</p><pre><code>two</code></pre>");
  const expectedHash = await t.hash(noteId);
  await t.fails("create_note", { parentNoteId: t.box, title: "A", content }, /escaped twice/);
  for (const each of [content, String.raw`Buy tea.\nThen boil`, String.raw`To do\nBuy tea\nBoil water`]) {
    await t.fails("append_to_note", { noteId, content: each }, /escaped twice/);
  }
  await t.fails("write_note", { noteId, content, expectedHash }, /escaped twice/);
  await t.fails("edit_note", { noteId, edits: [{ find: "one", replace: content }] }, /escaped twice/);
  await t.ok("edit_note", {
    noteId,
    edits: [{ find: "two", replace: content }, { find: "one", replace: `\`${content}\`` }],
  });
  assert.equal(await t.content(noteId), `<p><code>${content}</code></p><pre><code>${content}</code></pre>`);
});

Deno.test("a wiki link leads to the one visible note of that title, and else is text with a notice", async () => {
  await using t = await notebook();
  const [green, teas, cafe] = [await t.note("Green tea"), await t.note("Teas"), await t.note("Café, 茶 (1)")];
  await t.trilium.label(await t.note("Teas"), "excludeFromLlm");
  await t.trilium.label(await t.note("Secret"), "excludeFromLlm");
  await t.note("Twin");
  await t.note("Twin");
  const reference = (id, title) => `<a class="reference-link" href="#root/${id}">${title}</a>`;
  const { html, text, noteId } = await create(t, {
    content:
      "[[Green tea|greens]] [[drinks/green TEA#Brewing]] [[Café, 茶 (1)]] `[[Teas]]`\n![[Teas]]\n[[Twin]]\n\n![[Secret]]\n\n![[None]]",
  });
  assert.equal(
    html,
    `<p>${link(`#root/${green}`, "greens")} ${reference(green, "Green tea")} ${
      reference(cafe, "Café, 茶 (1)")
    } <code>[[Teas]]</code></p>` +
      `<section class="include-note" data-note-id="${teas}" data-box-size="medium">&nbsp;</section>` +
      "<p>[[Twin]]</p><p>![[Secret]]</p><p>![[None]]</p>",
  );
  assert.match(text, /Twin.*2 notes have.*Secret.*no note has.*None.*no note has/);

  await t.note("None");
  const { body, fields } = await t.ok("read_note", { noteId });
  await t.ok("write_note", { noteId, content: body, expectedHash: fields.contentHash });
  assert.equal(await t.content(noteId), html);
  await t.ok("append_to_note", { noteId, content: "| a |\n|---|\n| [[Green tea\\|greens]] |" });
  assert.ok((await t.content(noteId)).includes(`<td>${link(`#root/${green}`, "greens")}</td>`));
});

Deno.test("a link to another site's #root anchor keeps its address", async () => {
  await using t = await notebook();
  const { html, noteId } = await create(t, { content: `[a](${X}#root-cause) [b](${X}/#root/abcd12345678)` });
  await t.ok("append_to_note", { noteId, content: `${X}#rootDir` });
  assert.ok(html.includes(link(`${X}#%72oot-cause`, "a")));
  assert.equal(
    await t.content(noteId),
    `<p>${link(`${X}#%72oot-cause`, "a")} ${link("#root/abcd12345678", "b")}</p>` +
      `<p>${link(`${X}#%72ootDir`, `${X}#rootDir`)}</p>`,
  );
});

Deno.test("a README's spare pictures do not refuse it", async () => {
  await using t = await notebook();
  const at = "http://127.0.0.1:1/logo";
  const picture = `<picture><source srcset="${at}-dark"><img src="${at}" srcset="${at}-2x 2x" alt="Logo"></picture>`;
  const { html } = await create(t, { content: `# Tea\n\n${picture}\n\n<!-- <img src="${at}-old"> -->` });
  assert.match(html, /<a href="[^"]*logo">Logo<\/a>/);
  assert.doesNotMatch(html, /srcset|<img/);
});

Deno.test("a JavaScript block of an older Trilium keeps its class", async () => {
  await using t = await notebook();
  const html = '<pre><code class="language-application-javascript-env-frontend">one</code></pre>';
  const noteId = await t.note("Old", html);
  assert.equal((await t.ok("read_note", { noteId })).body, "```javascript\none\n```");
  await t.ok("write_note", { noteId, content: "```javascript\none\ntwo\n```", expectedHash: await t.hash(noteId) });
  assert.equal(await t.content(noteId), html.replace("one", "one\ntwo"));
});
