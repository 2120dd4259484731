// Keeps the stored form of blocks whose Markdown an edit did not touch, instead of rendering them again.
import { diff } from "../diff.ts";
import type { MarkdownDocument, MarkdownNode } from "../markdown/render.ts";
import { type Block, type Keys, keysOf } from "../view/block.ts";
import type { ParsedNote } from "../view/note.ts";

const PLACEHOLDER = /^<hr unchanged-block="(\d+)">$/;

/** Replaces each top-level block whose Markdown is unchanged with a placeholder. */
export function markUnchanged({ text, nodes }: MarkdownDocument, note: ParsedNote): MarkdownNode[] {
  const { view, root: { children: blocks } } = note;
  const firstLine = (source: string, from: number) => source.slice(from, from + 200).split("\n", 1)[0]!;
  const byFirstLine = Map.groupBy(blocks.keys(), (index) => firstLine(view, blocks[index]!.from));
  const lineStarts = [0, ...text.matchAll(/\n/g).map(({ index }) => index + 1), text.length];
  const endOf = ({ token }: MarkdownNode) => {
    let end = lineStarts[token.map![1]]!;
    while (end > 0 && " \n".includes(text[end - 1]!)) end--;
    return end;
  };
  const byEnd = new Map(nodes.map((node, index) => [endOf(node), index]));
  const marked: MarkdownNode[] = [];
  for (let at = 0, expected = 0; at < nodes.length; at++) {
    const node = nodes[at]!;
    const start = lineStarts[node.token.map![0]]!;
    const lastNode = (index: number) => {
      const block = blocks[index];
      const last = block && block.kind !== "footnotes" ? byEnd.get(start + block.to - block.from) : undefined;
      return last !== undefined && text.startsWith(view.slice(block!.from, block!.to), start) ? last : undefined;
    };
    const index = lastNode(expected) !== undefined
      ? expected
      : byFirstLine.get(firstLine(text, start))?.slice(0, 20).find((index) => lastNode(index) !== undefined);
    if (index === undefined) marked.push(node);
    else {
      marked.push({ ...node, type: "html", text: `<hr unchanged-block="${index}">` });
      at = lastNode(index)!;
      expected = index + 1;
    }
  }
  return marked;
}

/** Replaces the placeholders with the stored blocks. Returns how many it found. */
export function restoreUnchanged(block: Block, stored: Block[], keys: Keys): number {
  let count = 0;
  block.children.forEach((child, index) => {
    const placeholder = child.kind === "verbatim" && PLACEHOLDER.exec(child.head);
    const original = placeholder && stored[Number(placeholder[1])];
    if (original) block.children[index] = { ...original, placeholder: child };
    count += original ? 1 : restoreUnchanged(child, stored, keys);
  });
  if (count > 0) block.key = keys.ofBlock(block);
  return count;
}

/** Stored blocks that do not survive a round trip through Markdown, and the keys of what they turn into. */
interface Misreading {
  stored: Block[];
  keys: number[];
}

function misreadings(stored: Block[], rendered: Block[]): Misreading[] {
  const hunks = diff(keysOf(stored), keysOf(rendered));
  return hunks.flatMap(({ from, to, newFrom, newTo }) => {
    // A block that vanishes is recognised by its neighbour.
    if (newFrom === newTo && from > 0) from--, newFrom--;
    else if (newFrom === newTo) to++, newTo++;
    const [olds, news] = [stored.slice(from, to), rendered.slice(newFrom, newTo)];
    const alike = olds.length === news.length &&
      olds.every(({ kind, head, children }, index) =>
        kind === news[index]!.kind && head === news[index]!.head && children.length > 0 &&
        news[index]!.children.length > 0
      );
    if (alike) return olds.flatMap((old, index) => misreadings(old.children, news[index]!.children));
    return news.length > 0 ? [{ stored: olds, keys: keysOf(news) }] : [];
  });
}

/**
 * Some markup is too broken to survive a round trip through Markdown. `roundTrip` is the note's unedited view,
 * rendered. Wherever `wanted` has the same damage as `roundTrip`, this puts the stored blocks back.
 */
export function restoreMisread(wanted: Block, root: Block, roundTrip: Block, keys: Keys): void {
  const byFirstKey = Map.groupBy(misreadings(root.children, roundTrip.children), (found) => found.keys[0]);
  const visit = (block: Block) => {
    if (block.placeholder || block.children.length === 0) return;
    const children: Block[] = [];
    for (let at = 0; at < block.children.length; at++) {
      const child = block.children[at]!;
      const found = child.placeholder ? undefined : byFirstKey.get(child.key)
        ?.find((found) => found.keys.every((key, index) => block.children[at + index]?.key === key));
      if (!found) {
        visit(child);
        children.push(child);
      } else {
        at += found.keys.length - 1;
        const last = block.children[at]!;
        const { end } = last.placeholder ?? last;
        found.stored.forEach((stored, index) =>
          children.push({ ...stored, placeholder: { start: index ? end : child.start, end } })
        );
      }
    }
    block.children = children;
    block.key = keys.ofBlock(block);
  };
  visit(wanted);
}
