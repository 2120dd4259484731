// What a model writes when it is not looking at the view, or is careless with it.
import assert from "node:assert/strict";
import {
  append,
  applyEdits,
  markdownToHtml,
  replaceText,
  rewrite,
  shortDiff,
  viewOf,
} from "../../../src/richtext/mod.ts";

const html = (content) => ({ kind: "html", content });
const edit = (content, find, replace) => applyEdits(html(content), [{ find, replace }]).content;
const view = (content) => viewOf(html(content)).text;
const math = (tex) => `<span class="math-tex">\\(${tex}\\)</span>`;
const TABLE = "| h | i |\n|---|---|\n| x y | 2 |\n| z | 3 |";

/** Each case is the note, the find, the replacement and the result, all in Markdown. */
function assertEdits(cases) {
  for (const [note, find, replace, expected] of cases) {
    assert.equal(view(edit(markdownToHtml(note), find, replace)), expected);
  }
}

Deno.test("new lines stay in the cell, quote or list of the words they replace", () => {
  assertEdits([
    [TABLE, "x y", "x\ny", TABLE.replace("x y", "x<br>y")],
    [TABLE, "x y", "**x** | y", TABLE.replace("x y", "**x** \\| y")],
    ["> a b\n>\n> c", "a b", "a\n\nb", "> a\n>\n> b\n>\n> c"],
    ["> a b", "a b", "a b\n\nc", "> a b\n\nc"],
    ["> [!TIP]\n> a b\n>\n> c", "a b", "- a\n- b", "> [!TIP]\n>\n> - a\n> - b\n>\n> c"],
    ["- p\n  - a b\n  - c", "a b", "a\n- b", "- p\n  - a\n  - b\n  - c"],
    ["1. a\n2. c", "a", "a\n\nb", "1. a\n\n   b\n2. c"],
    ["1. a\n\n   b\n2. c", "b", "b\n\nd", "1. a\n\n   b\n\n   d\n2. c"],
    ["1. a\n\n   b", "a", "a\n```\n- d\n```", "1. a\n\n   ```\n   - d\n   ```\n\n   b"],
    [TABLE, "x y", "x\n```\ny\n```", TABLE.replace("x y", "x<br>`y`<br>")],
    ["1. a", "a", "a\n\nb", "1. a\n\nb"],
    ["- p\n  - a\n- c", "a", "a\n- b", "- p\n  - a\n- b\n- c"],
  ]);
  const cell = '<table><tr><td colspan="2">a b</td></tr></table>';
  assert.equal(edit(cell, "a b", "a b\nc"), cell.replace("a b", "a b<br>c"));
  assert.match(edit(cell, "a b", "a b\n- c"), /"2">\s*a b\s*<ul><li>c<\/li><\/ul>\s*<\/td>/);
  const centred = '<p style="text-align:center;">a</p>';
  assert.equal(edit(centred, "a", "a\n\nb"), `${centred}<p>b</p>`);
});

Deno.test("a marker in the replacement takes the place of the line's own", () => {
  assertEdits([
    ["## a b", "a b", "### a c", "### a c"],
    ["## a b", "a b", "1. a b", "## 1. a b"],
    ["- [ ] a\n- [ ] b", "a", "[x] a", "- [x] a\n- [ ] b"],
    ["- [ ] a\n- [ ] b", "a", "* [x] a", "- [x] a\n- [ ] b"],
    ["- a", "a", "- [ ] a", "- [ ] a"],
    ["- [ ] a\n- [ ] a b", "[ ] a", "[x] a", "- [x] a\n- [ ] a b"],
  ]);
});

Deno.test("a formula stays one with a letter against it, and text stays text", () => {
  assert.equal(edit(`<p>see ${math("x")} here</p>`, "see $x$", "see$x$s"), `<p>see${math("x")}s here</p>`);
  const both = `<p>${math("x")} a$x$b c</p>`;
  assert.equal(rewrite(html(both), view(both).replace(" c", " d")), both.replace(" c<", " d<"));
});

