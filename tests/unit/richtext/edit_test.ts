import assert from "node:assert/strict";
import { append, applyEdits, markdownToHtml, rewrite, viewOf } from "../../../src/richtext/mod.ts";
import { footnoteList, footnoteMark, todo } from "./notes.ts";

const html = (content) => ({ kind: "html", content });
const edit = (content, find, replace, all) => applyEdits(html(content), [{ find, replace, all }]).content;
const todos = (...items) => `<ul class="todo-list">${items.join("")}</ul>`;
const item = (id, text) => `<li data-list-item-id="${id}">${text}</li>`;
const row = (text) => `<tr><td>${text}</td></tr>`;
const SHIP = '<p>Ship the <b>first</b> batch&nbsp;to <a href="/first">Ann</a>.</p>';

const EDITS = [
  [
    SHIP,
    "Ship the first batch to Ann",
    "Send the first batch to Bob",
    SHIP.replace("Ship", "Send").replace("Ann", "Bob"),
  ],
  [SHIP, "the **first** batch", "the **second** batch", SHIP.replace("first", "second")],
  [SHIP, "the first batch", "the **second** batch", SHIP.replace("<b>first</b>", "<strong>second</strong>")],
  [SHIP, "first", "second", SHIP.replace("first", "second")],
  [SHIP, "**first**", "first", SHIP.replace("<b>first</b>", "first")],
  [SHIP, "(/first)", "(/next)", SHIP.replace("/first", "/next")],
  [SHIP, "first ", "", SHIP.replace("<b>first</b> ", "")],
  ["<p>R&amp;D&nbsp;money</p>", "R&D money", "R&D < Array<string>", "<p>R&amp;D&nbsp;&lt; Array&lt;string&gt;</p>"],
  ["<p>a</p>", "a", "C:\\Users\\_old", "<p>C:\\Users\\_old</p>"],
  ["<p>a</p><p>b</p>", "b", "", "<p>a</p>"],
  ["<p>a&nbsp;b</p>", "a b", "## a b\n\n- c", "<h2>a&nbsp;b</h2><ul><li>c</li></ul>"],
  ['<h2 id="x">a</h2>', "## a", "### a", '<h3 id="x">a</h3>'],
  ["<p><i>a</i> b</p><p>it’s</p>", "a b\nit's", "c b\nit's", "<p><i>c</i> b</p><p>it’s</p>"],
  ["<p><code>a</code></p>", "a", "**a**", "<p><code>**a**</code></p>"],
  [todos(todo("Buy <b>tea</b>")), "- [ ] Buy tea", "- [x] Buy tea", todos(todo("Buy <b>tea</b>", true))],
  [todos(todo("Tea")), "Tea", "Tea\n- [ ] Milk", todos(todo("Tea"), todo("Milk"))],
  [todos(todo("Tea"), todo("Milk")), "Tea", "", todos(todo("Milk"))],
  [`<ul>${item(1, "a")}${item(2, "b")}</ul>`, "- a\n- b", "- b\n- a", `<ul>${item(2, "b")}${item(1, "a")}</ul>`],
  [`<ul>${item(1, "a")}${item(2, "b")}</ul>`, "- b", "  - b", `<ul>${item(1, `a<ul>${item(2, "b")}</ul>`)}</ul>`],
  [`<table>${row("a")}${row("b")}${row("c")}</table>`, "| b |", "", `<table>${row("a")}${row("c")}</table>`],
  [`<table>${row("a")}</table>`, "a", "a | b", `<table>${row("a | b")}</table>`],
  ["<p>a<p>b", "a", "a\n\n> c", "<p>a</p><blockquote><p>c</p></blockquote><p>b"],
];

Deno.test("an edit changes what it says and keeps the rest", () => {
  for (const [stored, find, replace, expected] of EDITS) assert.equal(edit(stored, find, replace), expected);
});

