import { type Splice, spliceHtml } from "../splice.ts";
import { isHeadingTag, VERBATIM_TAGS } from "../syntax.ts";
import { type Element, hasClass, type Node, parseTree } from "../tree.ts";
import { FLAG } from "../view/styling.ts";

/** Marks where text was deleted. It is a noncharacter, which Unicode sets aside for a program's own use. */
const DELETED = "\uFDD0";

/** A node without visible content is `emptied` if this edit removed the content, and otherwise `blank`. */
type State = "blank" | "emptied" | "content";

const PLAIN_TAGS =
  /^(?:p|h[1-6]|li|ul|ol|blockquote|aside|figcaption|label|a|b|strong|i|em|u|s|del|strike|mark|code|kbd|sub|sup|span|font)$/;
const PLAIN_CLASSES =
  /^(?:todo-list[\w-]*|admonition|note|tip|important|caution|warning|math-tex|reference-link|text-\w+|ck-list-marker[\w-]*|)$/;
const PLAIN_ATTRIBUTES =
  /^(?:style|href|title|target|rel|start|spellcheck|color|face|size|lang|dir|data-list-item-id|data-trilium-(?:task-state|collapsed))$/;

/** Whether the element only formats its text, and so means nothing without it. Any other element is content. */
export function isFormatting({ tag, attrs }: Element): boolean {
  return PLAIN_TAGS.test(tag) && attrs.every(({ name, value }) => {
    if (name === "class") return value.split(/\s+/).every((each) => PLAIN_CLASSES.test(each));
    return name === FLAG || PLAIN_ATTRIBUTES.test(name) || (name === "id" && isHeadingTag(tag));
  });
}

const isRemovable = (element: Element, parent: Element) =>
  parent.tag !== "pre" && parent.tag !== "label" && element.tag !== "label";

/** Applies splices in text, and removes the links, emphasis, paragraphs and list items that they leave empty. */
export function spliceAndPrune(html: string, splices: Splice[]): string {
  if (html.includes(DELETED) || splices.every(({ text }) => text.trim())) return spliceHtml(html, splices);
  const marked = spliceHtml(
    html,
    splices.map((splice) => splice.text.trim() ? splice : { ...splice, text: splice.text + DELETED }),
  );
  const root = parseTree(marked);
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
    if (VERBATIM_TAGS.has(node.tag)) return "content";
    const isCheckbox = (child: Node) =>
      child.type === "element" && child.tag === "input" && hasClass(node, "todo-list__label");
    const states = node.children.map((child) => isCheckbox(child) ? "blank" : visit(child));
    if ((node === root || isFormatting(node)) && !states.includes("content")) {
      if (states.includes("emptied")) return "emptied";
      // An inline element that was empty before, such as an icon, is there for its own sake.
      return node.isBlock || node.attrs.length === 0 ? "blank" : "content";
    }
    node.children.forEach((child, index) => {
      if (states[index] !== "emptied" || child.type !== "element" || !isRemovable(child, node)) return;
      const spaced = !child.isBlock && /\s|&nbsp;/.test(marked.slice(child.start, child.end).replace(/<[^<>]*>/g, ""));
      removals.push({ start: child.start, end: child.end, text: spaced ? " " : "" });
    });
    return "content";
  };
  if (visit(root) === "emptied") return "";
  for (const { index } of marked.matchAll(/\uFDD0/g)) removals.push({ start: index, end: index + 1, text: "" });
  return spliceHtml(marked, removals);
}
