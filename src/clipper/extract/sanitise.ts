import { UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes } from "../../lib/limits.ts";
import { languageOf } from "./code.ts";
import { attribute, type DomElement, type DomNode, isElement, isText, tagOf } from "./dom.ts";
import { Flow, type ImageSlot, type Mark, type Part } from "./flow.ts";
import { sourceOf } from "./images.ts";
import { escapeText, escapeValue, linkTag, numericAttributes, resolve } from "./links.ts";
import { MATH_CLASS } from "./maths.ts";
import { calloutOf, isSidebar } from "./roles.ts";
import { writeTable } from "./tables.ts";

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
  const hasH1 = root.querySelectorAll("h1").some((h1) => h1.textContent.trim());
  // An article that is one list, code block or table of data keeps that form. A table around it only lays out the page.
  const table = /^(table|tbody)$/.test(tagOf(root)) && root.querySelector("th") ? root.closest("table") : null;
  const nodes = table ? [table] : /^(ul|ol|pre)$/.test(tagOf(root)) ? [root] : root.childNodes;
  return new Writer(base, hasH1 ? 1 : 0).contents(nodes, []).finish();
}

class Writer {
  readonly #base: string;
  /** The note's title is the first level, so with an h1 in the article every heading goes down by one. */
  readonly #headingShift: number;
  #written = 0;
  #isInCallout = false;

  constructor(base: string, headingShift: number) {
    this.#base = base;
    this.#headingShift = headingShift;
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
    if (tag === "details") return this.#collapsible(element, context);
    if (this.#callout(element, context)) return;
    if (tag === "blockquote") {
      const quoted = this.contents(element.childNodes, marks);
      if (!quoted.isEmpty) flow.block(["<blockquote>", ...quoted.finish(), "</blockquote>"]);
      return;
    }
    if (attribute(element, "class") === MATH_CLASS && /^\\[([].*\\[)\]]$/s.test(element.textContent.trim())) {
      const span = `<span class="${MATH_CLASS}">${escapeText(element.textContent.trim())}</span>`;
      return flow.inline(span, [], context.line);
    }

    const heading = /^h[1-6]$/.test(tag)
      ? `h${Math.max(2, Math.min(6, Number(tag[1]) + this.#headingShift))}`
      : undefined;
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

  /** Boxes cannot be nested in the editor, so an inner one is written as ordinary blocks. */
  #callout(element: DomElement, { flow, marks }: Context): boolean {
    const kind = calloutOf(element) ?? (isSidebar(element) ? "note" : undefined);
    if (!kind || this.#isInCallout) return false;
    this.#isInCallout = true;
    const inside = this.contents(element.childNodes, marks);
    this.#isInCallout = false;
    if (!inside.isEmpty) flow.block([`<aside class="admonition ${kind}">`, ...inside.finish(), "</aside>"]);
    return true;
  }

  /** The editor's summary is one line of text, so a section that opens from a heading stays a section. */
  #collapsible(details: DomElement, { flow, marks }: Context): void {
    const summary = details.children.find((child) => tagOf(child) === "summary");
    const label = this.contents(summary?.childNodes ?? [], marks);
    const inside = this.contents(details.childNodes.filter((child) => child !== summary), marks).finish();
    if (inside.length === 0 || !label.hasOnlyLines || summary?.querySelector("h1, h2, h3, h4, h5, h6")) {
      if (!label.isEmpty || inside.length > 0) flow.block([...label.finish(), ...inside]);
      return;
    }
    const line = label.isEmpty ? ["Details"] : label.finishAsLine();
    flow.block(["<details><summary>", ...line, "</summary>", ...inside, "</details>"]);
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
    const parts = writeTable(table, (nodes) => this.contents(nodes, context.marks));
    if (parts) context.flow.block(parts);
    else for (const child of table.childNodes) this.#node(child, context);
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
    const rest = this.contents(figure.childNodes, []);
    const caption = rest.hasOnlyLines ? rest.finishAsLine().join("") : "";
    flow.block([{
      src: slot.src,
      stored: `<figure class="image">${slot.stored}${caption && `<figcaption>${caption}</figcaption>`}</figure>`,
      missing: [slot.missing, caption].filter(Boolean).map((line) => `<p>${line}</p>`).join(""),
    }, ...rest.hasOnlyLines ? [] : rest.finish()]);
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
