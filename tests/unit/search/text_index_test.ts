import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { Collection } from "../../../src/search/collection.ts";
import { fold } from "../../../src/search/fold.ts";
import { parseTerms, patternOf } from "../../../src/search/query.ts";
import { bestOf, rank } from "../../../src/search/ranking.ts";
import { TEXT_INDEX_SCHEMA, TextIndex } from "../../../src/search/text_index.ts";
import { seeded } from "../../support/random.ts";

/** The terms that a text lacks, found by reading it. */
const missingTerms = (terms, text) => terms.filter((term) => !patternOf(term).test(fold(text)));

function indexOf(documents) {
  const database = new DatabaseSync(":memory:");
  database.exec(TEXT_INDEX_SCHEMA);
  const index = new TextIndex(database);
  const idsByKey = new Map();
  const remove = (key) => {
    index.remove(idsByKey.get(key) ?? []);
    idsByKey.delete(key);
  };
  const put = (key, { title = "", text }) => {
    remove(key);
    idsByKey.set(key, [index.add({ field: "names", text: title }), index.add({ field: "texts", text })]);
  };
  for (const [key, value] of Object.entries(documents)) put(key, typeof value === "string" ? { text: value } : value);
  const matches = async (query, { accept = () => true, ...options } = {}) => {
    const collection = new Collection([...idsByKey.keys()].filter(accept), (key) => idsByKey.get(key));
    const { scored, terms, missingFrom } = await rank(index, parseTerms(query), collection, options);
    return bestOf(scored, terms.length).map(({ key, hasAllWords }) =>
      hasAllWords ? { key } : { key, missing: missingFrom(key) }
    );
  };
  const keys = async (query, options) => (await matches(query, options)).map(({ key }) => key);
  const textOf = (key) => idsByKey.has(key) ? index.textOf(idsByKey.get(key)[1]) : undefined;
  return { put, remove, textOf, matches, keys, [Symbol.dispose]: () => database.close() };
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
    ["the versioning of notes", "note versions"],
    ["a study of it", "studies"],
    ["Das ist ein Haus", "Häusern"],
    ["les chevaux et la mer", "cheval"],
    ["el libro y la casa", "libros"],
    ["новая книга", "новый книгами"],
    ["to jest w domu", "domami"],
    ["학교에서 공부", "학교는"],
    ["في المدرسة", "مدرسة"],
  ];
  for (const [text, query] of cases) {
    using found = indexOf({ wanted: text, other: "nothing to see" });
    assert.deepEqual(await found.matches(query), [{ key: "wanted" }], query);
  }
});

Deno.test("what only looks alike is not found", async () => {
  const cases = [["gadget", "budget"], ["北方的京城", "北京"], ["カイト", "ガイド"], ["C and C#", "C++"], [
    "cats",
    '"cat"',
  ]];
  for (const [text, query] of [...cases, ["red big fox", '"red fox"'], ["apple", "a"], ["it is not so", "notes"]]) {
    using found = indexOf({ text, german: "Das ist ein Satz und nicht mehr" });
    assert.deepEqual(await found.keys(query), [], query);
  }
});

Deno.test("titles, whole words and the order typed rank first", async () => {
  using found = indexOf({
    text: { title: "Monday", text: "the garden needs water" },
    title: { title: "Garden", text: "the roses need water" },
    longer: "a catalogue of things",
    whole: "a cat of things",
    apart: "fox sees one red hen",
    together: "hen sees one red fox",
    ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [n, "unrelated words fill this"])),
  });
  assert.deepEqual(await found.keys("garden"), ["title", "text"]);
  assert.deepEqual(await found.keys("garden", { namesOnly: true }), ["title"]);
  assert.deepEqual(await found.keys("cat"), ["whole", "longer"]);
  assert.deepEqual(await found.keys("red fox"), ["together", "apart"]);
});

Deno.test("partial matches name the missing word, and refused documents leave no trace", async () => {
  using found = indexOf({ all: "tea kettle Zebra", two: "tea kettle", one: "tea", none: "coffee" });
  const partial = [{ key: "two", missing: ["Zebra"] }, { key: "one", missing: ["kettle", "Zebra"] }];
  assert.deepEqual(await found.matches("tea kettle Zebra"), [{ key: "all" }, ...partial]);
  assert.deepEqual(await found.matches("tea kettle Zebra", { accept: (key) => key !== "all" }), partial);
});

Deno.test("an overlong query is refused", () => {
  assert.throws(() => parseTerms("word ".repeat(201)), /at most 200/);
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
  using found = indexOf({});
  const texts = new Map();
  for (let round = 0; round < 600; round++) {
    const key = `key${random.int(0, 20)}`;
    if (random.chance(0.2)) {
      texts.delete(key);
      found.remove(key);
    } else {
      texts.set(key, make(40));
      found.put(key, { title: "", text: texts.get(key) });
    }
    assert.equal(found.textOf(key), texts.get(key)?.replaceAll("\0", " ").toWellFormed());
    const query = make(6);
    const terms = parseTerms(query);
    const complete = [...texts].filter(([, text]) => terms.length && missingTerms(terms, text).length === 0);
    const matches = await found.matches(query, { literal: true });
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
