// How much of an article the clipper keeps, on manuals whose markup says exactly where the article is. It only extracts,
// so nothing is fetched. Usage: deno run --allow-read bench/clipper_accuracy.ts [FOLDER, by default /usr/share]
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extractArticle } from "../src/clipper/extract/article.ts";
import { toDocument } from "../src/clipper/extract/dom.ts";
import { wordF1, wordsOf } from "../tests/support/web_pages.ts";

const PAGES_EACH = 25;
const LARGEST_PAGE = 300_000;
/** Each manual's folder, its article, and the navigation inside that. */
export const MANUALS = {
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
  footnotes: "aside.footnote, div.footnote, .footnote-definition",
  code: "pre",
};
const letters = (html) => wordsOf(html).join("");

export function pagesOf(root, folder, offset = 0) {
  if (!existsSync(`${root}/${folder}`)) return [];
  const pages = readdirSync(`${root}/${folder}`).filter((name) => name.endsWith(".html")).sort()
    .map((name) => ({ name, html: readFileSync(`${root}/${folder}/${name}`, "utf8") }))
    .filter(({ html }) => html.length <= LARGEST_PAGE);
  const step = Math.ceil(pages.length / PAGES_EACH);
  return pages.filter((_, index) => (index + offset) % step === 0);
}

/** A part is kept if all its letters and digits are in the note, in one run; a heading must still be a heading. */
export function score(html, [, article, navigation], extract = extractArticle) {
  const expected = toDocument(html).querySelector(article);
  if (!expected) return undefined;
  for (const extra of expected.querySelectorAll(`${navigation}, script, style`)) extra.remove();
  const { title, parts, warnings } = extract(html, "http://127.0.0.1/page.html");
  const note = parts.map((part) => part.stored ?? part).join("");
  const text = letters(note);
  const headings = [title, ...note.match(/<(h\d)>.*?<\/\1>/gs) ?? []].map(letters).join(" ");
  const kinds = Object.entries(PARTS).map(([kind, selector]) => {
    const all = expected.querySelectorAll(selector).map((element) => letters(element.innerHTML)).filter(Boolean);
    return { kind, all, lost: all.filter((part) => !(kind === "headings" ? headings : text).includes(part)) };
  });
  return { f1: wordF1(note, expected.innerHTML), kinds, warnings };
}

export function report(root, { extract = extractArticle, offset = 0 } = {}) {
  const rows = {};
  const everything = [];
  const summary = (scores) => ({
    pages: scores.length,
    F1: (scores.reduce((sum, { f1 }) => sum + f1, 0) / scores.length).toFixed(3),
    ...Object.fromEntries(
      Object.keys(PARTS).map((kind, index) => {
        const count = (list) => scores.reduce((sum, { kinds }) => sum + kinds[index][list].length, 0);
        return [kind, `${count("all") - count("lost")}/${count("all")}`];
      }),
    ),
  });
  for (const [name, manual] of Object.entries(MANUALS)) {
    const scores = pagesOf(root, manual[0], offset).flatMap(({ html }) => score(html, manual, extract) ?? []);
    if (scores.length > 0) rows[name] = summary(scores);
    everything.push(...scores);
  }
  // deno-lint-ignore no-console
  console.table({ ...rows, All: summary(everything) });
}

if (import.meta.main) report(Deno.args[0] ?? "/usr/share");
