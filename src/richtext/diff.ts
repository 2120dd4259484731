/** `before[from..to)` became `after[newFrom..newTo)`. */
export interface Hunk {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

/** The exact search costs the square of the number of differences, so past this many the lists are split first. */
const MAX_DIFFERENCES = 600;
const MAX_SPLITS = 3;

/** The differences between two lists, in order: the fewest possible while there are few, in near-linear time always. */
export function diff<T>(before: readonly T[], after: readonly T[]): Hunk[] {
  const hunks: Hunk[] = [];
  const compare = ({ from, to, newFrom, newTo }: Hunk, splits: number): void => {
    while (from < to && newFrom < newTo && before[from] === after[newFrom]) from++, newFrom++;
    while (from < to && newFrom < newTo && before[to - 1] === after[newTo - 1]) to--, newTo--;
    if (from === to && newFrom === newTo) return;
    const whole = { from, to, newFrom, newTo };
    if (from === to || newFrom === newTo) return void hunks.push(whole);
    const exact = shortestScript(before, after, whole);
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

/** Myers' algorithm. */
function shortestScript<T>(before: readonly T[], after: readonly T[], range: Hunk): Hunk[] | undefined {
  const { from, newFrom } = range;
  const width = range.to - from;
  const height = range.newTo - newFrom;
  // rows[d][i] is the furthest x on diagonal 2i - d after d differences.
  const rows: number[][] = [];
  const inserts = (d: number, i: number) => i === 0 || (i < d && rows[d - 1]![i - 1]! < rows[d - 1]![i]!);
  let steps = 20 * (width + height) + MAX_DIFFERENCES ** 2;
  for (let d = 0; d <= MAX_DIFFERENCES && steps > 0; d++) {
    const row: number[] = rows[d] = [];
    for (let i = 0; i <= d; i++) {
      let x = d === 0 ? 0 : inserts(d, i) ? rows[d - 1]![i]! : rows[d - 1]![i - 1]! + 1;
      let y = x - (2 * i - d);
      while (x < width && y < height && before[from + x] === after[newFrom + y]) x++, y++, steps--;
      row[i] = x;
      if (x < width || y < height) continue;
      const hunks: Hunk[] = [];
      for (; d > 0; d--) {
        const inserted = inserts(d, i);
        if (!inserted) i--;
        const at = from + rows[d - 1]![i]!;
        const newAt = newFrom + rows[d - 1]![i]! - (2 * i - d + 1);
        const step = { from: at, to: inserted ? at : at + 1, newFrom: newAt, newTo: inserted ? newAt + 1 : newAt };
        const next = hunks.at(-1);
        if (next?.from === step.to && next.newFrom === step.newTo) Object.assign(next, { from: at, newFrom: newAt });
        else hunks.push(step);
      }
      return hunks.reverse();
    }
  }
}

type Anchor = readonly [at: number, newAt: number];

/** The longest chain, in order on both sides, of items that occur once in each list. */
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

/** For repetitive lists of equal length, as a replacement of every occurrence of a word leaves them. */
function samePositions<T>(before: readonly T[], after: readonly T[], { from, to, newFrom, newTo }: Hunk): Anchor[] {
  const anchors: Anchor[] = [];
  if (to - from !== newTo - newFrom) return anchors;
  for (let i = 0; from + i < to; i++) {
    if (before[from + i] === after[newFrom + i]) anchors.push([from + i, newFrom + i]);
  }
  return anchors;
}

/** Binary search: the first index below `length` that passes, or `length`. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Words, runs of spaces and single other characters. Scripts written without spaces are split at each character. */
export function splitWords(text: string): string[] {
  return text.match(/[[\p{L}\p{N}\p{M}]--[\u3040-\u30ff\u3400-\u9fff]]+| +|[^]/gv) ?? [];
}

export interface WordChange {
  start: number;
  end: number;
  text: string;
}

/** The changes, by whole words, that turn one text into the other. Offsets are in `before`. */
export function diffWords(before: string, after: string): WordChange[] {
  const words = splitWords(before);
  const newWords = splitWords(after);
  const offsets = [0];
  for (const word of words) offsets.push(offsets.at(-1)! + word.length);
  const changes: WordChange[] = [];
  for (const { from, to, newFrom, newTo } of joinAcrossSpaces(diff(words, newWords), (i) => words[i]![0] === " ")) {
    changes.push({ start: offsets[from]!, end: offsets[to]!, text: newWords.slice(newFrom, newTo).join("") });
  }
  return changes;
}

/**
 * Two passages that share nothing but a space have not kept anything, and matching the space would scatter the new
 * words over the old formatting. Word-for-word swaps stay apart, so that each takes the place of the word it replaces.
 */
export function joinAcrossSpaces(hunks: Hunk[], isSpace: (index: number) => boolean): Hunk[] {
  const joined: Hunk[] = [];
  const isSwap = (hunk: Hunk) => hunk.to - hunk.from === hunk.newTo - hunk.newFrom;
  for (let first = 0, last = 0; first < hunks.length; first = ++last) {
    while (hunks[last + 1]?.from === hunks[last]!.to + 1 && isSpace(hunks[last]!.to)) last++;
    const group = hunks.slice(first, last + 1);
    if (group.every(isSwap)) { for (const hunk of group) joined.push(hunk); }
    else joined.push({ ...hunks[first]!, to: hunks[last]!.to, newTo: hunks[last]!.newTo });
  }
  return joined;
}
