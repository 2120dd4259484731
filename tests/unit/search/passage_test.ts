import assert from "node:assert/strict";
import { htmlToText } from "../../../src/search/html_text.ts";
import { bestPassage } from "../../../src/search/passage.ts";
import { parseTerms } from "../../../src/search/query.ts";
import { seeded } from "../../support/random.ts";

const inHtml = (html, query) => bestPassage(htmlToText(html), parseTerms(query));
const inMarkdown = (markdown, query) => {
  const { text, heading, line } = bestPassage(markdown, parseTerms(query), "markdown");
  return { text, heading, line };
};

Deno.test("the passage is the whole sentence with most of the query, under its heading", () => {
  const html = "<h2>Plan</h2><p>The batch is late.</p><h3>R&amp;D</h3>" +
    "<p>Ask first. Dr. Lee ships the <b>fir</b>st&nbsp;batch, e.g. Monday. Then rest.</p>";
  const { text, heading } = inHtml(html, "first batch");
  assert.deepEqual([text, heading], ["Dr. Lee ships the first batch, e.g. Monday.", "R&D"]);
  assert.equal(inHtml(html, "absent").text, "The batch is late.");
  assert.equal(inHtml(html, "plan").text, "Plan");
  assert.match(inHtml(html, '"Monday then"').text, /Monday\. Then/);
  assert.equal(inHtml("<p>今天下雨。我们明天去北京开会。后天回来。</p>", "北京").text, "我们明天去北京开会。");
  assert.equal(inHtml("<p>&nbsp;</p>", "word"), undefined);
});

Deno.test("only visible text and link addresses are taken from HTML", () => {
  const cases = [
    ['<p title="a > b">one<br>two</p><!-- <p>no</p> --><SCRIPT>no</SCRIPT><style>no</style>', "one\ntwo"],
    [
      '<p>See <a href="http://localhost/?a&amp;b">this</a>, <a href="#root/id">that</a></p>',
      "See this, that\nhttp://localhost/?a&b",
    ],
    ["<table><tr><th>Tea</th><th>Cups</th></tr><tr><td>Assam</td><td>2</td></tr></table>", "Tea | Cups\nAssam | 2"],
    ["<p>wrapped\r\n  line</p><pre><code># a &lt;b&gt;\nnext</code></pre>", "wrapped line\n# a <b>\nnext"],
    ["\ufeff1 < 2 &amp;amp; <ul><li>a<li>b</ul><a href='x", "1 < 2 &amp;\na\nb"],
  ];
  for (const [html, text] of cases) assert.equal(htmlToText(html), text);
});

Deno.test("markup that is never closed still ends", () => {
  for (const piece of ["<a ", "<!--", "<script>", '<a b="', "<", "<a b= ", "<?"]) {
    assert.match(htmlToText(`<p>kept</p>${piece.repeat(100_000)}`), /^kept/);
  }
});

Deno.test("Markdown gives line and heading, past front matter, fences and hand-wrapped lines", () => {
  const page =
    "\ufeff---\ntags: tea\n---\n# Top #\n```sh\n# no heading\n```\nIntro. A sentence that\nwraps a kettle. End.\n\n" +
    "Second\n------\n- item one\n- item two\n";
  for (const text of [page, page.replaceAll("\n", "\r\n")]) {
    assert.deepEqual(inMarkdown(text, "kettle"), { text: "A sentence that wraps a kettle.", heading: "Top", line: 9 });
    assert.deepEqual(inMarkdown(text, "two"), { text: "- item two", heading: "Second", line: 14 });
    assert.deepEqual(inMarkdown(text, "tea"), { text: "tags: tea", heading: undefined, line: 2 });
  }
});

Deno.test("a planted word is always quoted, briefly, with its own line and heading", () => {
  const random = seeded(4);
  const words = ["tea", "Café", "pot.", "Next", "北京。", "🚀", "a,", "(b)", "ﬁn", "x".repeat(50)];
  for (let round = 0; round < 300; round++) {
    const lines = random.many(1, 12, () => random.many(1, random.pick([8, 300]), () => random.pick(words)));
    const at = random.int(0, lines.length - 1);
    lines[at].splice(random.int(0, lines[at].length), 0, "Zébra");
    const markdown = inMarkdown(lines.map((line, n) => `## H${n}\n${line.join(" ")}`).join("\n"), "zebra");
    const html = inHtml(lines.map((line, n) => `<h2>H${n}</h2><p>${line.join(" ")}</p>`).join(""), "zebra");
    assert.deepEqual({ text: html.text, heading: html.heading, line: html.line }, markdown);
    assert.deepEqual([markdown.line, markdown.heading], [2 * at + 2, `H${at}`]);
    assert.ok(markdown.text.includes("Zébra") && markdown.text.length <= 322, markdown.text);
    assert.ok(lines[at].join(" ").includes(markdown.text.replaceAll("…", "")));
  }
});
