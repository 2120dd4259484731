// Elements without content of their own, which the editor fills in: includes and link previews.
import { isScriptHref } from "../syntax.ts";
import { attribute, type Element } from "../tree.ts";
import { destination, escapeLabel } from "./escape.ts";
import { hasOnly } from "./raw.ts";

function isEmpty(html: string, { innerStart, innerEnd, unclosed }: Element): boolean {
  return !unclosed && /^(?:\s|&nbsp;)*$/.test(html.slice(innerStart, innerEnd));
}

/** The Markdown of an included note or attachment. */
export function includeOf(html: string, element: Element): string | undefined {
  if (attribute(element, "class") !== "include-note" || !isEmpty(html, element)) return;
  const isNote = attribute(element, "data-note-id") !== undefined;
  const idName = isNote ? "data-note-id" : "data-attachment-id";
  const [id = "", size = "medium"] = [idName, "data-box-size"].map((name) => attribute(element, name));
  if (!hasOnly(element, "class", idName, "data-box-size") || !/^\w+ [a-z]+$/.test(`${id} ${size}`)) return;
  return `![[${isNote ? "" : "attachment:"}${id}]]${size === "medium" ? "" : `{${size}}`}`;
}

/** The Markdown of a link preview: a `card` on a line of its own, or a `mention` within a line. */
export function previewOf(html: string, element: Element, kind: "card" | "mention"): string | undefined {
  const [className, url, title = ""] = ["class", "data-url", "data-title"].map((name) => attribute(element, name));
  if (className !== (kind === "card" ? "link-embed" : "link-mention") || !url || isScriptHref(url)) return;
  if (!hasOnly(element, "class", "data-url", "data-title") || !isEmpty(html, element)) return;
  return `[${escapeLabel(title.replace(/\s+/g, " ").trim()).replace(/^\^/, "\\^")}](${
    destination(url, undefined)
  }){${kind}}`;
}
