import assert from "node:assert/strict";
import { posix } from "node:path";
import { UserError } from "../../../src/lib/errors.ts";
import { checkNewName, parsePageRef } from "../../../src/silverbullet/syntax/page_name.ts";
import { seeded } from "../../support/random.ts";

Deno.test("no name that is accepted leaves its folder or reaches a dot file, however often it is decoded", () => {
  const random = seeded(1);
  const bits = [
    "a",
    "b",
    "/",
    "/",
    ".",
    "..",
    "%2e",
    "%2E",
    "%2f",
    "%5c",
    "%25",
    "%",
    "2e",
    "\\",
    " ",
    "^",
    "[[",
    "]]",
    "#",
    ".md",
  ];
  const decode = (path) => path.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  let accepted = 0;
  for (let round = 0; round < 20_000; round++) {
    const given = random.many(1, 6, () => random.pick(bits)).join("");
    let ref;
    try {
      ref = parsePageRef(given);
    } catch (error) {
      assert.ok(error instanceof UserError, given);
      continue;
    }
    accepted++;
    const path = `notes/${ref.base ?? ref.literal}.md`;
    for (const seen of [path, decode(path), decode(decode(path))]) {
      assert.equal(posix.normalize(seen.replaceAll("\\", "/")), seen, given);
      assert.doesNotMatch(seen, /\/\./, given);
    }
  }
  assert.ok(accepted > 2000);
});

Deno.test("every way to write a valid name gives that name", () => {
  const random = seeded(2);
  const words = ["Alpha", "日本", "a^b", "50% off", "Why?", "Dr. Who", "a+b & c", "x:y", "(old)", "😀"];
  for (let round = 0; round < 2000; round++) {
    const name = random.many(1, 3, () => random.pick(words)).join(random.pick(["/", " "]));
    checkNewName(name);
    const inner = random.pick(["", "/", "^"]) + name + random.pick(["", ".md"]) +
      random.pick(["", "#Top", "#a/../b", "@7", "@L2", "@l2c4", "$mark"]);
    const ref = parsePageRef(random.pick([inner, ` ${inner} `, `[[${inner}]]`, `![[${inner}|a|b]]`]));
    assert.equal(ref.base ?? ref.literal, name, inner);
  }
});
