/** A small seeded generator, so that a failing property test fails the same way again. */
export function seeded(seed) {
  let state = seed >>> 0;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822507) >>> 0) / 2 ** 32;
  };
  /** An integer from `min` to `max`, both included. */
  const int = (min, max) => min + Math.floor(next() * (max - min + 1));
  return {
    next,
    int,
    pick: (items) => items[int(0, items.length - 1)],
    chance: (probability) => next() < probability,
    many: (min, max, make) => Array.from({ length: int(min, max) }, (_, index) => make(index)),
  };
}
