import assert from "node:assert/strict";
import { parseFragment, serialize } from "parse5";
import { extractArticle } from "../../../src/clipper/extract/article.ts";
import { seeded } from "../../support/random.ts";
import { articlePage, PROSE } from "../../support/web.ts";
import { wordsOf } from "../../support/web_pages.ts";

// Extraction fetches nothing, so this address is only ever text.
const BASE = "https://tea.example";
const extract = (page) => extractArticle(page, `${BASE}/blog/post`);
const markup = ({ parts }, variant = "stored") => parts.map((part) => part[variant] ?? part).join("");
const AROUND = `<p>${PROSE.repeat(2).trim()}</p>`;
const tex = (source) => `<span class="math-tex">${source}</span>`;
const code = (language, text) => `<pre><code class="language-${language}">${text}</code></pre>`;

const CASES = {
  "formats and headings": [
    '<h1 id="a">Leaves</h1><p style="color:red" onclick="a()"><b>Hot <em>and</em></b>\n <del>cold</del> H<sub>2</sub>O<br>x</p>',
    "<h2>Leaves</h2><p><strong>Hot <i>and</i></strong> <s>cold</s> H<sub>2</sub>O<br>x</p>",
  ],
  "links become absolute, and script links text": [
    '<p><a href="../a?b=1&c=2">one</a> <a href="#top">two</a> <a href=" JaVa\tscript:a()">three</a></p>',
    `<p><a href="${BASE}/a?b=1&amp;c=2">one</a> <a href="${BASE}/blog/post#top">two</a> three</p>`,
  ],
  "lists": [
    '<ol start="3"><li><p>Boil</p><ul><li>Fresh</li></ul></li><li>Pour</li><ul><li>Slowly</li></ul></ol>',
    '<ol start="3"><li>Boil<ul><li>Fresh</li></ul></li><li>Pour<ul><li>Slowly</li></ul></li></ol>',
  ],
  "a table with spans and a caption": [
    '<table><caption>Times</caption><tr><th colspan="2">Tea</th><tr><td>Assam<td>4 min</table>',
    '<figure class="table"><table><thead><tr><th colspan="2">Tea</th></tr></thead><tbody><tr><td>Assam</td><td>4 min</td>' +
    "</tr></tbody></table><figcaption>Times</figcaption></figure>",
  ],
  "highlighted code keeps its comments, spaces and language": [
    '<div class="language-python"><pre><span class="lineno">1</span><span class="comment"># brew</span>\nif a &lt; b:\n    pour()</pre></div>',
    code("text-x-python", "# brew\nif a &lt; b:\n    pour()"),
  ],
  "code with an element for each line": [
    "<pre><div>one</div><div>two<br>three</div></pre>",
    code("text-x-trilium-auto", "one\ntwo\nthree"),
  ],
  "KaTeX": [
    '<p>So <span class="katex"><span class="katex-mathml"><math><semantics><mi>a</mi><annotation encoding="application/x-tex">' +
    'a&lt;b</annotation></semantics></math></span><span class="katex-html" aria-hidden="true">a</span></span>.</p>',
    `<p>So ${tex("\\(a&lt;b\\)")}.</p>`,
  ],
  "MathJax scripts": ['<p><script type="math/tex; mode=display">x^2</script></p>', `<p>${tex("\\[x^2\\]")}</p>`],
  "MediaWiki maths": [
    '<p><span class="mwe-math-element"><span style="display: none;"><math alttext="\\pi r"></math></span><img src="/m.svg"></span></p>',
    `<p>${tex("\\(\\pi r\\)")}</p>`,
  ],
  "plain MathML": [
    '<p><math display="block"><mfrac><msqrt><mi>x</mi></msqrt><msup><mi>y</mi><mn>2</mn></msup></mfrac><mo>%</mo></math></p>',
    `<p>${tex("\\[\\frac{\\sqrt{x}}{y^{2}} \\%\\]")}</p>`,
  ],
  "TeX that the page typesets in the browser": [
    '<script src="/mathjax.js"></script><p>If \\(a &lt; b\\) then $$c$$, not <code>\\(d\\)</code></p>',
    `<p>If ${tex("\\(a &lt; b\\)")} then ${tex("\\[c\\]")}, not <code>\\(d\\)</code></p>`,
  ],
  "the same delimiters on any other page": ["<p>Rated $$ to $$$</p>", "<p>Rated $$ to $$$</p>"],
  "a figure": [
    '<figure><a href="/big.png"><img alt="A pot" width="80" src="pot.png"></a><figcaption><p>A <i>pot</i></p></figcaption></figure>',
    `<figure class="image"><a href="${BASE}/big.png"><img src="${BASE}/blog/pot.png" alt="A pot" width="80"></a>` +
    "<figcaption>A <i>pot</i></figcaption></figure>",
  ],
  "lazy images": [
    '<p><img src="/blank.gif" width="1" data-src="/a"><img src="/s" srcset="/w_400,q_8/b 400w,/w_1600,q_8/b 1600w, /c 4000w">' +
    '<picture><source srcset="/d.webp"><img></picture><img src="/pixel.gif" width="1" height="1"></p>',
    `<p><img src="${BASE}/a"><img src="${BASE}/w_1600,q_8/b"><img src="${BASE}/d.webp"></p>`,
  ],
  "an image that only noscript has": [
    '<p><img src="data:image/gif;base64,R0lGODlhAQABAAAAACw="><noscript><img src="/e.png"></noscript></p>',
    `<p><img src="${BASE}/e.png"></p>`,
  ],
  "a player": ['<p><video><source src="/a.mp4"></video></p>', `<p><a href="${BASE}/a.mp4">Video</a></p>`],
};

