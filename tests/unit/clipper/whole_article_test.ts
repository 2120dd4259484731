import assert from "node:assert/strict";
import { extractArticle } from "../../../src/clipper/extract/article.ts";
import { seeded } from "../../support/random.ts";
import { articlePage, PROSE } from "../../support/web.ts";

// Extraction fetches nothing, so this address is only ever text.
const URL = "https://tea.example/post";
const LONG = `<p>${PROSE.repeat(2).trim()}</p>`;
const link = (id, text) => `<a href="${URL}#${id}">${text}</a>`;

function clip(page) {
  const { parts, ...article } = extractArticle(page, URL);
  return { ...article, html: parts.map((part) => part.stored ?? part).join("") };
}

const KEPT = {
  "a wiki's heading, without its edit link": [
    '<div class="mw-heading"><h2>History</h2><span class="mw-editsection">[<a href="/edit">edit</a>]</span></div>',
    "<h2>History</h2>",
  ],
  "a heading beside a link of its wrapper": [
    '<div class="markdown-heading"><h2>Use</h2><a class="anchor" href="#use">Permalink</a></div>',
    "<h2>Use</h2>",
  ],
  "a heading without its permalink": [
    '<h2 id="share-menu"><a href="#share-menu">Sharing</a></h2><p>Pour.</p><h3>Cups<a href="#cups">¶</a></h3>',
    "<h2>Sharing</h2><p>Pour.</p><h3>Cups</h3>",
  ],
  "a section named after its topic": [
    '<section id="http-headers"><h2>HTTP headers</h2><p>Send few.</p></section>',
    "<h2>HTTP headers</h2><p>Send few.</p>",
  ],
  "sections and code whose names suggest clutter": [
    '<h2 class="share-title">Sharing</h2><p>Pour.</p><div class="comment-syntax"><pre># a</pre></div>' +
    '<section id="related-work"><h2>Related work</h2><p>Lu Yu.</p></section>',
    '<h2>Sharing</h2><p>Pour.</p><pre><code class="language-text-x-trilium-auto"># a</code></pre>' +
    "<h2>Related work</h2><p>Lu Yu.</p>",
  ],
  "the ticks of a task list": [
    '<ul><li><input type="checkbox" disabled checked> Boil</li><li><input type="checkbox" disabled> Pour</li></ul>',
    "<ul><li>☑ Boil</li><li>☐ Pour</li></ul>",
  ],
  "a cell whose column has the name of a byline": [
    '<table><tr><th>By</th><th>Year</th></tr><tr><td class="author">Lu Yu</td><td>760</td></tr></table>',
    '<figure class="table"><table><thead><tr><th>By</th><th>Year</th></tr></thead>' +
    "<tbody><tr><td>Lu Yu</td><td>760</td></tr></tbody></table></figure>",
  ],
  "a button that a sentence speaks of": [
    "<p>Press <button>Brew</button> and wait. <button>Read more</button></p>",
    "<p>Press Brew and wait.</p>",
  ],
  "quotations, readings and side notes, apart from their sentence": [
    '<p>Say <q>tea</q> or <ruby>茶<rp>(</rp><rt>cha</rt><rp>)</rp></ruby> here<span class="sidenote">In Fujian</span>.</p>',
    "<p>Say “tea” or 茶(cha) here (In Fujian).</p>",
  ],
  "a warning in an aside": [
    '<aside class="caution"><p>Hot.</p></aside>',
    '<aside class="admonition caution"><p>Hot.</p></aside>',
  ],
  "boxes, however a site names them": [
    '<div class="markdown-alert markdown-alert-tip"><p>Warm the pot.</p><div class="note">Twice.</div></div>' +
    '<div role="alert" class="alert alert-warning">Steam.</div><aside>Tea is a camellia.</aside>',
    '<aside class="admonition tip"><p>Warm the pot.</p><p>Twice.</p></aside>' +
    '<aside class="admonition warning"><p>Steam.</p></aside><aside class="admonition note"><p>Tea is a camellia.</p></aside>',
  ],
  "a footnote in an aside": [
    '<aside class="footnote" role="note"><p>[1] Lu Yu, 760.</p></aside>',
    "<p>[1] Lu Yu, 760.</p>",
  ],
  "words with an unlucky name": [
    '<p>Choose <span class="menuselection">File</span>, says <a rel="author" href="javascript:a()">Ann</a>.</p>',
    "<p>Choose File, says Ann.</p>",
  ],
  "a quotation's source": [
    "<blockquote><p>Tea first.</p><footer>Lu Yu</footer></blockquote>",
    "<blockquote><p>Tea first.</p><p>Lu Yu</p></blockquote>",
  ],
  "a list of links": [
    '<h2>See also</h2><ul><li><a href="#a">Assam</a></li><li><a href="#b">Sencha</a></li></ul>',
    `<h2>See also</h2><ul><li>${link("a", "Assam")}</li><li>${link("b", "Sencha")}</li></ul>`,
  ],
  "a collapsible": [
    "<details><summary>Why <i>warm</i> it?</summary><p>For heat.</p></details>",
    "<details><summary>Why <i>warm</i> it?</summary><p>For heat.</p></details>",
  ],
  "an accordion": [
    '<h3><button aria-controls="a">Milk?</button></h3><div id="a" hidden><p>Last.</p></div>',
    "<h3>Milk?</h3><p>Last.</p>",
  ],
  "every tab": [
    '<div><ul role="tablist"><li role="tab">Pot</li><li role="tab">Mug</li></ul>' +
    '<div role="tabpanel"><p>Four spoons.</p></div><div role="tabpanel" hidden><p>One spoon.</p></div></div>',
    "<p><strong>Pot</strong></p><p>Four spoons.</p><p><strong>Mug</strong></p><p>One spoon.</p>",
  ],
  "the order of heading levels": [
    "<h1>Green</h1><p>a</p><h2>Sencha</h2><p>b</p><h1>Black</h1>",
    "<h2>Green</h2><p>a</p><h3>Sencha</h3><p>b</p><h2>Black</h2>",
  ],
};

