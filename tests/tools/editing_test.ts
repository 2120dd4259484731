// Edits of notes as current Trilium stores them, and of notes with pasted styling.
import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";
import { sampleMarkup } from "../support/markup.ts";

/** A note with a client's shorthands for it. Each change returns the stored HTML. */
async function noteOf(t, html) {
  const noteId = await t.note("Note", html);
  const read = () => t.ok("read_note", { noteId });
  const change = (name, args) => t.ok(name, { noteId, ...args }).then(() => t.content(noteId));
  return {
    noteId,
    view: async () => (await read()).body.trim(),
    edit: (find, replace) => change("edit_note", { edits: [{ find, replace }] }),
    append: (content) => change("append_to_note", { content }),
    write: async (content, section) =>
      change("write_note", { content, section, expectedHash: (await read()).fields.contentHash }),
  };
}

const VIEWS = {
  "attachment-embed": "Plan\n\n![[attachment:draw1]]{full}",
  "block-ids": "## Teas\n\nAssam is **strong**.\n\n```python\na = 1\nb = 2\n```\n\n| A |\n|---|\n| 1 |",
  "cards-and-one-word": "[](https://tea.test/a){card}\n\n[](https://tea.test/b){card}\n\ndraft",
  "collapsed": "## Teas\n\n- Green\n  - Sencha\n- Black",
  "include-figure": "![[abc123]]",
  "link-preview": "Tea [Oolong guide](https://tea.test/){mention}",
  "mermaid-mode": "```mermaid\ngraph TD\n  A-->B\n```",
  "task-states": "- [ ] Buy tea\n- [/] Warm pot\n- [-] Sell cups",
  "task-with-block-id": "- [ ] Linked task",
};

Deno.test("current Trilium's markup reads as Markdown, and writing it back changes no byte", async () => {
  await using t = await notebook();
  for (const [name, view] of Object.entries(VIEWS)) {
    const note = await noteOf(t, sampleMarkup(name));
    assert.equal(await note.view(), view);
    assert.equal(await note.write(view), sampleMarkup(name));
  }
});

Deno.test("deleting a word beside or within an unknown element deletes only that word", async () => {
  await using t = await notebook();
  for (
    const [name, word, gone] of [["cards-and-one-word", "draft", "<p>draft</p>"], ["mention-in-item", "good"], [
      "mention-in-item",
      "best",
    ], ["tabs", "Black"]]
  ) {
    const note = await noteOf(t, sampleMarkup(name));
    assert.equal(await note.edit(word, ""), sampleMarkup(name).replace(gone ?? word, ""));
  }
});

Deno.test("an edit adds no link to an attachment that a preview, an embed or a drawing uses", async () => {
  await using t = await notebook({ standIn: true });
  const attach = async (ownerId, title, role, mime, content = "x") =>
    (await t.trilium.etapi("POST", "attachments", { ownerId, title, role, mime, content, position: 1 })).attachmentId;
  const note = await noteOf(t, "<p>x</p>");
  const [icon, cover, drawing] = [
    await attach(note.noteId, "tea.test.png", "favicon", "image/png"),
    await attach(note.noteId, "oolong.jpeg", "coverImage", "image/jpeg"),
    await attach(note.noteId, "Drawing", "file", "application/vnd.excalidraw+json", '{"elements":[{"fileId":"f1"}]}'),
  ];
  await attach(note.noteId, "board.json", "viewConfig", "application/json");
  const html = sampleMarkup("link-preview").replace("fav1", icon).replace("cov1", cover) +
    sampleMarkup("attachment-embed").replace("draw1", drawing);
  await t.put(note.noteId, html);
  await attach(note.noteId, "f1", "image", "image/png");
  assert.equal(await note.edit("Plan", "Map"), html.replace("Plan", "Map"));
});

Deno.test("to-do states are listed, set and cleared", async () => {
  await using t = await notebook();
  const stored = sampleMarkup("task-states");
  const [states, linked] = [await noteOf(t, stored), await noteOf(t, sampleMarkup("task-with-block-id"))];
  const { body } = await t.ok("list_tasks", { ancestorNoteId: t.box });
  assert.deepEqual(body.match(/- .*/g).sort(), ["- [ ] Buy tea", "- [ ] Linked task", "- [/] Warm pot"]);
  const tick = (html) => html.replace('"checkbox"', '"checkbox" checked="checked"');
  const ticked = stored.replace(
    /<li data-trilium-task-state="doing" title="Doing">(.*?)<span/,
    (_, box) => `<li>${tick(box)}<span`,
  );
  assert.equal(await states.edit("[/] Warm pot", "[x] Warm pot"), ticked);
  assert.equal(await states.edit("Warm pot", "[/] Warm pot"), stored);
  assert.match(
    await states.append("- [?] Milk\n- [=waiting] Cake"),
    /state="maybe" title="Maybe">.*state="waiting">.*Cake/,
  );
  assert.match(await states.view(), /cups\n- \[\?\] Milk\n- \[=waiting\] Cake$/);
  assert.equal(await linked.edit("[ ] Linked", "[x] Linked"), tick(sampleMarkup("task-with-block-id")));
});

