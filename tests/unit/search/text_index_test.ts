import assert from "node:assert/strict";
import { fold } from "../../../src/search/fold.ts";
import { parseTerms, patternOf } from "../../../src/search/query.ts";
import { IndexFullError, TextIndex } from "../../../src/search/text_index.ts";
import { seeded } from "../../support/random.ts";

/** The terms that a text lacks, found by reading it. */
const missingTerms = (terms, text) => terms.filter((term) => !patternOf(term).test(fold(text)));

async function indexOf(documents, limit) {
  const index = await TextIndex.open(limit);
  for (const [key, value] of Object.entries(documents)) {
    index.put(key, typeof value === "string" ? { title: "", text: value } : value);
  }
  const matches = (query, options) => index.search(parseTerms(query), options);
  const keys = (query, options) => matches(query, options).map(({ key }) => key);
  return { index, matches, keys, [Symbol.dispose]: () => index.close() };
}

Deno.test("a word is found whatever its case, accents or script", async () => {
  const cases = [
    ["Crème BRÛLÉE", "creme brulee"],
    ["creme", "CRE\u0300ME"],
    ["Straße in Łódź", "strasse lodz"],
    ["ΟΔΟΣ", "οδός"],
    ["İstanbul", "istanbul"],
    ["Ёлка", "елка"],
    ["ﬁnal ＡＢＣ", "final abc"],
    ["hy\u00adphen", "hyphen"],
    ["我们明天去北京开会", "北京"],
    ["東京タワーへ行きました", "タワー"],
    ["使用Docker部署", "docker 部署"],
    ["ｶﾞｲﾄﾞ", "ガイド"],
    ["집에서 일한다", "집"],
    ["ฉันชอบกินข้าว", "กิน"],
    ["it’s R&D—really", "it's r&d"],
    ["launch🚀day", "🚀"],
    ["Acme™ tools", '"acme tools"'],
    ["before\0after", "after"],
    ["budgeting", "budg"],
  ];
  for (const [text, query] of cases) {
    using found = await indexOf({ wanted: text, other: "nothing to see" });
    assert.deepEqual(found.matches(query), [{ key: "wanted" }], query);
  }
});

Deno.test("what only looks alike is not found", async () => {
  const cases = [["gadget", "budget"], ["北方的京城", "北京"], ["カイト", "ガイド"], ["C and C#", "C++"], [
    "cats",
    '"cat"',
  ]];
  for (const [text, query] of [...cases, ["red big fox", '"red fox"'], ["apple", "a"]]) {
    using found = await indexOf({ text });
    assert.deepEqual(found.keys(query), [], query);
  }
});

Deno.test("titles, whole words and the order typed rank first", async () => {
  using found = await indexOf({
    text: { title: "Monday", text: "the garden needs water" },
    title: { title: "Garden", text: "the roses need water" },
    longer: "a catalogue of things",
    whole: "a cat of things",
    apart: "fox sees one red hen",
    together: "hen sees one red fox",
    ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [n, "unrelated words fill this"])),
  });
  assert.deepEqual(found.keys("garden"), ["title", "text"]);
  assert.deepEqual(found.keys("garden", { skipText: true }), ["title"]);
  assert.deepEqual(found.keys("cat"), ["whole", "longer"]);
  assert.deepEqual(found.keys("red fox"), ["together", "apart"]);
});

Deno.test("partial matches name the missing word, and refused documents leave no trace", async () => {
  using found = await indexOf({ all: "tea kettle Zebra", two: "tea kettle", one: "tea", none: "coffee" });
  assert.deepEqual(found.matches("tea kettle Zebra"), [{ key: "all" }]);
  const accept = (key) => key !== "all";
  assert.deepEqual(found.matches("tea kettle Zebra", { accept }), [{ key: "two", missing: ["Zebra"] }]);
});

Deno.test("past the memory limit a document is refused, and replacing one frees its room", async () => {
  using found = await indexOf({}, 1024 * 1024);
  const text = "some words ".repeat(10_000);
  for (let round = 0; round < 30; round++) found.index.put("same", { title: "", text });
  assert.throws(() => {
    for (let n = 0; n < 30; n++) found.index.put(`key${n}`, { title: "", text });
  }, IndexFullError);
});

Deno.test("an overlong query is refused", () => {
  assert.throws(() => parseTerms("word ".repeat(65)), /at most 64/);
  assert.throws(() => parseTerms("x".repeat(2001)), /at most 2000/);
});

Deno.test("through random changes and queries, the index agrees with reading every text", async () => {
  const random = seeded(6);
  const pieces = [
    ..."\"'`*^:(){}+-#,.\\\0\n",
    ..."    ",
    "\ud83d",
    "\u0301",
    "…",
    "½",
    "🚀",
    "北",
    "京",
    "ー",
    "é",
    "ß",
    "c",
  ];
  pieces.push(" AND ", " OR ", " NOT ", "NEAR", "title", "tea", "Team", "42");
  const make = (max) => random.many(0, max, () => random.pick(pieces)).join("");
  using found = await indexOf({});
  const texts = new Map();
  for (let round = 0; round < 1500; round++) {
    const key = `key${random.int(0, 20)}`;
    if (random.chance(0.2)) {
      texts.delete(key);
      found.index.remove(key);
    } else {
      texts.set(key, make(40));
      found.index.put(key, { title: "", text: texts.get(key) });
    }
    assert.equal(found.index.textOf(key), texts.get(key)?.replaceAll("\0", " ").toWellFormed());
    const query = make(6);
    const terms = parseTerms(query);
    const complete = [...texts].filter(([, text]) => terms.length && missingTerms(terms, text).length === 0);
    const matches = found.matches(query);
    assert.deepEqual(
      matches.filter((match) => !match.missing).map((match) => match.key).sort(),
      complete.map(([key]) => key).sort(),
      JSON.stringify(query),
    );
    for (const { key, missing = [] } of matches) {
      const lacking = missingTerms(terms, texts.get(key)).map((term) => term.text);
      assert.ok(missing.every((word) => lacking.includes(word)));
    }
  }
});
