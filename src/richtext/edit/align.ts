// Pairs each new block with the stored block that it is an edited version of.
import { diff, splitWords } from "../diff.ts";
import { type Block, descendants, keysOf } from "../view/block.ts";

/** A block that stays or changes has both sides, a removed one only `old`, and an added one only `next`. */
export interface BlockPair {
  old?: Block;
  next?: Block;
}

/**
 * Up to this many combinations, every old block of a hunk is compared with every new one. Beyond, they pair by
 * position.
 */
const MAX_PAIRS = 40_000;

const holdsText = ({ kind, children }: Block) =>
  kind === "run" || kind === "paragraph" || kind === "heading" || kind === "task" ||
  (kind === "raw" && children.length === 1 && children[0]!.kind === "run");

function canPair(old: Block, next: Block): boolean {
  if (holdsText(old) && holdsText(next)) return true;
  if (old.kind === "raw") return next.kind === "raw" && old.element!.tag === next.element!.tag;
  return old.kind === next.kind && (old.kind !== "rows" || old.head === next.head);
}

function vocabulary(block: Block): Set<string> {
  let text = "";
  for (const { pieces, code } of descendants(block)) {
    for (const { key } of pieces.slice(0, 200)) text += key.slice(0, 1000);
    if ((text += ` ${code.slice(0, 1000)}`).length > 1000) break;
  }
  return new Set(splitWords(text).filter((word) => word[0] !== " "));
}

/** Pairs the blocks of one hunk, in order, so that the pairs share as many words as possible. */
function pairUp(olds: Block[], nexts: Block[]): Map<Block, Block> {
  const pairs = new Map<Block, Block>();
  if (olds.length * nexts.length <= 1 || olds.length * nexts.length > MAX_PAIRS) {
    olds.forEach((old, index) => nexts[index] && canPair(old, nexts[index]) && pairs.set(old, nexts[index]));
    return pairs;
  }
  const [oldWords, newWords] = [olds.map(vocabulary), nexts.map(vocabulary)];
  const score = (i: number, j: number) => {
    if (!canPair(olds[i]!, nexts[j]!)) return -Infinity;
    let shared = 0;
    for (const word of oldWords[i]!) if (newWords[j]!.has(word)) shared++;
    return (olds[i]!.kind === nexts[j]!.kind ? 0.02 : 0.01) + shared / (oldWords[i]!.size + newWords[j]!.size + 1);
  };
  const best = Array.from({ length: olds.length + 1 }, () => new Float64Array(nexts.length + 1));
  for (let i = olds.length - 1; i >= 0; i--) {
    for (let j = nexts.length - 1; j >= 0; j--) {
      best[i]![j] = Math.max(best[i + 1]![j]!, best[i]![j + 1]!, best[i + 1]![j + 1]! + score(i, j));
    }
  }
  for (let i = 0, j = 0; i < olds.length && j < nexts.length;) {
    if (best[i]![j] === best[i + 1]![j + 1]! + score(i, j)) pairs.set(olds[i++]!, nexts[j++]!);
    else if (best[i]![j] === best[i + 1]![j]) i++;
    else j++;
  }
  return pairs;
}

export function align(olds: Block[], nexts: Block[]): BlockPair[] {
  const hunks = diff(keysOf(olds), keysOf(nexts));
  // A block that is removed in one place and added in another has moved, so it is not paired with a neighbour.
  const removedKeys = new Set(hunks.flatMap(({ from, to }) => keysOf(olds.slice(from, to))));
  const addedKeys = new Set(hunks.flatMap(({ newFrom, newTo }) => keysOf(nexts.slice(newFrom, newTo))));
  const aligned: BlockPair[] = [];
  let [i, j] = [0, 0];
  for (const { from, to, newFrom, newTo } of hunks) {
    while (i < from) aligned.push({ old: olds[i++], next: nexts[j++] });
    const pairs = pairUp(
      olds.slice(from, to).filter(({ key }) => !addedKeys.has(key)),
      nexts.slice(newFrom, newTo).filter(({ key }) => !removedKeys.has(key)),
    );
    for (; i < to; i++) {
      const next = pairs.get(olds[i]!);
      while (next && nexts[j] !== next) aligned.push({ next: nexts[j++] });
      aligned.push({ old: olds[i], next: next && nexts[j++] });
    }
    while (j < newTo) aligned.push({ next: nexts[j++] });
  }
  while (i < olds.length) aligned.push({ old: olds[i++], next: nexts[j++] });
  return aligned;
}
