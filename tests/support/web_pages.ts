import { existsSync, readdirSync, readFileSync } from "node:fs";
import { parse } from "parse5";

/** Mozilla's Readability test pages, kept beside the repository and not in it. */
const FOLDER = new URL("../../../shared/pages/", import.meta.url);

export const hasSavedPages = existsSync(FOLDER);

/** Each saved page, with every absolute address in it pointed at `host`. */
export function savedPages(host) {
  const read = (name, file) => readFileSync(new URL(`${name}/${file}`, FOLDER), "utf8");
  // Only where a value starts or a srcset goes on, so that addresses in the visible text stay as they are.
  const local = (html) =>
    html.replace(/<[a-z][^<>]*>/gi, (tag) => tag.replace(/(?<=["'=,(\s])(https?:)?\/\/(?=\w)/gi, `http://${host}/`));
  return readdirSync(FOLDER).map((name) => ({
    name,
    source: local(read(name, "source.html")),
    expected: read(name, "expected.html"),
  }));
}

const INLINE = /^(a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|time|tt|u|var)$/;

function textOf(node) {
  if (node.nodeName === "#text") return node.value;
  const text = (node.childNodes ?? []).map(textOf).join("");
  return INLINE.test(node.nodeName) ? text : ` ${text} `;
}

/** The words that a reader sees, in lower case. */
export function wordsOf(html) {
  return textOf(parse(html)).toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The harmonic mean of precision and recall over the two bags of words. */
export function wordF1(actualHtml, expectedHtml) {
  const [actual, expected] = [wordsOf(actualHtml), wordsOf(expectedHtml)];
  const unmatched = Map.groupBy(expected, (word) => word);
  const shared = actual.filter((word) => unmatched.get(word)?.pop() !== undefined).length;
  return 2 * shared / (actual.length + expected.length);
}