Deno.test("an edit that would turn markup into text is refused", () => {
  for (
    const [note, find, replace, message] of [
      [TABLE, "| h | i |", "| h | i | j |", /a table as plain text/],
      [TABLE, "| 2 |", "| 2 |\n\n| q | 4 |", /a table as plain text/],
      ["1. a\n2. c", "1. a\n", "1. a\n\nb\n", /a list item as plain text/],
      ['<p style="color:red;">a</p>', "a</p>", "a\n\nb</p>", /an end tag as plain text/],
      ["see $x$", "$x$", "$x $", /a formula as plain text/],
      ["a **b.** c", "** c", "**c", /emphasis as plain text/],
      ["[b](http://x)", "(http://x)", "(http://x/a b)", /a link or image as plain text/],
      ["a\n\nb\n\nc", "b", "```\nb", /fence open/],
    ]
  ) assert.throws(() => edit(markdownToHtml(note), find, replace), message);
  const table = '<table><tr><td colspan="2">a</td></tr></table>';
  assert.throws(() => edit(table, "</tr>", "</tr>\n\n| b | c |\n\n"), /takes <tr> rows/);
  assertEdits([
    ["a **b**", "**b**", "\\*\\*b\\*\\*", "a \\*\\*b\\*\\*"],
    ["a **b**", "**b**", "2 ** 3", "a 2 ** 3"],
    ["a $x$", "$x$", "$5 or $6", "a $5 or $6"],
    ["a b c\n\nd", "b", "```\nb\n```", "a\n\n```\nb\n```\n\nc\n\nd"],
  ]);
  const column = [["| h | i |", "| h | i | j |"], ["|---|---|", "|---|---|---|"], ["| 2 |", "| 2 | 5 |"]];
  const { content } = applyEdits(html(markdownToHtml(TABLE)), column.map(([find, replace]) => ({ find, replace })));
  assert.equal(view(content), "| h | i | j |\n|---|---|---|\n| x y | 2 | 5 |\n| z | 3 | |");
});

Deno.test("words added beside a link or emphasis stay outside it, and markup inside a word stays", () => {
  assertEdits([
    ["See [Teas](#root/abcd).", "See Teas", "See Teas for more", "See [Teas](#root/abcd) for more."],
    ["[Teas](#root/abcd).", "Teas.", "Our Teas.", "Our [Teas](#root/abcd)."],
    ["See [Teas](#root/abcd).", "Teas.", "Teas *now*.", "See [Teas](#root/abcd) *now*."],
    ["a **b** c", "a b c", "a b, d c", "a **b**, d c"],
    ["a **b** c", "b", "b d", "a **b d** c"],
    ["[site](http://x)that", "sitethat", "site that", "[site](http://x) that"],
    ["H<sub>2</sub>O", "H2O", "D2O", "D<sub>2</sub>O"],
    ["H<sub>2</sub>O", "H2O", "Hello", "Hello"],
  ]);
  const link = '<p><a class="reference-link" href="#root/abcd">Teas</a></p>';
  const pattern = { find: "$", replace: " (new)", useRegex: true, flags: "g" };
  assert.equal(replaceText(html(link), pattern).content, link.replace("</a>", "</a> (new)"));
});

Deno.test("a link that shows its address leads to the corrected one", () => {
  assertEdits([
    ["<https://a.test/x?a&b>", "a.test", "b.test", "<https://b.test/x?a&b>"],
    ["[https://a.test](https://c.test)", "a.test", "b.test", "[https://b.test](https://c.test)"],
  ]);
});

Deno.test("a find matches typography and accents however they are typed", () => {
  assert.equal(edit("<p>caf\u00e9 x</p>", "cafe\u0301 x", "cafe\u0301 y"), "<p>caf\u00e9 y</p>");
  assert.equal(edit("<p>a – b… so\u00adft c</p>", "a - b... soft c", "a - b... soft d"), "<p>a – b… so\u00adft d</p>");
});

Deno.test("Markdown in other dialects keeps its meaning", () => {
  for (
    const [typed, shown] of [
      ["\\(a^2\\) and \\(plain words\\)", "$a^2$ and (plain words)"],
      ["\\[ a = b \\]", "$$a = b$$"],
      ["\\[\na\n- b\n\\]", "$$a - b$$"],
      ["**注意：**文本", "<strong>注意：</strong>文本"],
      ["f(**a) g(**b)", "f(\\*\\*a) g(\\*\\*b)"],
      ["# A\n## B\n# C", "## A\n\n### B\n\n## C"],
      ["---\r\ntags:\r\n  - a\r\n---\r\nb", "```yaml\ntags:\n  - a\n```\n\nb"],
      ["![a [b] c](x.png) ![![![", "![a \\[b\\] c](x.png) ![![!["],
    ]
  ) assert.equal(view(markdownToHtml(typed)), shown);
  assert.equal(append(html("<h2>A</h2><p>a</p>"), "## A\nb", "A"), "<h2>A</h2><p>a</p><p>b</p>");
});

