import { UserError } from "../../lib/errors.ts";
import { PAGE_BYTES, PAGE_FORMULAS } from "../limits.ts";
import { attribute, type DomDocument, type DomElement, type DomNode, isElement, isText } from "./dom.ts";
import { texOf } from "./mathml.ts";

export const MATH_CLASS = "math-tex";

/** What KaTeX, MathJax and MediaWiki put around a formula, together with its drawn copy. */
const WRAPPER = ".katex-display, .katex, mjx-container, .mwe-math-element";
const DELIMITED = /(\\\(.{1,4000}?\\\)|\\\[.{1,4000}?\\\]|\$\$.{1,4000}?\$\$)/s;

/** Turns each formula into the editor's span of TeX. Readability would drop them as scripts or hidden text. */
export function markMaths(document: DomDocument): void {
  const typesetInBrowser = document.querySelectorAll("script, link").some((element) =>
    /mathjax|katex/i.test(attribute(element, "src") + attribute(element, "href") + element.textContent.slice(0, 500))
  );

  for (const script of document.querySelectorAll('script[type^="math/tex"]')) {
    while (/\bMathJax/.test(attribute(script.previousElementSibling, "class"))) script.previousElementSibling!.remove();
    script.replaceWith(formula(document, script.textContent, attribute(script, "type").includes("display")));
  }
  for (const math of document.querySelectorAll("math")) {
    const tex = math.querySelector('annotation[encoding="application/x-tex"]')?.textContent ||
      attribute(math, "alttext") || texOf(math);
    const wrapper = math.closest(".katex-display") ?? math.closest(WRAPPER);
    const display = attribute(math, "display") === "block" || wrapper?.matches(".katex-display") === true;
    (wrapper ?? math).replaceWith(formula(document, tex, display));
  }
  // WordPress draws formulas on its server, and keeps the source as the alternative text.
  for (const image of document.querySelectorAll("img.latex[alt]")) {
    image.replaceWith(formula(document, attribute(image, "alt"), false));
  }
  // Elsewhere the same delimiters are prices, or a regular expression.
  if (typesetInBrowser) markDelimited(document, document.body);
}

function markDelimited(document: DomDocument, node: DomNode): void {
  if (isElement(node) && !node.matches(`pre, code, script, style, textarea, .${MATH_CLASS}`)) {
    for (const child of node.childNodes) markDelimited(document, child);
  } else if (isText(node)) {
    const pieces = node.textContent.split(DELIMITED);
    if (pieces.length === 1) return;
    for (const [index, piece] of pieces.entries()) {
      node.before(index % 2 ? formula(document, piece.slice(2, -2), !piece.startsWith("\\(")) : piece);
    }
    node.remove();
  }
}

const made = new WeakMap<DomDocument, { count: number; length: number }>();

function formula(document: DomDocument, tex: string, display: boolean): DomElement {
  // TeX can be ten times as long as the MathML that it is made from.
  const { count = 0, length = 0 } = made.get(document) ?? {};
  if (count >= PAGE_FORMULAS || length + tex.length > PAGE_BYTES) {
    throw new UserError("the page has more formulas than can be read");
  }
  made.set(document, { count: count + 1, length: length + tex.length });
  const span = document.createElement("span");
  span.setAttribute("class", MATH_CLASS);
  span.textContent = display ? `\\[${tex.trim()}\\]` : `\\(${tex.trim()}\\)`;
  return span;
}
