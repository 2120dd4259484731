// The guard reads tokens only. These properties hold it to a whole HTML parser, and to Trilium's own patterns.
import assert from "node:assert/strict";
import { parseFragment } from "parse5";
import {
  escapeStrayAddresses,
  isActiveSvg,
  newActiveContent,
  newImages,
  newlyRewritten,
  replaceImages,
  tagsOf,
} from "../../../src/richtext/mod.ts";
import { isStoredImage, unstoredImagesIn } from "../../../src/richtext/guard/references.ts";
import { escapeHtml } from "../../../src/lib/text.ts";
import { seeded } from "../../support/random.ts";

// Nothing here is saved or fetched, and the addresses name no host.
const PIECES = [
  ..."<p> </p> <b <a <img <svg> </svg> <math> <mi> <table> <select> <template> <foreignObject> <desc> </b".split(" "),
  ..."> > > /> < / = ' ' \" \" <!-- --> --!> <![CDATA[ ]]> <? <!x </figure> text &quot; &lt;".split(" "),
  ...[
    " ",
    " ",
    "\n",
    "\r\n",
    "\0",
    "😀",
    " title=",
    ' title="',
    " title='",
    '<figure class="image">',
    '<figure class="image ',
  ],
  ...['href="', ' href="', 'src="', ' src="', "#root", "#root", "/api/images/", "attachmentId=a"],
  ...['<img src="a.png">', " src='b.png'", '<image src="c.png">', '<img src="api/images/id/a.png">'],
  ...["<script>", "</script>", "<style>", "</style>", "<title>", "<noscript>", " onclick=f", "/onload='f'"],
  ...[' href="javascript:f"', " href=java&#9;script:f", "<p onclick=f>"],
];

function* elementsOf(node) {
  if (node.tagName) yield node;
  for (const child of (node.content ?? node).childNodes ?? []) yield* elementsOf(child);
}

const runs = (html) =>
  elementsOf(parseFragment(html)).some(({ tagName, attrs }) =>
    tagName === "script" ||
    attrs.some(({ name, value }) =>
      /^on/.test(name) || (name === "href" && /^javascript:/.test(value.replace(/\s/g, "")))
    )
  );

const fetched = (html) =>
  [...html.matchAll(/<img[^>]*?\ssrc=['"]([^'">]+)['"]/gi)].map(([, src]) => src).filter((src) =>
    !src.includes("api/images/")
  );

const asTriliumStores = (html) =>
  html.replace(/src="[^"]*\/api\/images\//g, 'src="api/images/').replace(/href="[^"]*#root/g, 'href="#root')
    .replace(/href="[^"]+attachmentId=a[^"]*"/g, 'href="#root/n?attachmentId=b"');

const active = (html, before = "") => newActiveContent(html, tagsOf(html), before);
const escaped = (html) => escapeStrayAddresses(html, tagsOf(html), "");
const linked = (html, before = "") => replaceImages(html, newImages(tagsOf(html), before), new Map());
const isRefused = (html, before = "") =>
  Boolean(active(html, before) ?? newlyRewritten(html, tagsOf(html), before)) ||
  unstoredImagesIn(html).difference(unstoredImagesIn(before)).size > 0;

function* soups(seed, count) {
  const random = seeded(seed);
  while (count-- > 0) yield random.many(2, 12, () => random.pick(PIECES)).join("");
}

Deno.test("whatever a browser would run is found", () => {
  let running = 0;
  for (const html of soups(1, 15_000)) {
    if (!runs(html)) continue;
    running++;
    assert.ok(active(html), html);
  }
  assert.ok(running > 1_000);
});

Deno.test("what is let through neither runs nor is fetched, also after Trilium has rewritten it", () => {
  let accepted = 0;
  for (const html of soups(2, 30_000)) {
    const sent = linked(escaped(html));
    if (isRefused(sent)) continue;
    accepted++;
    for (const stored of [sent, asTriliumStores(sent)]) {
      assert.deepEqual([runs(stored), fetched(stored)], [false, []], html);
    }
  }
  assert.ok(accepted > 10_000);
});

Deno.test("a rewrite that reaches into a comment or a tag is found wherever it starts", () => {
  const random = seeded(3);
  const noise = () => random.many(0, 2, () => random.pick(PIECES)).join("");
  const hidden = ["<!-- #root<script>-->", "<b title='#root<script>'>", "x=#root/onclick=f>", " x#root='y onclick=f'>"];
  let harmful = 0;
  for (let round = 0; round < 10_000; round++) {
    const html = `${noise()}${random.pick(["", "<p a=", '<p a="', "</p a='"])}href="${noise()}${random.pick(hidden)}`;
    if (runs(html) || !runs(asTriliumStores(html))) continue;
    harmful++;
    assert.ok(isRefused(html), html);
  }
  assert.ok(harmful > 1_000);
});

Deno.test("what a note already holds is left alone", () => {
  for (const before of soups(4, 5_000)) {
    const html = `<p>new</p>${before}`;
    assert.ok(!isRefused(html, before), before);
  }
});

Deno.test("any text in a code block is let through, and stored as it reads", () => {
  for (const text of soups(5, 5_000)) {
    const html = `<pre><code>${escapeHtml(text)}</code></pre>`;
    const sent = linked(escaped(html));
    assert.ok(!isRefused(sent), text);
    assert.equal(asTriliumStores(sent).replaceAll("&quot;", '"'), html);
  }
});

Deno.test("only Trilium's own spelling of an address counts as a stored image", () => {
  for (const src of ["api/images/id/a.png", "api/attachments/id/image/a%20b.png"]) assert.ok(isStoredImage(src), src);
  for (const src of ["API/IMAGES/id/a.png", "api/images/id/../x", "api/images/id/%2E%2e", "x/api/images/id/a.png"]) {
    assert.ok(!isStoredImage(src), src);
  }
});

Deno.test("an SVG is active however its script is spelt", () => {
  for (
    const svg of [
      "<svg><script/></svg>",
      "<svg><é:script/></svg>",
      "<svg\nonload = 'f'/>",
      '<svg><a href="java&#10;script:f"/></svg>',
      '<svg><handler type="application/ecmascript">f()</handler></svg>',
      '<svg><foreignObject><meta http-equiv="refresh"/></foreignObject></svg>',
      '<svg><set attributeName="onclick" to="f()"/></svg>',
      '<svg><a href="j a&#118;ascript&colon;f()"/></svg>',
      "<svg onload=f()>",
      "<svg><\0s\0cript>",
      '<!DOCTYPE svg [<!ATTLIST svg onload CDATA "f">]><svg/>',
      '<!DOCTYPE svg [<!ENTITY a "script">]><svg><a href="java&a;:f"/></svg>',
    ]
  ) assert.ok(isActiveSvg(svg), svg);
  const drawn = '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;"><text>on = 1</text></svg>';
  assert.ok(!isActiveSvg(drawn));
});
