import { isHeadingTag } from "../syntax.ts";
import { type Block, bytesOf, closingOf, descendants, endTagsOf, gapsOf, openingOf } from "../view/block.ts";

const identityOf = (block: Block) => `${block.kind} ${block.key}`;

/** Returns the HTML of each block that a merge adds. One that reads like a removed block has moved, and keeps its bytes. */
export function addedBlockWriter(
  removed: Block[],
  fresh: ReadonlySet<Block>,
  headerCells: ReadonlySet<Block>,
): (added: Block) => string {
  // Reversed, so that `pop` takes them in the order of the note.
  const candidates = Map.groupBy(removed.flatMap((block) => [...descendants(block)]).reverse(), identityOf);
  const used = new Set<Block>();
  return function write(block: Block): string {
    const moved = fresh.has(block) ? undefined : candidates.get(identityOf(block))?.pop();
    if (moved && !descendants(moved).some((inner) => used.has(inner))) {
      for (const inner of descendants(moved)) used.add(inner);
      return bytesOf(moved) + endTagsOf(moved);
    }
    // A stored block that was not removed is a copy, and must not repeat the ids of its original.
    if (block.placeholder) return withoutIds(block) + endTagsOf(block);
    if (headerCells.has(block)) return bytesOf(block).replace(/^<td/, "<th").replace(/<\/td>$/, "</th>");
    if (block.children.length === 0) return bytesOf(block) + endTagsOf(block);
    const gaps = gapsOf(block);
    const content = block.children.map((child, index) => gaps[index] + write(child)).join("") + gaps.at(-1);
    const closing = closingOf(block) || (block.element?.unclosed ? `</${block.element.tag}>` : "");
    return openingOf(block) + content + closing;
  };
}

function withoutIds(block: Block): string {
  const html = bytesOf(block).replace(
    /<[^<>]+>/g,
    (tag) => tag.replace(/\s+data-(?:list-item|trilium-block)-id="[^"]*"/g, ""),
  );
  return isHeadingTag(block.element?.tag ?? "") ? html.replace(/^(<h[^<>]*?)\s+id="[^"]*"/, "$1") : html;
}