Deno.test("a change across too many tags is refused, while one in a single place works", () => {
  const stored = Array.from({ length: 300 }, (_, index) => `<p>w${index}x${"<br>".repeat(1_001)}.</p>`).join("");
  const text = view(stored);
  assert.throws(() => rewrite(html(stored), text.replaceAll("x", "y")), /more than 300000 tags/);
  const changed = rewrite(html(stored), text.replace("w7x", "w7y"));
  assert.ok(changed === stored.replace("w7x", "w7y"));
  assert.match(shortDiff(html(stored), html(changed)), /too large/);
  assert.throws(() => markdownToHtml("*a* ".repeat(200_000)), /more than 300000 tags/);
});

Deno.test("a pattern never cuts an emoji in two, and .* matches a line once", () => {
  const replaced = (find) =>
    replaceText(html("<p>a:😀</p>"), { find, replace: "x", useRegex: true, flags: "g" }).content;
  assert.deepEqual([":.", "[😁]", "a\\:", ".*"].map(replaced), ["<p>ax</p>", "<p>a:😀</p>", "<p>x😀</p>", "<p>x</p>"]);
  assert.throws(() => replaced("\\:."), /cut an emoji/);
});

Deno.test("a new link or emphasis leaves those on other words, and replaces those on its own", () => {
  assertEdits([
    ["a [b](http://x) c", "a b c", "a b c [d](http://y)", "a [b](http://x) c [d](http://y)"],
    ["a [b](http://x) c", "a b c", "[a](http://y) b c", "[a](http://y) [b](http://x) c"],
    ["a [b](http://x) c", "a b c", "a [b](http://y) c", "a [b](http://y) c"],
    ["a [b](http://x) c", "a b c", "[a b c](http://y)", "[a b c](http://y)"],
    ["a **b** c", "a b c", "a b c **d**", "a **b** c **d**"],
    ["a **b** c", "a b c", "**a b c**", "**a b c**"],
    ["a `b` c", "a b c", "a `b` `c`", "a `b` `c`"],
  ]);
});

Deno.test("text that becomes code or a formula brings no escapes or markup with it", () => {
  assertEdits([
    ["run \\_\\_init\\_\\_ **now**", "run __init__ now", "run `__init__` now", "run `__init__` **now**"],
    ["rm \\*.a **b** \\*.c", "rm *.a b *.c", "```\nrm *.a b *.c\n```", "```\nrm *.a b *.c\n```"],
    ["so a\\*b\\*c.", "a*b*c", "$a*b*c$", "so $a*b*c$."],
  ]);
});

Deno.test("splitting a paragraph splits its emphasis and colour too", () => {
  const red = (text) => `<span style="color:red;">${text}</span>`;
  assertEdits([
    ["*One. Two.*", "One. Two.", "One.\n\nTwo.", "*One.*\n\n*Two.*"],
    [red("**One. Two.**"), "One. Two.", "One.\n\nTwo.", `${red("**One.**")}\n\n${red("**Two.**")}`],
    ["**a b c**", "a b c", "- a\n- b\n- c", "- **a**\n- **b**\n- **c**"],
    ["[a b](http://x)", "b", "b [c](http://y)", "[a b](http://x) [c](http://y)"],
    ["[a b](http://x)", "b", "b\n- c", "[a b](http://x)\n\n- c"],
  ]);
});

Deno.test("a list still starts at 1 without its first item, and [] is an open to-do", () => {
  assertEdits([
    ["1. a\n2. b\n3. c", "1. a", "", "1. b\n2. c"],
    ["- [ ] a\n- [x] b", "[x] b", "[] b", "- [ ] a\n- [ ] b"],
    ["- \\[] a b", "b", "**b**", "- \\[] a **b**"],
  ]);
});
