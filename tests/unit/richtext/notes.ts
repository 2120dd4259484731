// Notes for the property tests: generated ones, and Trilium's own help pages where a copy lies beside the repository.
import { seeded } from "../../support/random.ts";

const SHARED = new URL("../../../../shared/trilium/notes/", import.meta.url);

export function realNotes() {
  try {
    return [...Deno.readDirSync(SHARED)].map(({ name }) => name).sort()
      .map((name) => Deno.readTextFileSync(new URL(name, SHARED)));
  } catch {
    return [];
  }
}

export const todo = (text, done = false, rest = "") =>
  `<li><label class="todo-list__label"><input type="checkbox"${done ? ' checked="checked"' : ""} disabled="disabled">` +
  `<span class="todo-list__label__description">${text}</span></label>${rest}</li>`;

export const footnoteMark = (index, id) =>
  `<span class="footnote-reference" data-footnote-reference="" data-footnote-index="${index}" data-footnote-id="${id}" ` +
  `role="doc-noteref" id="fnref${id}"><sup><a href="#fn${id}">[${index}]</a></sup></span>`;

export const footnoteList = (index, id, content) =>
  `<ol class="footnote-section footnotes" data-footnote-section="" role="doc-endnotes"><li class="footnote-item" ` +
  `data-footnote-item="" data-footnote-index="${index}" data-footnote-id="${id}" role="doc-endnote" id="fn${id}">` +
  `<span class="footnote-back-link" data-footnote-back-link="" data-footnote-id="${id}"><sup><strong>` +
  `<a href="#fnref${id}">^</a></strong></sup></span><div class="footnote-content" data-footnote-content="">${content}` +
  `</div></li></ol>`;

const AWKWARD = [
  ...String.raw`== === [/] [-] [!info] C:\a\_b \\nas\a a\b\ __init__.py {mention} {card}`.split(" "),
  ...'* ** _ __ ` `` ``` ~ ~~ ~~~ $ $$ $5 5$ [ ] ( ) [x] [^1] [^a]: [a]: [!TIP] ! ![[a]] { {plain} {1x1} | # ## - + --- = 1. 2) \\ " : . , é 日本 😀'
    .split(" "),
  ..."&amp; &lt; &gt; &amp;amp; &lt;b&gt; &lt;/b&gt; &lt;div&gt; Array&lt;string&gt; &lt;!-- a_b &nbsp; &#39; &emsp;"
    .split(" "),
];

