// How much of an article the clipper keeps, on manuals whose markup says exactly where the article is. It only extracts,
// so nothing is fetched. Usage: deno run --allow-read bench/clipper_accuracy.ts [FOLDER, by default /usr/share]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extractArticle } from "../src/clipper/extract/article.ts";
import { toDocument } from "../src/clipper/extract/dom.ts";
import { hasSavedPages, savedPages, wordF1, wordsOf } from "../tests/support/web_pages.ts";

const PAGES_EACH = 25;
const LARGEST_PAGE = 300_000;
/** Each manual's folder, its article, and the navigation inside that. */
const MANUALS = {
  "Python (Sphinx)": ["doc/python3.11/html/library", "div.body", ".toctree-wrapper"],
  "PostgreSQL (DocBook)": ["doc/postgresql-doc-15/html", "body", ".navheader, .navfooter, .toc"],
  "Git (AsciiDoc)": ["doc/git-doc", "body", "#footer, #toc"],
  "MkDocs": ["doc/mkdocs/html/user-guide", "[role=main]", "nav"],
  "Node.js": ["doc/nodejs/api", "#apicontent", "button"],
  "Django (Sphinx)": ["doc/python-django-doc/html/topics", "#yui-main", ".toctree-wrapper"],
  "Apache httpd": ["doc/apache2-doc/manual/en/mod", "#page-content", "#quickview, .toplang, .top"],
  "Debian Handbook (Publican)": ["doc/debian-handbook/html/en-US", "body", "#banner, #title, .docnav, .toc"],
};
const PARTS = {
  headings: "h2, h3, h4, h5, h6",
  asides: "aside:not(.footnote, .footnote-list), .admonition, .admonitionblock, div.note, div.tip, div.warning, " +
    "div.caution, div.sidebar, .api_stability",
  footnotes: "aside.footnote, div.footnote, .reference-text",
  code: "pre",
};
const letters = (html) => wordsOf(html).join("");

/** Evenly spread over the folder, each with the element that holds its article. */
function manualPages(root, [folder, article, navigation]) {
  if (!existsSync(`${root}/${folder}`)) return [];
  const pages = readdirSync(`${root}/${folder}`).filter((name) => name.endsWith(".html")).sort()
    .map((name) => readFileSync(`${root}/${folder}/${name}`, "utf8")).filter((html) => html.length <= LARGEST_PAGE);
  return pages.filter((_, index) => index % Math.ceil(pages.length / PAGES_EACH) === 0).flatMap((source) => {
    const expected = toDocument(source).querySelector(article);
    for (const extra of expected?.querySelectorAll(`${navigation}, script, style`) ?? []) extra.remove();
    return expected ? [{ source, expected }] : [];
  });
}

/** A part is kept if all its letters and digits are in the note, in one run; a heading must still be a heading. */
function score({ source, expected }) {
  const { title, parts } = extractArticle(source, "http://127.0.0.1/page.html");
  const note = parts.map((part) => part.stored ?? part).join("");
  const text = letters(note);
  const headings = [title, ...note.match(/<(h\d)>.*?<\/\1>/gs) ?? []].map(letters).join(" ");
  const kept = Object.entries(PARTS).map(([kind, selector]) =>
    expected.querySelectorAll(selector).map((element) => letters(element.innerHTML)).filter(Boolean)
      .map((part) => (kind === "headings" ? headings : text).includes(part))
  );
  return { f1: wordF1(note, expected.innerHTML), kept };
}

function summary(scores) {
  return {
    pages: scores.length,
    "mean F1": (scores.reduce((sum, { f1 }) => sum + f1, 0) / scores.length).toFixed(3),
    "F1 >= 0.99": scores.filter(({ f1 }) => f1 >= 0.99).length,
    ...Object.fromEntries(
      Object.keys(PARTS).map((kind, index) => {
        const all = scores.flatMap(({ kept }) => kept[index]);
        return [kind, `${all.filter(Boolean).length}/${all.length}`];
      }),
    ),
  };
}

const manuals = Object.entries(MANUALS)
  .map(([name, manual]) => [name, manualPages(Deno.args[0] ?? "/usr/share", manual).map(score)]);
const saved = (hasSavedPages ? savedPages("127.0.0.1") : [])
  .map(({ source, expected }) => score({ source, expected: toDocument(expected).body }));
const rows = [...manuals, ["All manuals", manuals.flatMap(([, scores]) => scores)], [
  "Readability's test pages",
  saved,
]];
// deno-lint-ignore no-console
console.table(Object.fromEntries(rows.filter(([, all]) => all.length > 0).map(([name, all]) => [name, summary(all)])));
