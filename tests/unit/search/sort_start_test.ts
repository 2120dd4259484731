import assert from "node:assert/strict";
import { sortStart } from "../../../src/search/sort_start.ts";
import { seeded } from "../../support/random.ts";

Deno.test("the start is that of a stable sort, and no item is lost", () => {
  const random = seeded(1);
  const compare = (a, b) => a.value - b.value;
  for (let round = 0; round < 300; round++) {
    const items = random.many(0, 80, () => ({ value: random.int(0, 12) })).map((item, at) => ({ ...item, at }));
    const count = random.pick([0, 1, 3, 10, 100, Infinity]);
    const sorted = sortStart(items, count, compare);
    assert.deepEqual(sorted.slice(0, count), items.toSorted(compare).slice(0, count));
    assert.deepEqual(sorted.toSorted((a, b) => a.at - b.at), items);
  }
});