const CLUTTER = [
  '<div class="share-buttons"><a href="/s">Share this</a></div>',
  '<aside class="newsletter"><h3>Stay in touch</h3><p>Get our best stories, each week.</p></aside>',
  '<aside><h3><a href="/coffee">Ten facts on coffee</a></h3><p>The seventh will surprise you, we think.</p></aside>',
  '<div class="sponsor">Advertisement</div>',
  '<div role="navigation"><a href="/next">Next</a></div>',
  '<p style="display: none">Buy now.</p>',
  '<section id="comments"><h2>Comments</h2><div class="comment"><p>First!</p></div></section>',
];

for (const [name, [source, expected]] of Object.entries(KEPT)) {
  Deno.test(`the article keeps ${name}`, () => {
    const { html, warnings } = clip(articlePage(source));
    assert.deepEqual([html.replaceAll(LONG, ""), warnings], [expected, []]);
  });
}

Deno.test("in any order and among any clutter, an article's parts are kept and nothing else", () => {
  const random = seeded(13);
  const parts = Object.values(KEPT).filter(([source]) => !source.includes("<h1>") && !source.includes("aria-controls"));
  for (let round = 0; round < 60; round++) {
    const chosen = random.many(1, 6, () => random.chance(0.3) ? [random.pick(CLUTTER), ""] : random.pick(parts));
    const source = chosen.map(([source]) => source + LONG).join("");
    const expected = chosen.map(([, expected]) => expected).join("");
    assert.equal(clip(articlePage(source)).html.replaceAll(LONG, ""), expected, source);
  }
});

Deno.test("a manual keeps its short sections at both ends, and a chapter on comments", () => {
  const section = (id, body) => `<section id="${id}"><h2>${id}</h2>${body}</section>`;
  const { html } = clip(
    `<title>Tea language reference</title><div role="main"><section id="tea"><h1>Tea language reference</h1>` +
      section("name", "<p>tea</p>") + section("syntax", LONG.repeat(9)) + section("comments", "<p>Use #.</p>") +
      "</section></div>",
  );
  assert.equal(html.replaceAll(LONG, ""), "<h2>name</h2><p>tea</p><h2>syntax</h2><h2>comments</h2><p>Use #.</p>");
});

