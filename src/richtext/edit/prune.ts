import { type Splice, spliceHtml } from "../splice.ts";
import { isHeadingTag, VERBATIM_TAGS, VOID_TAGS } from "../syntax.ts";
import { type Element, hasClass, type Node, parseTree } from "../tree.ts";

/** Marks where text was deleted. It is a noncharacter, which Unicode sets aside for a program's own use. */
const DELETED = "\uFDD0";

/** A node without visible content is `emptied` if this edit removed the content, and otherwise `blank`. */
type State = "blank" | "emptied" | "content";

function isRemovable(element: Element, parent: Element): boolean {
  if (parent.tag === "pre" || parent.tag === "label" || element.tag === "label") return false;
  return !element.isBlock || isHeadingTag(element.tag) ||
    /^(?:p|li|ul|ol|blockquote|aside|figcaption)$/.test(element.tag);
}

/** Applies splices in text, and removes the links, emphasis, paragraphs and list items that they leave empty. */
export function spliceAndPrune(html: string, splices: Splice[]): string {
  if (html.includes(DELETED) || splices.every(({ text }) => text.trim())) return spliceHtml(html, splices);
  const marked = spliceHtml(
    html,
    splices.map((splice) => splice.text.trim() ? splice : { ...splice, text: splice.text + DELETED }),
  );
  const removals: Splice[] = [];
  const visit = (node: Node): State => {
    if (node.type === "text") {
      const text = marked.slice(node.start, node.end);
      // `\(` and `\)` are all that is left of an emptied formula.
      const rest = text.replace(/&nbsp;|\uFDD0/g, "").trim();
      if (rest !== "" && !/^\\[([]\s*\\[)\]]$/.test(rest)) return "content";
      return text.includes(DELETED) ? "emptied" : "blank";
    }
    if (node.type !== "element") return node.type === "stray" ? "blank" : "content";
    if (node.tag === "input") return "blank";
    if (VOID_TAGS.has(node.tag) || VERBATIM_TAGS.has(node.tag) || hasClass(node, "include-note")) return "content";
    const states = node.children.map(visit);
    const keepsShape = /^(?:td|th|pre)$/.test(node.tag) || hasClass(node, "footnote-content");
    if (!keepsShape && !states.includes("content")) return states.includes("emptied") ? "emptied" : "blank";
    node.children.forEach((child, index) => {
      if (states[index] !== "emptied" || child.type !== "element" || !isRemovable(child, node)) return;
      const spaced = !child.isBlock && /\s|&nbsp;/.test(marked.slice(child.start, child.end).replace(/<[^<>]*>/g, ""));
      removals.push({ start: child.start, end: child.end, text: spaced ? " " : "" });
    });
    return "content";
  };
  if (visit(parseTree(marked)) === "emptied") return "";
  for (const { index } of marked.matchAll(/\uFDD0/g)) removals.push({ start: index, end: index + 1, text: "" });
  return spliceHtml(marked, removals);
}