for (const [name, [source, expected]] of Object.entries(CASES)) {
  Deno.test(`article markup: ${name}`, () => {
    assert.equal(markup(extract(articlePage(source))).replaceAll(AROUND, ""), expected);
  });
}

Deno.test("a figure whose image is missing keeps a link and its caption", () => {
  assert.equal(
    markup(extract(articlePage(CASES["a figure"][0])), "missing").replaceAll(AROUND, ""),
    `<p><a href="${BASE}/blog/pot.png" title="A pot">Image</a></p><p>A <i>pot</i></p>`,
  );
});

Deno.test("the published day is the publisher's, and absent when it is ambiguous", () => {
  for (
    const [written, day] of [
      ["2024-03-04T23:30:00-08:00", "2024-03-04"],
      ["2024/03/04", "2024-03-04"],
      ["March 4, 2024", "2024-03-04"],
      ["Mon, 04 Mar 2024 23:00:00 -0800", "2024-03-04"],
      ["03/04/2024", undefined],
      ["2024-13-45", undefined],
    ]
  ) {
    const head = `<meta property="article:published_time" content="${written}">`;
    assert.equal(extract(articlePage("", { head })).publishedDate, day, written);
  }
});

Deno.test("an article that the strict reading takes for a sidebar is found by a laxer one", () => {
  const article = extract(`<div class="sidebar"><p>${PROSE.repeat(4)}</p></div>`);
  assert.deepEqual(article.warnings, []);
  assert.equal(markup(article), `<p>${PROSE.repeat(4).trim()}</p>`);
});

Deno.test("a page that would fill the memory is refused", () => {
  assert.throws(() => extract("<br>".repeat(100_001)), /more than 100,000 elements/);
  assert.throws(() => extract("<div>".repeat(600)), /nested more than 512 deep/);
  assert.throws(() => extract(`<p><b title="${"a".repeat(100_000)}">${"<p>x".repeat(1000)}`), /more attributes/);
  assert.throws(() => extract("<br a b c d e f g>".repeat(43_000)), /more attributes/);
  assert.throws(() => extract(`<script src="katex.js"></script><p>${"$$a$$ ".repeat(20_001)}`), /more formulas/);
  assert.throws(() => extract(`<math><mrow><mi>${"\\".repeat(500_000)}`), /more formulas/);
  const longLinks = `<base href="${BASE}/${"a".repeat(4000)}/">${'<p><a href="b">word</a></p>'.repeat(3000)}`;
  assert.throws(() => extract(longLinks), /larger than 10 MB/);
});

const TAGS =
  "p h2 h3 strong i u s sub sup code kbd a br hr img pre span blockquote ul ol li figure figcaption table thead tbody tr th td " +
  "h4 aside details summary";
const ATTRIBUTES = /^(href|src|alt|title|width|height|colspan|rowspan|start|class)$/;
const SOUP = [
  ..."p div b i a h1 h3 ul ol li table tr td th caption figure figcaption blockquote code svg math script style noscript template iframe form"
    .concat(" aside details summary section").split(" ").flatMap((tag) => [`<${tag}>`, `</${tag}>`]),
  '<a href="#root/abc">',
  '<a href="/x?attachmentId=abc">',
  '<a href="javascript:a()">',
  '<a href="data:text/html;base64,AA">',
  '<a class="reference-link" href="/api/attachments/abc/download">',
  '<img src="x" onerror="a()">',
  "<br>",
  "<pre>x</pre>",
  `<img alt=" src='/y' &quot;" src="/z.png">`,
  '<img src="file:///notes.png">',
  '<span class="math-tex">',
  "<!--",
  "-->",
  '<section class="include-note" data-note-id="abc">',
  'src="api/attachments/abc/image/a"',
  'href="#root/abc"',
  "&lt;script&gt;",
  "word ",
  "tea ",
  PROSE,
];

function* elementsOf(node) {
  for (const child of node.childNodes ?? []) {
    if (child.tagName) yield child;
    yield* elementsOf(child);
  }
}

Deno.test("any tag soup becomes well-formed markup that runs nothing and refers to no note", () => {
  const random = seeded(11);
  for (let round = 0; round < 400; round++) {
    const source = random.many(3, 40, () => random.pick(SOUP)).join("");
    const article = extract(source);
    for (const variant of ["stored", "missing"]) {
      const html = markup(article, variant);
      const tree = parseFragment(html);
      const tags = (text) => text.match(/<\/?\w+/g);
      assert.deepEqual(tags(serialize(tree)), tags(html), source);
      for (const { tagName, attrs } of elementsOf(tree)) {
        assert.ok(TAGS.split(" ").includes(tagName) && (variant === "stored" || tagName !== "img"), source);
        for (const { name, value } of attrs) {
          assert.match(name, ATTRIBUTES, source);
          if (name === "href" || name === "src") assert.ok(value.startsWith(`${BASE}/`), source);
          if (name === "class") assert.match(value, /^(image|table|math-tex|admonition note|language-[\w-]+)$/, source);
        }
      }
      assert.doesNotMatch(html, /href="[^"]*(#root|attachmentId=|api\/attachments)|src="[^"]*api\/|src='/, source);
    }
  }
});

Deno.test("a page without an article keeps every word, in order", () => {
  const random = seeded(12);
  const tags = "p div b a ul li table tr td blockquote figure h2 pre dl dt".split(" ");
  for (let round = 0; round < 200; round++) {
    const source = random.many(1, 20, (index) => `<${random.chance(0.3) ? "/" : ""}${random.pick(tags)}> w${index} `)
      .join("");
    const article = extract(source);
    assert.deepEqual(wordsOf(markup(article)), wordsOf(source), source);
    assert.match(article.warnings[0], /No article was found/);
  }
});
