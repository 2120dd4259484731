// Markup that the view shows as HTML, and the attributes it leaves out.
import { escapeAttribute } from "../../lib/text.ts";
import { VOID_TAGS } from "../syntax.ts";
import { type Element, missingEndTags, type Node } from "../tree.ts";
import { FLAG, STYLING, withoutFlags } from "./styling.ts";

type Attribute = Element["attrs"][number];

/** The data attributes that say what an element shows. */
const SHOWN_DATA = /^data-(?:note-id|attachment-id|box-size|url|title|oembed-url|footnote-[\w-]+)$/;

/** Trilium keeps ids, flags and previews in data attributes, and each release adds some. */
export const isHiddenData = ({ name }: Attribute): boolean => name.startsWith("data-") && !SHOWN_DATA.test(name);

/** The view omits these attributes, and an edit keeps them. */
function isHidden(element: Element, attr: Attribute): boolean {
  const [{ tag }, { name, value }] = [element, attr];
  if (name === "spellcheck" || name === FLAG || isHiddenData(attr)) return true;
  if (name === "id") return /^h\d$/.test(tag);
  if (element.attrs[0]!.name === FLAG && STYLING.test(name)) {
    return name !== "class" || !/^(?:figure|code|pre)$/.test(tag);
  }
  if (tag === "details" && name === "class" && value === "trilium-collapsible") return true;
  if (value === "") return name === "class" || name === "style";
  return tag === "li" && /^(?:\s*ck-list-marker-[\w-]+)+$|^(?:--ck-content-list-marker-[^;]+;\s*)+$/.test(value);
}

export function shownAttributes(element: Element): Attribute[] {
  return element.attrs.length ? element.attrs.filter((attr) => !isHidden(element, attr)) : element.attrs;
}

export function writeAttributes(attrs: Attribute[]): string {
  return attrs.filter(({ name }) => /^[^\s"'<>/=]+$/.test(name))
    .map(({ name, value }) => ` ${name}="${escapeAttribute(value).replaceAll("\n", "&#10;")}"`).join("");
}

/** Whether the element has no shown attributes but these. */
export function hasOnly(element: Element, ...names: string[]): boolean {
  return shownAttributes(element).every(({ name }) => names.includes(name));
}

export function startTag(element: Element): string {
  const attrs = writeAttributes(shownAttributes(element));
  // Without the slash, `<input>` would read as text, like the one in `Array<input>`.
  const bare = attrs === "" && VOID_TAGS.has(element.tag) && !/^(?:br|hr|wbr)$/.test(element.tag);
  return `<${element.tag}${attrs}${bare ? "/" : ""}>`;
}

/** The stored markup on one line, so that it can stand in a table cell or a list item. */
export function verbatim(html: string, node: Node): string {
  let shown = html.slice(node.start, node.end);
  if (node.type === "element") {
    const unclosed = node.unclosed ? missingEndTags(node.children.at(-1)) : "";
    shown = `${startTag(node)}${html.slice(node.innerStart, node.innerEnd)}${unclosed}</${node.tag}>`;
  } else if (!shown.startsWith("<!--") || !shown.endsWith("-->")) {
    // `<?xml …?>` and `<![endif]>` are comments too.
    shown = `<!--${shown.replace(/^<!?-*|>$/g, "")}-->`;
  }
  return withoutFlags(shown).replace(/\r\n?|\n/g, "&#10;");
}

export function isBlank(html: string, node: Node): boolean {
  if (node.type === "text") return !/[^ \t\n\f\r]/.test(html.slice(node.start, node.end));
  return node.type === "stray";
}

/** The child elements, or undefined if there is also text or a comment among them. */
export function onlyElements(html: string, element: Element): Element[] | undefined {
  const children = element.children.filter((node) => !isBlank(html, node));
  return children.every((node) => node.type === "element") ? children : undefined;
}
