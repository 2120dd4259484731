import assert from "node:assert/strict";
import { UserError } from "../../../src/lib/errors.ts";
import { parseQuery } from "../../../src/trilium/api/query/parse.ts";
import { quoteValue, writeQuery } from "../../../src/trilium/api/query/write.ts";
import { seeded } from "../../support/random.ts";

Deno.test("what people type as words stays words", () => {
  const cases = {
    "\ufeff  tea\r\npot ": ["tea", "pot"],
    "where is the tea, then?": ["where", "is", "the", "tea", "then"],
    "C# don't 5\" (draft) a~b": ["C#", "don't", '5"', "(draft)", "a~b"],
    "“red  fox” AND budg*": ["red fox", "budg"],
    "speed limit 30": ["speed", "limit", "30"],
    "北京、上海": ["北京", "上海"],
  };
  for (const [text, words] of Object.entries(cases)) {
    assert.deepEqual(parseQuery(text).words, words);
    assert.equal(parseQuery(text).condition, undefined);
  }
});

Deno.test("any text is read or refused with a reason, and what is read can be written and read again", () => {
  const random = seeded(7);
  const pieces = ["#a", "#!b", "~r", "~r.title", "note.title", "note.content", "note.parents.noteId", "note.x", "tea"];
  pieces.push(...'= != *=* >= %= AND OR not( ( ) " \' \\ , * # 5 TODAY-7 "x y" orderBy limit desc'.split(" "));
  let read = 0;
  for (let round = 0; round < 5_000; round++) {
    const text = random.many(1, 6, () => random.pick(pieces)).join(random.pick([" ", " ", ""]));
    let query, written;
    try {
      query = parseQuery(text);
      written = writeQuery(query);
    } catch (error) {
      assert.ok(error instanceof UserError, `${text}: ${error}`);
      continue;
    }
    read++;
    assert.deepEqual(parseQuery(written).words, query.words, text);
    assert.equal(writeQuery(parseQuery(written)).toLowerCase(), written.toLowerCase(), text);
  }
  assert.ok(read > 500);
});

Deno.test("a quoted value stays one value, whatever it holds", () => {
  const random = seeded(8);
  for (let round = 0; round < 1_000; round++) {
    const value = `x${random.many(0, 10, () => random.pick([..."\"'`\\,#~() =\n", " OR ", "é"])).join("")}`;
    assert.equal(parseQuery(`#a *=* ${quoteValue(value)}`).condition.value, value);
  }
});