/** A note in which every word of the form `w123x` occurs once. A sloppy one also has broken and unknown markup. */
export function generatedNote(seed, { sloppy = seed % 2 === 1 } = {}) {
  const { pick, chance, many, int } = seeded(seed);
  let counter = 0;
  const word = () => `w${++counter}x`;
  const end = (tag) => sloppy && chance(0.15) ? "" : `</${tag}>`;
  const layout = () => chance(0.2) ? pick(["\n", "\r\n  ", " "]) : "";
  const space = () => pick([" ", " ", " ", " ", "", "&nbsp;", "\n  ", "&nbsp; "]);
  const text = () =>
    many(1, 3, () => chance(0.25) ? pick(AWKWARD) : word()).reduce((all, next) => all + space() + next);
  const wrap = (tag, attributes, depth) =>
    `<${tag}${attributes}>${chance(0.1) ? " " : ""}${inline(depth + 1, tag === "a")}${chance(0.1) ? " " : ""}</${tag}>`;
  let inLink = false;
  const inline = (depth = 0, link = false) => {
    const outer = inLink;
    inLink ||= link;
    const parts = many(1, depth ? 2 : 4, () =>
      depth > 2 || chance(0.55) ? text() : pick([
        () => wrap(pick(["strong", "b", "i", "em", "s", "u", "kbd", "sup"]), "", depth),
        () => wrap(pick(["strong", "em"]), "", depth),
        () => wrap("span", ' style="color:hsl(0,75%,60%);"', depth),
        () =>
          inLink ? text() : wrap(
            "a",
            pick([
              ' href="https://a.test/b_(c)?d&amp;e"',
              ' href="#root/a b"',
              ' class="reference-link" href="#root/abc"',
              ' target="_blank" href="/"',
            ]),
            depth,
          ),
        () => `<code spellcheck="false">${text()}</code>`,
        () =>
          `<span class="math-tex">${pick([`\\(${word()}^2\\)`, `\\[ a_1 * ${text()} \\]`, `\\(${text()}\\)`])}</span>`,
        () =>
          pick([
            "<br>",
            "<br>",
            '<img src="a.png">',
            '<img style="aspect-ratio:8/6;" src="a b.png" alt="[a]" width="8" height="6">',
            '<img src="a.png" width="9">',
          ]),
        () => inLink ? text() : footnoteMark(1, "k1"),
        () =>
          sloppy
            ? pick([
              "<!-- a\n| b -->",
              "</b>",
              "<b></b>",
              `<x-y>${text()}</x-y>`,
              `<i>${text()}`,
              "<svg><g/></svg>",
              "a < b & c",
            ])
            : text(),
      ])());
    inLink = outer;
    return parts.reduce((all, next) => all + space() + next);
  };
  const item = (depth) =>
    `<li${chance(0.5) ? ` data-list-item-id="e${++counter}"` : ""}>${chance(0.8) ? inline() : ""}${
      chance(0.3) ? blocks(depth + 1) : ""
    }${end("li")}${layout()}`;
  const table = (depth, merged) => {
    const columns = int(1, 3);
    const cell = (tag) =>
      `<${tag}${merged && chance(0.3) ? ' colspan="2"' : ""}>${
        merged && chance(0.3) ? blocks(depth + 1) : chance(0.1) ? "&nbsp;" : inline(1)
      }${end(tag)}`;
    const row = (tag) => `<tr>${many(columns, columns, () => cell(tag)).join(layout())}${end("tr")}`;
    const body = many(1, 3, () => row("td")).join(layout());
    const html = `<table>${
      chance(0.6) ? `<thead>${row("th")}</thead><tbody>${body}</tbody>` : chance(0.5) ? `<tbody>${body}</tbody>` : body
    }</table>`;
    return chance(0.7) ? `<figure class="table">${html}</figure>` : html;
  };
  const block = (depth) =>
    depth > 2 || chance(0.3) ? `<p>${layout()}${inline()}${layout()}${end("p")}` : pick([
      (level = int(2, 4)) => `<h${level}${chance(0.2) ? ' style="text-align:center;"' : ""}>${inline(1)}</h${level}>`,
      (tag = pick(["ul", "ol"])) =>
        `<${tag}${pick(["", "", "", ' start="3"'])}>${many(1, 3, () => item(depth)).join("")}</${tag}>`,
      () =>
        `<ul class="todo-list">${
          many(1, 3, () => todo(`${word()} ${inline(1)}`, chance(0.5), chance(0.2) ? blocks(depth + 1) : "")).join("")
        }</ul>`,
      () => `<blockquote>${blocks(depth + 1)}</blockquote>`,
      () => `<aside class="admonition tip">${blocks(depth + 1)}</aside>`,
      () =>
        `<pre><code class="language-text-x-python">${
          many(1, 4, () => pick(["", "  ", "\t"]) + text()).join(pick(["\n", "\n\n", "\r\n"]))
        }</code></pre>`,
      () => table(depth, chance(0.4)),
      () =>
        `<figure class="image${pick(["", ' image_resized" style="width:40%;'])}"><img src="a.png">${
          chance(0.5) ? `<figcaption>${inline(1)}</figcaption>` : ""
        }</figure>`,
      () => `<p style="margin-left:40px;">${inline()}</p>`,
      () =>
        pick([
          "<hr>",
          "<p>&nbsp;</p>",
          '<section class="include-note" data-note-id="abc" data-box-size="small">&nbsp;</section>',
        ]),
      () => `<details><summary>${inline(1)}</summary>${blocks(depth + 1)}</details>`,
      () =>
        sloppy
          ? pick([inline, () =>
            `<div>${blocks(depth + 1)}${end("div")}`, () =>
            `<x-box>${blocks(depth + 1)}</x-box>`, () =>
            "</div>", () =>
            `<pre>${text()}\n\n<b>${word()}</b></pre>`])()
          : "",
    ])();
  const blocks = (depth) => many(1, depth ? 2 : 6, () => block(depth) + layout()).join("");
  const html = blocks(0);
  return html + (html.includes("footnote") ? footnoteList(1, "k1", `<p>${word()} ${text()}</p>`) : "");
}
