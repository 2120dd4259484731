import { type Node, parseTree } from "./tree.ts";

const OPENS_AS_PAGE = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)?<(?:!doctype\s+html|html)[\s>]/i;
const FRAME = new Set(["html", "head", "body"]);
const UNSHOWN = new Set(["base", "link", "meta", "script", "style", "title"]);

/** The content of a whole HTML page, without the head, which a note has no place for. Undefined for any other text. */
export function bodyOfPage(html: string): string | undefined {
  if (!OPENS_AS_PAGE.test(html)) return undefined;
  // A page may leave out the tags of its head and body, or their end tags.
  const unwrap = (node: Node): Node[] =>
    node.type === "element" && FRAME.has(node.tag) ? node.children.flatMap(unwrap) : [node];
  const textOf = ({ start, end }: Node) => html.slice(start, end);
  const nodes = parseTree(html).children.flatMap(unwrap);
  const first = nodes.findIndex((node) =>
    node.type === "element" ? !UNSHOWN.has(node.tag) : node.type === "text" && textOf(node).trim() !== ""
  );
  return first < 0 ? "" : nodes.slice(first).map(textOf).join("").trim();
}