Deno.test("edits apply in order, and are counted", () => {
  const edits = [["a", "b"], ["b", "**c**"], ["**c** d", "c e"], ["f", "g", true]];
  const result = applyEdits(
    html("<p>a d</p><p>f f</p>"),
    edits.map(([find, replace, all]) => ({ find, replace, all })),
  );
  assert.deepEqual(result, { content: "<p>c e</p><p>g g</p>", count: 5 });
});

Deno.test("a missing or ambiguous passage is refused with candidates", () => {
  assert.throws(
    () => edit(`<p>Other.</p>${SHIP}`, "Ship the frist batch", "x"),
    /not found[^]*Ship the \*\*first\*\* batch/,
  );
  assert.throws(() => edit("<p>a tea</p><p>a <b>tea</b> pot</p>", "a tea", "x"), /occurs 2 times[^]*a tea pot/);
  assert.throws(() => edit("<p>a</p>", "", "x"), /empty/);
});

Deno.test("a block keeps its bytes when moved, and its markup when copied", () => {
  const odd = `<x-box kind='a'><p style=color:red>b&nbsp;c</p></x-box>`;
  const list = `<ul>${item(1, "d")}</ul>`;
  const [first, shown] = viewOf(html(`<p>a</p>${odd}`)).text.split("\n\n");
  assert.equal(rewrite(html(`<p>a</p>${odd}`), `${shown}\n\n${first}\n\n${shown}`), `${odd}<p>a</p>${odd}`);
  assert.equal(rewrite(html(list), "- d\n\ne\n\n- d"), `${list}<p>e</p><ul><li>d</li></ul>`);
});

Deno.test("markup that Markdown cannot bring back survives an edit beside it", () => {
  const stored = "<div><script><!-- <script></script> --></script><p>a</p></div>";
  assert.equal(
    rewrite(html(stored), viewOf(html(stored)).text.replace("\na\n", "\nb\n")),
    stored.replace(">a<", ">b<"),
  );
});

Deno.test("an embedded file survives an edit of its tag, and its stand-in works in no other note", () => {
  const stored = `<p>a <img src="data:image/png;base64,${"A".repeat(999)}"></p>`;
  assert.equal(edit(stored, "![]", "![b]"), stored.replace('">', '" alt="b">'));
  assert.throws(() => markdownToHtml(viewOf(html(stored)).text), /embedded in another note/);
});

Deno.test("a section is replaced with or without its heading", () => {
  const note = html('<h2 id="a">A</h2><p>old</p><h3>S</h3><h2>B</h2>');
  for (const text of ["new", "## A\n\nnew", "# A\r\nnew\r\n", "### A\nnew"]) {
    assert.equal(rewrite(note, text, "a"), '<h2 id="a">A</h2><p>new</p><h2>B</h2>');
  }
  assert.equal(rewrite(note, "## C", "A"), '<h2 id="a">C</h2><h2>B</h2>');
  assert.match(rewrite(note, "```\nopen", "A"), /open<\/code><\/pre><h2>B<\/h2>$/);
});

Deno.test("appending continues a list or table, and stays before the footnotes", () => {
  assert.equal(append(html("<p></p>"), "- [ ] Milk"), todos(todo("Milk")));
  assert.equal(append(html(todos(todo("Tea"))), "* [ ] Milk"), todos(todo("Tea"), todo("Milk")));
  assert.equal(append(html("<ul><li>a</li></ul>"), "- [ ] b"), `<ul><li>a</li></ul>${todos(todo("b"))}`);
  assert.equal(
    append(html("<h2>A</h2><ol><li>a</li></ol><h2>B</h2>"), "1) b", "A"),
    "<h2>A</h2><ol><li>a</li><li>b</li></ol><h2>B</h2>",
  );
  assert.equal(append(html(`<table>${row("a")}</table>`), "| b |"), `<table>${row("a")}${row("b")}</table>`);
  assert.equal(append(html("<div><b>a"), "b"), "<div><b>a</b></div><p>b</p>");
  assert.equal(
    append(html("<ul><li>a</li></ul><p>b</p><ul><li>c</li></ul>"), "  d"),
    "<ul><li>a</li></ul><p>b</p><ul><li>c</li></ul><p>d</p>",
  );
  const [text, notes] = [`<p>a${footnoteMark(1, "k")}</p>`, footnoteList(1, "k", "<p>s</p>")];
  assert.equal(append(html(text + notes), "b"), `${text}<p>b</p>${notes}`);
  assert.equal(viewOf(html(append(html(text + notes), "b[^1]\n\n[^1]: t"))).text, "a[^1]\n\nb[^2]\n\n[^1]: s\n[^2]: t");
});

