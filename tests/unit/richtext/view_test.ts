import assert from "node:assert/strict";
import { findSection, listTasks, markdownToHtml, outlineOf, shortDiff, viewOf } from "../../../src/richtext/mod.ts";
import { footnoteList, footnoteMark, todo } from "./notes.ts";

const html = (content) => ({ kind: "html", content });
const view = (content) => viewOf(html(content)).text;

const BOTH_WAYS = [
  ["## A\n\n### B", "<h2>A</h2><h3>B</h3>"],
  ["**a** *b* ~~c~~ `d`\ne", "<p><strong>a</strong> <em>b</em> <del>c</del> <code>d</code><br>e</p>"],
  [
    "- [x] Tea\n  - [ ] Milk",
    `<ul class="todo-list">${todo("Tea", true, `<ul class="todo-list">${todo("Milk")}</ul>`)}</ul>`,
  ],
  ["- a\n\n+ b\n\n3. c", '<ul><li>a</li></ul><ul><li>b</li></ul><ol start="3"><li>c</li></ol>'],
  ["> [!TIP]\n> Warm it.", '<aside class="admonition tip"><p>Warm it.</p></aside>'],
  ["```python\nif a < b:\n\n  c\n```", '<pre><code class="language-text-x-python">if a &lt; b:\n\n  c</code></pre>'],
  ["```javascript\na\n```", '<pre><code class="language-text-javascript">a</code></pre>'],
  ["```\na\n```", '<pre><code class="language-text-x-trilium-auto">a</code></pre>'],
  ["```mermaid\nA-->B\n```", '<pre spellcheck="false"><code class="language-mermaid">A--&gt;B</code></pre>'],
  ["$a_1^2$ $$b * c$$", '<p><span class="math-tex">\\(a_1^2\\)</span> <span class="math-tex">\\[b * c\\]</span></p>'],
  [
    "| a | b |\n|---|--:|\n| 1 \\| 2 | 3 |",
    '<figure class="table"><table><thead><tr><th>a</th><th style="text-align:right;">b</th></tr></thead>' +
    '<tbody><tr><td>1 | 2</td><td style="text-align:right;">3</td></tr></tbody></table></figure>',
  ],
  ["| |\n|---|\n| a |", '<figure class="table"><table><tbody><tr><td>a</td></tr></tbody></table></figure>'],
  ["[Teas](#root/abc)", '<p><a class="reference-link" href="#root/abc">Teas</a></p>'],
  ["[see](#root/abc){plain}", '<p><a href="#root/abc">see</a></p>'],
  [
    "[a.pdf](#root/abc?viewMode=attachments&attachmentId=d)",
    '<p><a class="reference-link" href="#root/abc?viewMode=attachments&amp;attachmentId=d">a.pdf</a></p>',
  ],
  ["![[abc]]", '<section class="include-note" data-note-id="abc" data-box-size="medium">&nbsp;</section>'],
  [
    "![](a.png){80x60}",
    '<figure class="image"><img style="aspect-ratio:80/60;" src="a.png" width="80" height="60"></figure>',
  ],
  [
    '<figure class="image image_resized" style="width:40%;">![](a.png)</figure>',
    '<figure class="image image_resized" style="width:40%;"><img src="a.png"></figure>',
  ],
  [
    '<span style="color:red;">**hot**</span> <x-y>a</x-y>',
    '<p><span style="color:red;"><strong>hot</strong></span> <x-y>a</x-y></p>',
  ],
  [
    "Array<string>, a < b & c, 2 * 3, snake_case, [1]",
    "<p>Array&lt;string&gt;, a &lt; b &amp; c, 2 * 3, snake_case, [1]</p>",
  ],
  ["From $5 to $10, or US$7 in $HOME/$USER", "<p>From $5 to $10, or US$7 in $HOME/$USER</p>"],
  ["\\# a \\*b\\* \\<b>c\\</b>", "<p># a *b* &lt;b&gt;c&lt;/b&gt;</p>"],
];

Deno.test("the editor's markup and its Markdown turn into each other", () => {
  for (const [markdown, stored] of BOTH_WAYS) {
    assert.equal(markdownToHtml(markdown), stored);
    assert.equal(view(stored), markdown);
  }
});

Deno.test("footnotes are numbered and gathered in one list at the end", () => {
  const stored = markdownToHtml("a[^tea]\n\n[^tea]: Source.\n\nb [^a-z]");
  const id = /data-footnote-id="(\w+)"/.exec(stored)[1];
  assert.equal(stored, `<p>a${footnoteMark(1, id)}</p><p>b [^a-z]</p>${footnoteList(1, id, "<p>Source.</p>")}`);
  assert.equal(view(stored), "a[^1]\n\nb [^a-z]\n\n[^1]: Source.");
});

