import { diffArrays } from "diff";
import { firstIndex } from "../lib/binary_search.ts";
import type { Splice } from "./splice.ts";

/** `before[from..to)` became `after[newFrom..newTo)`. */
export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** An exact diff is quadratic in the number of differences. Past this many, the lists are split at anchors first. */
const MAX_DIFFERENCES = 600;
const MAX_EXACT_MS = 500;
const MAX_SPLITS = 3;

/** The differences between two lists, in order. Minimal when there are few; otherwise a fast approximation. */
export function diff<T>(before: readonly T[], after: readonly T[]): Hunk[] {
  const hunks: Hunk[] = [];
  const compare = ({ from, to, newFrom, newTo }: Hunk, splits: number): void => {
    while (from < to && newFrom < newTo && before[from] === after[newFrom]) from++, newFrom++;
    while (from < to && newFrom < newTo && before[to - 1] === after[newTo - 1]) to--, newTo--;
    if (from === to && newFrom === newTo) return;
    const whole = { from, to, newFrom, newTo };
    if (from === to || newFrom === newTo) return void hunks.push(whole);
    const exact = exactDiff(before, after, whole);
    if (exact) return void hunks.push(...exact);
    let anchors = splits < MAX_SPLITS ? uniqueAnchors(before, after, whole) : [];
    if (anchors.length === 0) anchors = samePositions(before, after, whole);
    if (anchors.length === 0) return void hunks.push(whole);
    for (const [at, newAt] of [...anchors, [to, newTo] as const]) {
      compare({ from, to: at, newFrom, newTo: newAt }, splits + 1);
      from = at + 1;
      newFrom = newAt + 1;
    }
  };
  compare({ from: 0, to: before.length, newFrom: 0, newTo: after.length }, 0);
  return hunks;
}

/** The fewest differences within `range`. Returns undefined if there are too many, or if finding them takes too long. */
function exactDiff<T>(before: readonly T[], after: readonly T[], range: Hunk): Hunk[] | undefined {
  let { from, newFrom } = range;
  const limits = { maxEditLength: MAX_DIFFERENCES, timeout: MAX_EXACT_MS };
  const runs = diffArrays(before.slice(from, range.to), after.slice(newFrom, range.newTo), limits);
  if (!runs) return undefined;
  const hunks: Hunk[] = [];
  for (const { added, removed, count } of runs) {
    const to = added ? from : from + count;
    const newTo = removed ? newFrom : newFrom + count;
    const last = hunks.at(-1);
    if (added && last?.to === from && last.newTo === newFrom) last.newTo = newTo;
    else if (added || removed) hunks.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to, newTo];
  }
  return hunks;
}

type Anchor = readonly [at: number, newAt: number];

/** Anchors as in patience diff: the longest chain, in order on both sides, of items that occur once in each list. */
function uniqueAnchors<T>(before: readonly T[], after: readonly T[], range: Hunk): Anchor[] {
  const positions = (list: readonly T[], from: number, to: number) => {
    const found = new Map<T, number>();
    for (let i = from; i < to; i++) found.set(list[i]!, found.has(list[i]!) ? -1 : i);
    return found;
  };
  const inAfter = positions(after, range.newFrom, range.newTo);
  type Link = { anchor: Anchor; previous: Link | undefined };
  const tails: Link[] = [];
  for (const [item, at] of positions(before, range.from, range.to)) {
    const newAt = inAfter.get(item) ?? -1;
    if (at < 0 || newAt < 0) continue;
    const length = firstIndex(tails.length, (i) => tails[i]!.anchor[1] > newAt);
    tails[length] = { anchor: [at, newAt], previous: tails[length - 1] };
  }
  const chain: Anchor[] = [];
  for (let link = tails.at(-1); link; link = link.previous) chain.push(link.anchor);
  return chain.reverse();
}

/** Anchors for lists of equal length without unique items, as after replacing every occurrence of a word. */
function samePositions<T>(before: readonly T[], after: readonly T[], { from, to, newFrom, newTo }: Hunk): Anchor[] {
  const anchors: Anchor[] = [];
  if (to - from !== newTo - newFrom) return anchors;
  for (let i = 0; from + i < to; i++) {
    if (before[from + i] === after[newFrom + i]) anchors.push([from + i, newFrom + i]);
  }
  return anchors;
}

/** How many items two lists share at their start, and how many more at their end. */
export function commonEnds<T>(before: ArrayLike<T>, after: ArrayLike<T>): [head: number, tail: number] {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return [head, tail];
}

/** Words, runs of spaces and single other characters. Scripts written without spaces are split at each character. */
export function splitWords(text: string): string[] {
  return text.match(/[[\p{L}\p{N}\p{M}]--[\u3040-\u30ff\u3400-\u9fff]]+| +|[^]/gv) ?? [];
}

/** The changes, by whole words, that turn one text into the other. Offsets are in `before`. */
export function diffWords(before: string, after: string): Splice[] {
  const words = splitWords(before);
  const newWords = splitWords(after);
  const offsets = [0];
  for (const word of words) offsets.push(offsets.at(-1)! + word.length);
  return joinAcrossSpaces(diff(words, newWords), (i) => words[i]![0] === " ").map(({ from, to, newFrom, newTo }) => (
    { start: offsets[from]!, end: offsets[to]!, text: newWords.slice(newFrom, newTo).join("") }
  ));
}

/**
 * Joins hunks that only a space separates, since keeping that space would scatter the new words over the old
 * formatting. Word-for-word swaps stay separate, so that each new word takes the formatting of the one it replaces.
 */
export function joinAcrossSpaces(hunks: Hunk[], isSpace: (index: number) => boolean): Hunk[] {
  const joined: Hunk[] = [];
  const isSwap = (hunk: Hunk) => hunk.to - hunk.from === hunk.newTo - hunk.newFrom;
  for (let first = 0, last = 0; first < hunks.length; first = ++last) {
    while (hunks[last + 1]?.from === hunks[last]!.to + 1 && isSpace(hunks[last]!.to)) last++;
    const group = hunks.slice(first, last + 1);
    if (group.every(isSwap)) group.forEach((hunk) => joined.push(hunk));
    else joined.push({ ...hunks[first]!, to: hunks[last]!.to, newTo: hunks[last]!.newTo });
  }
  return joined;
}
