import { UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { languageOf } from "./code.ts";
import { attribute, type DomElement, type DomNode, isElement, isText, tagOf } from "./dom.ts";
import { Flow, type ImageSlot, type Mark, type Part } from "./flow.ts";
import { sourceOf } from "./images.ts";
import { escapeText, escapeValue, linkTag, resolve } from "./links.ts";
import { MATH_CLASS } from "./maths.ts";

const names = (list: string): Set<string> => new Set(list.split(" "));

const DROPPED = names(
  "script style template head title svg canvas object embed applet frameset noframes noembed xmp plaintext input " +
    "button select textarea datalist dialog map rp",
);
const BLOCKS = names(
  "p div section article main header footer nav aside address center form fieldset legend details summary hgroup " +
    "dl dt dd li figure figcaption caption tr td th",
);
const FORMATS = new Map(Object.entries({
  b: "strong",
  strong: "strong",
  dt: "strong",
  summary: "strong",
  i: "i",
  em: "i",
  cite: "i",
  dfn: "i",
  var: "i",
  u: "u",
  ins: "u",
  s: "s",
  del: "s",
  strike: "s",
  sub: "sub",
  sup: "sup",
  code: "code",
  tt: "code",
  samp: "code",
  kbd: "kbd",
}));
const WEB = /^https?:/;

interface Context {
  flow: Flow;
  marks: readonly Mark[];
  /** The tag that a line of text gets here. */
  line: string;
}

/**
 * Rewrites the content of `root` in the editor's own markup. Nothing is copied through: every tag is written here, and all
 * that comes from the page is escaped text, a number, or an address with a known scheme.
 */
export function sanitise(root: DomElement, base: string): Part[] {
  return new Writer(base).contents(root.childNodes, []).finish();
}

class Writer {
  readonly #base: string;
  #written = 0;

  constructor(base: string) {
    this.#base = base;
  }

  /** Absolute addresses and repeated formats can make a note far larger than its page. */
  readonly #countOutput = (characters: number): void => {
    this.#written += characters;
    if (this.#written > EDIT_BYTES) throw new UserError(`its note would be larger than ${formatBytes(EDIT_BYTES)}`);
  };

  contents(nodes: DomNode[], marks: readonly Mark[]): Flow {
    const flow = new Flow(this.#countOutput);
    for (const node of nodes) this.#node(node, { flow, marks, line: "p" });
    return flow;
  }

  #node(node: DomNode, context: Context): void {
    if (isElement(node)) return this.#element(node, context);
    if (!isText(node)) return;
    const text = node.textContent.replace(/[ \t\n\r\f\u00a0]+/g, " ");
    const words = text.replace(/^ | $/g, "");
    const { flow, marks, line } = context;
    if (text.startsWith(" ")) flow.space();
    if (words.trim()) flow.inline(escapeText(words), marks, line);
    if (text.endsWith(" ") || (words && !words.trim())) flow.space();
  }

  #element(element: DomElement, context: Context): void {
    const tag = tagOf(element);
    const { flow, marks } = context;
    if (DROPPED.has(tag) || element.getAttribute("hidden") !== null) return;
    if (tag === "br") return flow.lineBreak();
    if (tag === "hr") return flow.block(["<hr>"]);
    if (tag === "img") return this.#image(element, context);
    if (tag === "pre") return this.#code(element, flow);
    if (tag === "table") return this.#table(element, context);
    if (tag === "ul" || tag === "ol" || tag === "menu") return this.#list(element, context);
    if (tag === "iframe" || tag === "video" || tag === "audio") return this.#player(element, context);
    if (tag === "figure" && this.#figure(element, context)) return;
    if (tag === "blockquote") {
      const quoted = this.contents(element.childNodes, marks);
      if (!quoted.isEmpty) flow.block(["<blockquote>", ...quoted.finish(), "</blockquote>"]);
      return;
    }
    if (attribute(element, "class") === MATH_CLASS && /^\\[([].*\\[)\]]$/s.test(element.textContent.trim())) {
      const span = `<span class="${MATH_CLASS}">${escapeText(element.textContent.trim())}</span>`;
      return flow.inline(span, [], context.line);
    }

    // h1 becomes h2, because the note's title is the first level.
    const heading = /^h[1-6]$/.test(tag) ? tag.replace("1", "2") : undefined;
    const inner = { flow, marks: this.#marksInside(element, marks), line: heading ?? context.line };
    const isBlock = heading || BLOCKS.has(tag);
    if (isBlock) flow.endLine();
    for (const child of element.childNodes) this.#node(child, inner);
    if (isBlock) flow.endLine();
  }

  #marksInside(element: DomElement, marks: readonly Mark[]): readonly Mark[] {
    const format = FORMATS.get(tagOf(element));
    const href = tagOf(element) === "a" && resolve(attribute(element, "href"), this.#base, /^(https?|mailto|tel):/);
    const mark = href
      ? { open: linkTag(href), close: "</a>" }
      : format && { open: `<${format}>`, close: `</${format}>` };
    return mark && !marks.some(({ close }) => close === mark.close) ? [...marks, mark] : marks;
  }

  #code(pre: DomElement, flow: Flow): void {
    const code = escapeText(pre.textContent.replace(/^\n+/, "").trimEnd());
    this.#countOutput(code.length);
    if (code) flow.block([`<pre><code class="language-${languageOf(pre)}">${code}</code></pre>`]);
  }

  #list(list: DomElement, { flow, marks }: Context): void {
    // Whatever stands between two items, such as a nested list, belongs to the one before.
    const items: DomNode[][] = [[]];
    for (const child of list.childNodes) {
      if (isElement(child) && tagOf(child) === "li") items.push([]);
      items.at(-1)!.push(child);
    }
    const parts = items.map((nodes) => this.contents(nodes, marks)).filter((item) => !item.isEmpty)
      .flatMap((item) => ["<li>", ...item.finish({ bare: true }), "</li>"]);
    const tag = tagOf(list) === "ol" ? "ol" : "ul";
    if (parts.length > 0) flow.block([`<${tag}${numericAttributes(list, "start")}>`, ...parts, `</${tag}>`]);
  }

  #table(table: DomElement, context: Context): void {
    const { flow, marks } = context;
    const cellsOf = (row: DomElement): DomElement[] => row.children.filter((cell) => /^t[dh]$/.test(tagOf(cell)));
    const rows = table.children.flatMap((child) => tagOf(child) === "tr" ? [child] : child.children)
      .filter((row) => tagOf(row) === "tr" && cellsOf(row).length > 0);
    if (rows.length === 0) {
      for (const child of table.childNodes) this.#node(child, context);
      return;
    }
    const isHeader = (row: DomElement): boolean =>
      tagOf(row.parentElement!) === "thead" || cellsOf(row).every((cell) => tagOf(cell) === "th");
    const firstBodyRow = Math.max(0, rows.findIndex((row) => !isHeader(row)));
    const section = (tag: string, own: DomElement[]): Part[] =>
      own.length === 0 ? [] : [
        `<${tag}>`,
        ...own.flatMap((row) => [
          "<tr>",
          ...cellsOf(row).flatMap((cell) => [
            `<${tagOf(cell)}${numericAttributes(cell, "colspan", "rowspan")}>`,
            ...this.contents(cell.childNodes, marks).finish({ bare: true }),
            `</${tagOf(cell)}>`,
          ]),
          "</tr>",
        ]),
        `</${tag}>`,
      ];
    flow.block([
      '<figure class="table"><table>',
      ...section("thead", rows.slice(0, firstBodyRow)),
      ...section("tbody", rows.slice(firstBodyRow)),
      "</table>",
      ...this.#caption(table.children.filter((child) => tagOf(child) === "caption")),
      "</figure>",
    ]);
  }

  #caption(nodes: DomNode[]): Part[] {
    const parts = this.contents(nodes, []).finishAsLine();
    return parts.length > 0 ? ["<figcaption>", ...parts, "</figcaption>"] : [];
  }

  #slot(image: DomElement, marks: readonly Mark[]): ImageSlot | undefined {
    const src = resolve(sourceOf(image), this.#base, /^(https?:|data:image\/)/);
    if (!src) return undefined;
    const alt = attribute(image, "alt").replace(/\s+/g, " ");
    const link = marks.find(({ close }) => close === "</a>");
    // The address comes first, since Trilium takes the first thing in the tag that looks like one.
    const tag = `<img src="${escapeValue(src)}"${alt && ` alt="${escapeValue(alt)}"`}${
      numericAttributes(image, "width", "height")
    }>`;
    const stored = link ? link.open + tag + link.close : tag;
    // Alternative text mostly repeats the caption, so it stays out of the article's words.
    const missing = WEB.test(src) ? `${linkTag(src, alt)}Image</a>` : "";
    this.#countOutput(stored.length);
    return { src, stored, missing };
  }

  #image(image: DomElement, { flow, marks, line }: Context): void {
    const slot = this.#slot(image, marks);
    if (slot) flow.inline({ ...slot, missing: ` ${slot.missing} ` }, [], line);
  }

  /** Writes a figure of one image, with all its text as the caption. Any other figure is an ordinary block. */
  #figure(figure: DomElement, { flow, marks }: Context): boolean {
    const images = figure.querySelectorAll("img").filter(sourceOf);
    if (new Set(images.map(sourceOf)).size !== 1 || figure.querySelector("table, pre, blockquote, ul, ol")) {
      return false;
    }
    const anchor = images[0]!.closest("a");
    const slot = this.#slot(images[0]!, anchor ? this.#marksInside(anchor, marks) : marks);
    if (!slot) return false;
    for (const image of images) image.remove();
    const caption = this.contents(figure.childNodes, []).finishAsLine().join("");
    flow.block([{
      src: slot.src,
      stored: `<figure class="image">${slot.stored}${caption && `<figcaption>${caption}</figcaption>`}</figure>`,
      missing: [slot.missing, caption].filter(Boolean).map((line) => `<p>${line}</p>`).join(""),
    }]);
    return true;
  }

  /** A player would load from its site whenever the note is opened, so it becomes a link. */
  #player(player: DomElement, { flow, line }: Context): void {
    const src = resolve(attribute(player, "src") || attribute(player.querySelector("source"), "src"), this.#base, WEB);
    if (!src) return;
    flow.space();
    flow.inline(tagOf(player) === "audio" ? "Audio" : "Video", [{ open: linkTag(src), close: "</a>" }], line);
    flow.space();
  }
}

/** The wanted attributes as markup, leaving out any whose value is not a plain number. */
function numericAttributes(element: DomElement, ...wanted: string[]): string {
  return wanted.filter((name) => /^[1-9]\d{0,3}$/.test(attribute(element, name)))
    .map((name) => ` ${name}="${attribute(element, name)}"`).join("");
}
