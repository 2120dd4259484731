/**
 * The items with the first `count` of them in the order of a stable sort, and the others after those in any order. For one
 * page of many hits that takes about one comparison for each.
 */
export function sortStart<T>(items: readonly T[], count: number, compare: (a: T, b: T) => number): T[] {
  const best: T[] = [];
  const others: T[] = [];
  let last: T | undefined;
  for (const item of items) {
    if (last !== undefined && compare(item, last) >= 0) others.push(item);
    else if (best.push(item) > 2 * count) {
      for (const each of best.sort(compare).splice(count)) others.push(each);
      last = best.at(-1);
    }
  }
  return best.sort(compare).concat(others);
}
