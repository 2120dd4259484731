import { VERBATIM_TAGS } from "../syntax.ts";
import { type Node, parseTree } from "../tree.ts";

/** Text in these elements is ordinary HTML content, even if it looks like Markdown. */
const HOLDS_PROSE = /^(?:pre|code|p|h[1-6])$/;
const BLOCK_OR_IMAGE = /\n\r?\n(?:#{1,6} |[-*] |\d+\. |> |\||```)|!\[[^[\]]*\]\(/;

/** Whether a text that opens with a block tag goes on in Markdown, as the view of a note with a resized image does. */
export function holdsMarkdown(text: string): boolean {
  const holds = (node: Node, topLevel: boolean): boolean => {
    if (node.type === "element") {
      return !HOLDS_PROSE.test(node.tag) && !VERBATIM_TAGS.has(node.tag) &&
        node.children.some((child) => holds(child, false));
    }
    const words = node.type === "text" ? text.slice(node.start, node.end) : "";
    return BLOCK_OR_IMAGE.test(words) || (topLevel && /\n\r?\n\S/.test(words));
  };
  return /\n\r?\n[^\s<]|!\[/.test(text) && parseTree(text).children.some((node) => holds(node, true));
}