Deno.test("text and boxes around one long code block are kept where the page marks no article", () => {
  const text = "A source package has three files and each of them is signed before it is sent to the archive.";
  const code = "tea, milk, sugar, lemon, honey, ".repeat(40).trim();
  const { html } = clip(
    `<title>Source packages</title><div class="chapter"><div><h1>Source packages</h1></div>` +
      `<div class="para">${text}</div>`.repeat(2) + `<div><div><pre>${code}</pre></div><p>Example</p></div>` +
      `<div class="para">${text}</div>`.repeat(3) + `<div class="note"><p>Sign it.</p></div></div>`,
  );
  assert.equal(html.split(text).length - 1, 5);
  assert.ok(html.includes(code) && html.endsWith('<aside class="admonition note"><p>Sign it.</p></aside>'), html);
});

Deno.test("the summary under the title and footnotes outside the article are kept, and the byline is not", () => {
  const summary = "<p>Five minutes and a warm pot are all that it takes.</p>";
  const { html } = clip(
    `<title>How to brew a pot of tea</title><article><header><h1>How to brew a pot of tea</h1>${summary}` +
      `<p class="byline">By Ann Example, who writes on tea for us.</p></header>` +
      `<div class="body">${LONG.repeat(3)}<p>Boil.<a href="#n1">1</a></p></div></article>` +
      `<footer><ol><li id="n1">Not for green tea.</li></ol><p>All rights reserved.</p></footer>`,
  );
  assert.equal(
    html.replaceAll(LONG, ""),
    `${summary}<p>Boil.${link("n1", "1")}</p><ol><li>Not for green tea.</li></ol>`,
  );
});

Deno.test("a short section, a box and footnotes after the main text are kept", () => {
  const { html } = clip(
    `<title>Tea</title><main><article><h1>Tea</h1><div class="body">${LONG.repeat(4)}</div>` +
      '<section id="http-headers"><h2>Headers</h2><p>Few.</p></section><aside class="tip">Hot.</aside></article>' +
      '<aside class="footnotes"><p>1. Lu Yu.</p></aside></main>',
  );
  assert.equal(
    html.replaceAll(LONG, ""),
    '<h2>Headers</h2><p>Few.</p><aside class="admonition tip"><p>Hot.</p></aside><p>1. Lu Yu.</p>',
  );
});

Deno.test("a short article is not passed over for longer text around it", () => {
  const short = `<p>${"The shop stays shut on Monday, since we are painting the walls. ".repeat(3).trim()}</p>`;
  const article = `<main><h1>Closed</h1>${short}</main>`;
  for (
    const page of [
      `${article}<div id="comments">${LONG.repeat(6)}</div>`,
      `<div class="cookie-content">${LONG.repeat(6)}</div>${article}`,
      `${article}<aside>${LONG.repeat(6)}</aside>`,
      `<h1>Closed</h1>${short}<div class="comments">${LONG.repeat(6)}</div>`,
    ]
  ) {
    const { html, warnings } = clip(`<title>Closed</title>${page}`);
    assert.deepEqual([html, warnings], [short, []], page.slice(0, 300));
  }
  const unnamed = clip(`<title>Closed</title>${article}<div><div>${LONG.repeat(6)}</div></div>`);
  assert.ok(unnamed.html.includes(short));
  assert.match(unnamed.warnings[0], /other text too/);
});

Deno.test("a page that is still loading says so", () => {
  for (
    const page of [
      '<div id="root">Loading…</div>',
      "<noscript>You need to enable JavaScript to run this app.</noscript><div></div>",
      `<main><h1>Tea</h1><p>Wird geladen</p></main><footer>${LONG.repeat(3)}</footer>`,
      `<div id="app">Please wait</div><div>${LONG.repeat(3)}</div>`,
    ]
  ) assert.match(clip(`${page}<script src="/app.js"></script>`).warnings.join(), /scripts/, page);
  const notice = clip("<p>The loading dock is shut today.</p>");
  assert.deepEqual([notice.html, notice.warnings], [
    "<p>The loading dock is shut today.</p>",
    ["No article was found, so the whole page was saved."],
  ]);
});

Deno.test("a title loses its marks without width, but not those that spell something", () => {
  const titleOf = (title) => clip(articlePage("", { title })).title;
  assert.equal(titleOf("\ufeffGre\u200ben t\u00adea\u200d \u200eat\u2060 home"), "Green tea at home");
  for (const title of ["👩‍🍳 cooks", "می\u200cخواهم"]) assert.equal(titleOf(title), title);
});