Deno.test("ids and flags survive a rewritten section, a changed kind of block and a move", async () => {
  await using t = await notebook();
  const ids = (html) => html.match(/data-trilium-[\w-]+="\w+"/g).sort();
  const html = sampleMarkup("block-ids") + sampleMarkup("collapsed").replace("Teas", "More") +
    sampleMarkup("mermaid-mode");
  const note = await noteOf(t, html);
  assert.deepEqual(
    ids(await note.write("### Ceylon is mild.\n\n```js\nc = 3\n```\n\n| B | C |\n|--:|---|\n| 2 | 3 |", "Teas")),
    ids(html),
  );
  assert.deepEqual(
    ids(await note.write("1. Black\n2. Greens\n   - Sencha\n\n```mermaid\npie\n```", "More")),
    ids(html),
  );

  const preview = await noteOf(t, `${sampleMarkup("link-preview")}<p>End</p>${sampleMarkup("include-figure")}`);
  const moved = await preview.write("Tea\n\nEnd [Oolong guide](https://tea.test/){mention}\n\n![[abc123]]{full}");
  const attributes = (html) => html.match(/[\w-]+="[^"]*"/g).sort();
  assert.deepEqual(
    attributes(moved),
    attributes(sampleMarkup("link-preview") + sampleMarkup("include-figure").replace("medium", "full")),
  );
});

const WIDTHS =
  '<figure class="table" style="width:60%;"><table class="ck-table-resized"><colgroup><col style="width:70%;">' +
  '<col style="width:30%;"></colgroup><thead><tr><th>Tea</th><th>Cups</th></tr></thead><tbody>' +
  '<tr><th>Sencha</th><td style="color:red;">2</td></tr></tbody></table><figcaption>Stock</figcaption></figure>';

Deno.test("a table with widths, styles, header cells and a caption is a pipe table", async () => {
  await using t = await notebook();
  const note = await noteOf(t, WIDTHS);
  assert.equal(await note.view(), "<caption>Stock</caption>\n\n| Tea | Cups |\n|---|---|\n| Sencha | 2 |");
  await note.append("| Assam | 3 |");
  const rows = "<tr><th>Assam</th><td>3</td></tr><tr><th>Pu-erh</th><td>4</td></tr>";
  const longer = WIDTHS.replace("</tbody>", `${rows}</tbody>`);
  assert.equal(await note.append("<tr><td>Pu-erh</td><td>4</td></tr>"), longer);
  assert.equal(await note.edit("Stock", "**Stock**"), longer.replace("Stock", "<strong>Stock</strong>"));
  assert.match(await note.edit("|---|---|", "|---|--:|"), /<td style="color:red;text-align:right;">2/);
});

Deno.test("a table that reads as HTML takes rows, also inside a list item or a quote", async () => {
  await using t = await notebook();
  const table = '<table><tbody><tr><td colspan="2">a</td></tr></tbody></table>';
  const row = "<tr><td>b</td><td>c</td></tr>";
  for (
    const html of [
      table,
      `<ul><li>x${table}</li><li>y</li></ul>`,
      `<ul><li>${table}</li><li>y</li></ul>`,
      `<blockquote>${table}<p>y</p></blockquote>`,
    ]
  ) {
    for (const [find, replace] of [["a</td></tr>", `a</td></tr>\n${row}`], ["</tbody>", `${row}\n</tbody>`]]) {
      const note = await noteOf(t, html);
      assert.equal(await note.edit(find, replace), html.replace("</tbody>", `${row}</tbody>`));
    }
  }
  for (const text of [row, "| b | c |"]) {
    for (const html of [table, `<blockquote>${table}</blockquote>`]) {
      assert.equal(await (await noteOf(t, html)).append(text), html.replace("</tbody>", `${row}</tbody>`));
    }
  }
  await t.fails("append_to_note", { noteId: await t.note("Prose", "<p>a</p>"), content: row }, /outside any table/);
});

Deno.test("new lines stay at the level of the match, and spacing stays", async () => {
  await using t = await notebook();
  const list = "<ul><li>Green<ul><li>Sencha</li><li>Matcha</li></ul></li></ul>";
  for (const html of [list, `<blockquote>${list}</blockquote>`]) {
    assert.equal(
      await (await noteOf(t, html)).edit("- Sencha", "- Sencha\n- Assam"),
      html.replace("<li>Matcha", "<li>Assam</li><li>Matcha"),
    );
  }
  assert.equal(
    await (await noteOf(t, list)).edit("- Sencha", "- Sencha\n  - Assam"),
    list.replace("<li>Matcha", "<li>Assam</li><li>Matcha"),
  );
  const spaced = "<p>Total &nbsp; &nbsp; four cups</p>";
  for (const word of ["five", "**five**"]) {
    const html = await (await noteOf(t, spaced)).edit("Total four cups", `Total ${word} cups`);
    assert.equal(html.replace(/<\/?strong>/g, ""), spaced.replace("four", "five"));
  }
});