Deno.test("Markdown as people type it loses nothing", () => {
  assert.equal(markdownToHtml("\uFEFF# A\r\n\r\nb\r\n"), "<h2>A</h2><p>b</p>");
  assert.equal(markdownToHtml("[Note]: later"), "<p>[Note]: later</p>");
  assert.equal(markdownToHtml("<div> and List<Object>"), "<p>&lt;div&gt; and List&lt;Object&gt;</p>");
  assert.equal(markdownToHtml("$5 or 6$"), "<p>$5 or 6$</p>");
  for (const text of ["It costs $10. Also US$ here", "Pay $5 (US$) now", "From $1,200, or 1,650 in C$."]) {
    assert.equal(markdownToHtml(text), `<p>${text}</p>`);
  }
  for (const formula of ["$2 R$", "$10 + US$", "$2 \\times AB$"]) assert.match(markdownToHtml(formula), /math-tex/);
  const prices = "<table><tr><td>$</td><td>*a</td><td>b*</td><td>$</td></tr></table>";
  assert.equal(markdownToHtml(prices), prices);
  assert.throws(() => markdownToHtml("| a |\n|---|\n| 1 | 2 |"), /more cells/);
  assert.throws(() => markdownToHtml("[^1]: a\n[^1]: b"), /defined twice/);
});

Deno.test("the view leaves out layout, bookkeeping and embedded data", () => {
  assert.equal(view('<p>&nbsp;</p><ul>\n <li data-list-item-id="e1"><b>a </b>&nbsp;b\n c</li></ul>'), "- **a** b c");
  assert.equal(view('<details class="trilium-collapsible">a</details>'), "<details>a</details>");
  assert.equal(
    view('<table><thead><tr><th></th></tr></thead><tbody><tr><td><p style="margin:0">a</p></td></tr></tbody></table>'),
    "| |\n|---|\n| a |",
  );
  assert.match(
    view(`<img src="data:image/png;base64,${"A".repeat(50_000)}">`),
    /^!\[\]\(data:image\/png;base64,…\w{10}\)$/,
  );
});

Deno.test("too much or too deep is refused", () => {
  assert.throws(() => view("é".repeat(5_300_000)), /over 10 MB/);
  assert.throws(() => view("<div>".repeat(513)), /512 levels/);
  assert.throws(() => markdownToHtml("> ".repeat(10_000)), /512 levels/);
  assert.equal(view(`${"<blockquote>".repeat(512)}a`), `${"> ".repeat(512)}a`);
});

const SECTIONS = viewOf(html(
  "<h2>Tea</h2><p>a b</p><h3>Notes</h3><p>c</p><h2><em>C++</em> &amp; C</h2><h3>Notes</h3><p>d</p>" +
    footnoteList(1, "k", "<p>e</p>"),
));
const section = (name, from = SECTIONS) => from.text.slice(findSection(from, name).start, findSection(from, name).end);

Deno.test("a section is found however it is named", () => {
  for (const name of ["Tea", " tea ", "# TEA", "**Tea**", "Tea:"]) {
    assert.equal(section(name), "## Tea\n\na b\n\n### Notes\n\nc");
  }
  for (const name of ["Notes [2]", "*C++* & C > notes", "### Notes [2] (1 word)"]) {
    assert.equal(section(name), "### Notes\n\nd");
  }
  assert.throws(() => section("Notes"), /2 sections match[^]*Notes \[1\], under "Tea"/);
  assert.throws(() => section("Coffee"), /no section "Coffee"[^]*## Tea/);
  assert.deepEqual(outlineOf(SECTIONS), [
    "## Tea (4 words)",
    "### Notes [1] (1 word)",
    "## C++ & C (2 words)",
    "### Notes [2] (1 word)",
  ]);
});

Deno.test("a Markdown code note has headings, but not in front matter or code", () => {
  const note = viewOf({
    kind: "markdown",
    content: "\uFEFF---\r\na: 1\r\n---\r\n# A\r\n```\r\n# no\r\n```\r\n\r\nB\r\n===\r\nb",
  });
  assert.deepEqual(note.headings.map(({ title }) => title), ["A", "B"]);
  assert.equal(section("a", note), "# A\n```\n# no\n```");
});

Deno.test("tasks are listed with their heading, also from a table", () => {
  const list = (...items) => `<ul class="todo-list">${items.join("")}</ul>`;
  assert.deepEqual(
    listTasks(html(`${list(todo("<b>a</b>"))}<h2>H</h2><table><tr><td>${list(todo("b", true))}</td></tr></table>`)),
    [
      { text: "**a**", mark: " ", isOpen: true, depth: 0 },
      { text: "b", mark: "x", isOpen: false, depth: 0, heading: "H" },
    ],
  );
});

Deno.test("a diff shows the change with a few words around it, and stays short", () => {
  const filler = "one two three four five six seven. ".repeat(30);
  const diff = shortDiff(html(`<p>${filler}old ${filler}</p>`), html(`<p>${filler}new ${filler}</p>`));
  assert.equal(
    diff,
    "- …four five six seven. old one two three four…\n+ …four five six seven. new one two three four…",
  );
  const far = (a, b, c) => html(`<p>${a} ${filler}${b} ${filler}${c}</p>`);
  assert.match(shortDiff(far("a", "b", "c"), far("x", "y", "z")), /\n\+ x one .{0,80} y one .{0,80} z$/);
  assert.equal(shortDiff(html(""), html("<p>a</p>".repeat(50))), "+ a\n+ a\n+ a\n(47 more changed lines)");
});