Deno.test("code notes keep their BOM, line endings and indentation", () => {
  const code = { kind: "text", content: "\uFEFFlet a: Array<string>\r\nb\nc" };
  assert.equal(rewrite(code, viewOf(code).text), code.content);
  assert.equal(append(code, "    return x"), `${code.content}\r\n    return x`);
  assert.equal(applyEdits(code, [{ find: ">\r\nb", replace: ">\n*d*" }]).content, code.content.replace("b", "*d*"));
  const markdown = { kind: "markdown", content: "# A\r\n- a\r\n\r\n# B\r\nb\r\n" };
  assert.equal(append(markdown, "- c", "A"), "# A\r\n- a\r\n- c\r\n\r\n# B\r\nb\r\n");
  assert.equal(rewrite(markdown, "c", "B"), "# A\r\n- a\r\n\r\n# B\r\nc\r\n");
});

Deno.test("one item of a long list or table changes alone, wherever it is", () => {
  const many = (make) => Array.from({ length: 200 }, (_, index) => make(`n${index}x&nbsp;a`, index)).join("\n");
  const list = `<ol>${many((text, index) => item(index, text))}</ol>`;
  const table = `<table><thead><tr><th>h</th></tr></thead><tbody>${many(row)}</tbody></table>`;
  for (
    const block of [
      list,
      table,
      many((text, index) => index % 7 ? `<p>${text}</p>` : `<ul><li>${text}</li></ul>`),
    ]
  ) {
    const other = block.replaceAll("x&", "y&");
    for (const stored of [block, `<blockquote>${other}<p>b</p>${block}<p>c</p>${other}</blockquote>`]) {
      for (const find of ["n0x", "n1x", "n100x", "n199x"]) {
        const text = viewOf(html(stored)).text.replace(find, "**z**");
        assert.equal(rewrite(html(stored), text), stored.replace(find, "<strong>z</strong>"));
      }
    }
  }
  assert.equal(append(html(list), "1. z"), list.replace("</ol>", "<li>z</li></ol>"));
  assert.equal(edit(table, "| n100x a |", ""), table.replace(`\n${row("n100x&nbsp;a")}`, ""));
  const split = viewOf(html(list)).text.replace("\n101.", "\n\nz\n\n101.");
  assert.equal(viewOf(html(rewrite(html(list), split))).text, split);
  assert.equal(rewrite(html(list), split).match(/data-list-item-id/g).length, 200);
});

Deno.test("words can be added at either end of text that is in no element", () => {
  const edited = (content, find, replace) => applyEdits({ kind: "html", content }, [{ find, replace }]).content;
  assert.equal(edited("<p>One</p>two", "two", "two three"), "<p>One</p>two three");
  assert.equal(edited("two", "two", "one two"), "one two");
  assert.equal(viewOf({ kind: "html", content: edited("a b c", "b", "b\n\n## H\n\nd") }).text, "a b\n\n## H\n\nd c");
});

Deno.test("a table with several row groups keeps them as rows come and go", () => {
  const table = `<table><thead>${row("a")}${row("b")}</thead><tbody>${row("c")}${row("d")}</tbody><tfoot>${
    row("e")
  }</tfoot></table>`;
  for (const text of "bcde") assert.equal(edit(table, `| ${text} |`, ""), table.replace(row(text), ""));
  assert.equal(edit(table, "| d |", "| d |\n| n |"), table.replace("</tbody>", `${row("n")}</tbody>`));
});