Deno.test("pasted styling costs the view nothing, and edits keep it", async () => {
  await using t = await notebook();
  const words = (line) =>
    line.split(/( )/).map((word, i) => `<span style="color:rgb(${i},9,9);">${word}</span>`).join("");
  const cell = (text) => `<td style="border:1px solid rgb(9,9,9);padding:4px;">${text}</td>`;
  for (
    const [html, view] of [
      [`<p>${words("const total = four + more")}</p><p>${words("end")}</p>`, "const total = four + more\n\nend"],
      [`<pre><code>${words("const total = four + more")}</code></pre>`, "```\nconst total = four + more\n```"],
      [`<table><tr>${cell("total")}${cell("four")}</tr></table>`, "| | |\n|---|---|\n| total | four |"],
    ]
  ) {
    const note = await noteOf(t, html);
    assert.equal(await note.view(), view);
    assert.equal(await note.write(view.replace("four", "five")), html.replace("four", "five"));
    assert.equal(await note.edit("five", "four"), html);
  }
  const note = await noteOf(t, `<p>${words("one two three four")}</p>`);
  assert.equal((await note.edit("two three", "**two three**")).match(/<span/g).length, 7);
  assert.equal(await note.view(), "one **two three** four");
});

Deno.test("a highlight of any colour reads as ==text==, and keeps its colour", async () => {
  await using t = await notebook();
  const html = '<p>a <span style="background-color:hsl(120,75%,60%);">mild</span> tea, x == y</p>';
  const note = await noteOf(t, html);
  assert.equal(await note.view(), "a ==mild== tea, x == y");
  assert.equal(await note.edit("==mild== tea", "==sweet== wine"), html.replace("mild", "sweet").replace("tea", "wine"));
  assert.equal(await note.edit("==sweet==", "sweet"), "<p>a sweet wine, x == y</p>");
});

Deno.test("an edit that would lose what it does not mention is refused", async () => {
  await using t = await notebook();
  const note = await noteOf(t, `<p>one</p>${sampleMarkup("link-preview")}<p>two</p>`);
  const stored = await t.content(note.noteId);
  const edits = [{ find: "one\n", replace: "<!-- one\n" }, { find: "\ntwo", replace: "\ntwo -->" }];
  await t.fails("edit_note", { noteId: note.noteId, edits }, /would also lose/);
  assert.equal(await t.content(note.noteId), stored);
});

Deno.test("a change to a Mermaid diagram says that its preview picture is stale", async () => {
  await using t = await notebook();
  const noteId = await t.note("Flow", "graph TD; A-->B", { type: "mermaid", mime: "text/mermaid" });
  const edit = { noteId, edits: [{ find: "B", replace: "C" }] };
  assert.equal((await t.ok("edit_note", { ...edit, dryRun: true })).fields.notice, undefined);
  assert.match((await t.ok("edit_note", edit)).fields.notice, /preview picture/);
});

Deno.test("deleting a nested line without its indent leaves the next line at its level", async () => {
  await using t = await notebook();
  const list = (tag, ...items) => `<${tag}>${items.map((item) => `<li>${item}</li>`).join("")}</${tag}>`;
  const teas = (tag, ...greens) => list(tag, `Green${list(tag, ...greens)}`, "Black");
  for (const end of ["", "\n"]) {
    for (
      const [html, find, expected] of [
        [teas("ul", "Sencha", "Matcha"), "- Matcha", teas("ul", "Sencha")],
        [teas("ol", "Sencha", "Matcha"), "1. Sencha", teas("ol", "Matcha")],
        [teas("ul", "Sencha", "Matcha", "Bancha"), "- Matcha", teas("ul", "Sencha", "Bancha")],
        [
          `<blockquote>${list("ul", "a", "b", "c")}</blockquote>`,
          "- b",
          `<blockquote>${list("ul", "a", "c")}</blockquote>`,
        ],
      ]
    ) assert.equal(await (await noteOf(t, html)).edit(find + end, ""), expected);
  }
});

Deno.test("replacing a nested line with its line break leaves the next line at its level", async () => {
  await using t = await notebook();
  const teas = (greens) => `<ul><li>Green<ul>${greens}</ul></li><li>Black</li></ul>`;
  const note = await noteOf(t, teas("<li>Sencha</li>"));
  assert.equal(await note.edit("- Sencha\n", "- Sencha\n- Bancha\n"), teas("<li>Sencha</li><li>Bancha</li>"));
});
