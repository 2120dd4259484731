import assert from "node:assert/strict";
import { pageOfList, pageOfText } from "../../../src/lib/paging.ts";
import { seeded } from "../../support/random.ts";
import { TEXTS } from "../../support/texts.ts";

Deno.test("pages add up to the text and split no character", () => {
  const random = seeded(4);
  for (const whole of Object.values(TEXTS)) {
    const text = whole.slice(0, 5_000).toWellFormed();
    const pages = [pageOfText(text, 0, 50)];
    while (pages.at(-1).nextOffset) pages.push(pageOfText(text, pages.at(-1).nextOffset, random.int(1, 200)));
    assert.equal(pages.map((page) => page.text).join(""), text);
    assert.ok(pages.every((page) => page.text.length > 0 && page.text.isWellFormed()));
  }
  assert.throws(() => pageOfText("short", 9), /past the end/);
});

Deno.test("a list moves on even past an item that is over the budget", () => {
  assert.deepEqual(pageOfList(["a ".repeat(99), "b"], { budget: 5 }), {
    results: ["a ".repeat(99)],
    total: 2,
    nextOffset: 1,
  });
  assert.deepEqual(pageOfList([1, 2, 3], { offset: 1, limit: 5 }), { results: [2, 3], total: 3 });
});
