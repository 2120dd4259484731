import assert from "node:assert/strict";
import { revertEdit } from "../../../src/richtext/revert.ts";
import { seeded } from "../../support/random.ts";

const RENDER = {
  html: (blocks) => blocks.map((words) => `<p>${words.join(" ")}</p>`).join(""),
  text: (blocks) => blocks.map((words) => `${words.join(" ")}\n`).join(""),
};

/** Each changes the block at `at`, or puts one behind it. */
const EDITS = [
  (blocks, at, word) => blocks.with(at, [...blocks[at], word]),
  (blocks, at, word) => blocks.with(at, blocks[at].with(1, word)),
  (blocks, at) => blocks.with(at, blocks[at].slice(1)),
  (blocks, at) => blocks.toSpliced(at, 1),
  (blocks, at, word) => blocks.toSpliced(at + 1, 0, [word]),
];

const someBlocks = (random) => random.many(4, 9, (block) => random.many(3, 8, (word) => `w${block}x${word}`));

for (const [kind, render] of Object.entries(RENDER)) {
  Deno.test(`${kind}: of two edits in different blocks, either is taken back and the other kept`, () => {
    const random = seeded(12);
    for (let round = 0; round < 500; round++) {
      const start = someBlocks(random);
      const low = random.int(0, start.length - 3);
      const high = random.int(low + 2, start.length - 1);
      const [first, second] = [random.pick(EDITS), random.pick(EDITS)];
      const [upper, lower] = [first(start, low, "upper"), second(start, high, "lower")];
      const current = render(first(lower, low, "upper"));
      for (const [ours, theirs] of [[upper, lower], [lower, upper]]) {
        const reverted = revertEdit({ before: render(start), after: render(ours), current }, kind);
        assert.deepEqual(reverted, { content: render(theirs) });
      }
    }
  });

  Deno.test(`${kind}: wherever a later edit lies, its words stay and ours go, or the undo is refused`, () => {
    const random = seeded(13);
    let merged = 0;
    for (let round = 0; round < 1_000; round++) {
      const start = someBlocks(random);
      const at = random.int(0, start.length - 3);
      const after = random.pick(EDITS)(start, at, "ours");
      const near = at + random.int(0, 1);
      const later = after.with(near, after[near].toSpliced(random.int(0, after[near].length), 0, "theirs"));
      const { content } = revertEdit({ before: render(start), after: render(after), current: render(later) }, kind);
      if (content === undefined) continue;
      merged++;
      assert.deepEqual(content.match(/w\dx\d|ours|theirs/g).sort(), [...start.flat(), "theirs"].sort());
    }
    assert.ok(merged > 700, `${merged}`);
  });
}
