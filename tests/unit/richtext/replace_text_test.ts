import assert from "node:assert/strict";
import { findText, replaceText } from "../../../src/richtext/mod.ts";
import { diff } from "../../../src/richtext/diff.ts";
import { UserError } from "../../../src/lib/errors.ts";
import { seeded } from "../../support/random.ts";

const run = (content, find, replace, { kind = "html", useRegex = false, flags = "gi" } = {}) =>
  replaceText({ kind, content }, { find, replace, useRegex, flags });
const regex = { useRegex: true, flags: "g" };

const CASES = [
  ["<p>Hello hello</p>", "Hello", "Hi", {}, "<p>Hi Hi</p>"],
  ["<p>World world</p>", "World", "All", { flags: "g" }, "<p>All world</p>"],
  ["<p>a</p><p>a</p>", "a", "b", { flags: "" }, "<p>b</p><p>a</p>"],
  ["<p>2024-01-02</p>", "\\d{4}-\\d{2}-\\d{2}", "DATE: $0", regex, "<p>DATE: 2024-01-02</p>"],
  ["<p>https://a.b/c d</p>", "https?://([^\\s]+)", "[$1]($0)", regex, "<p>[a.b/c](https://a.b/c) d</p>"],
  ["<p>01/02/2024</p>", "(\\d{2})/(\\d{2})/(?<y>\\d{4})", "$<y>-$1-$2 $$ $9", regex, "<p>2024-01-02 $ $9</p>"],
  ["<p>x</p>", "x", "$& $$5", {}, "<p>$&amp; $$5</p>"],
  ["<p>x y</p>", "x ", "", {}, "<p>y</p>"],
  ["<p>x</p>", "x", "a < b & c", {}, "<p>a &lt; b &amp; c</p>"],
  ["<p>x</p>", "x", "a  b\nc", {}, "<p>a&nbsp; b<br>c</p>"],
  ["<pre>x</pre>", "x", "a  b\nc", {}, "<pre>a  b\nc</pre>"],
  ['<p class="a">A <b>b</b> class</p>', "class|b", "x", regex, '<p class="a">A <b>x</b> x</p>'],
  [
    "<p>Ship the <b>first</b> lot.</p>",
    "ship the first lot",
    "Send the first two",
    {},
    "<p>Send the <b>first</b> two.</p>",
  ],
  ["<p>R&amp;D&nbsp;money</p>", "R&D money", "R&D funds", {}, "<p>R&amp;D&nbsp;funds</p>"],
  ["<p>see&nbsp;\n  <a>it</a></p>", "see it", "read it", regex, "<p>read&nbsp;\n  <a>it</a></p>"],
  ["<p>a</p><p>b</p>", "a\\s*b", "x", regex, "<p>a</p><p>b</p>"],
  ["<p>a < b</p>", " b", "b", {}, "<p>a &lt;b</p>"],
  ["<p>a</p><script>a</script><!-- a -->", "a", "b", {}, "<p>b</p><script>a</script><!-- a -->"],
  ['<span class="math-tex">\\(f(x)\\)</span>', "(", "[", {}, '<span class="math-tex">\\(f[x)\\)</span>'],
  ["<p>é1</p>", "\\p{L}", "e", regex, "<p>e1</p>"],
  [
    "\uFEFFvar a\r\nvar b\r\n",
    "^var (\\w+)\n",
    "let $1;\n",
    { ...regex, kind: "text", flags: "gm" },
    "\uFEFFlet a;\r\nlet b;\r\n",
  ],
];

Deno.test("replaceText changes the matched words and nothing else", () => {
  for (const [content, find, replace, options, expected] of CASES) {
    assert.equal(run(content, find, replace, options).content, expected);
  }
});

Deno.test("replaceText reports samples, and a match that is only in the markup", () => {
  assert.deepEqual(run("<p>one <b>two</b></p>", "two", "2").samples, [{ before: "one two", after: "one 2" }]);
  assert.equal(run("<p><strong>a</strong></p>", "strong", "b").onlyInMarkup, true);
  assert.equal(run("<p>a</p>", "zebra", "b").onlyInMarkup, false);
});

Deno.test("a bad pattern, bad flags, a runaway pattern and a runaway result are refused", () => {
  assert.throws(() => run("a", "(", "", regex), /not a usable regular expression/);
  assert.throws(() => run("a", "a", "", { flags: "gx" }), /Unknown flags/);
  assert.throws(() => run("a", "", "b"), UserError);
  assert.throws(() => run(`${"a".repeat(50)}!`, "(a+)+$", "", regex), /stopped after 1 s/);
  assert.throws(() => run("a".repeat(1000), "a", "b".repeat(20_000), { kind: "text" }), /over 10 MB/);
  assert.equal(run("a", "a", "b", regex).content, "b");
});

Deno.test("findText counts every match and lists the first twenty", () => {
  const found = findText({ kind: "html", content: "<p>a <i>cat</i></p>".repeat(30) }, { find: "a cat", ...regex });
  assert.deepEqual(found, { count: 30, matches: Array(20).fill("a cat") });
});

Deno.test("a diff turns the first list into the second, whatever their size", () => {
  const random = seeded(1);
  for (let round = 0; round < 300; round++) {
    const [length, variety] = round % 30 ? [12, 4] : [3000, random.pick([3, 5000])];
    const [before, after] = [0, 1].map(() => random.many(0, length, () => random.int(0, variety)));
    const patched = [...before];
    for (const hunk of diff(before, after).reverse()) {
      patched.splice(hunk.from, hunk.to - hunk.from, ...after.slice(hunk.newFrom, hunk.newTo));
    }
    assert.deepEqual(patched, after);
  }
});
