import assert from "node:assert/strict";
import { rewriteLinks } from "../../../src/silverbullet/syntax/links.ts";
import { seeded } from "../../support/random.ts";

Deno.test("each form of link follows a move", () => {
  const move = { from: "P/My page", to: "Q/50% (new)" };
  for (
    const [before, after = before] of [
      ["[[P/My page]] ![[P/My page#A b|c]]", "[[Q/50% (new)]] ![[Q/50% (new)#A b|c]]"],
      ["[[^P/My page@L2C3]] [[/P/My page.md$x]]", "[[^Q/50% (new)@L2C3]] [[/Q/50% (new).md$x]]"],
      ["| [[P/My page\\|x]] |", "| [[Q/50% (new)\\|x]] |"],
      ['---\nup: "[[P/My page]]"\n---\n', '---\nup: "[[Q/50% (new)]]"\n---\n'],
      ["[a](My%20page.md#x)", "[a](../Q/50%25%20%28new%29.md#x)"],
      ['[a](</P/My page> "title")', '[a](</Q/50%25 (new)> "title")'],
      ["[[P/My page/Child]] [[p/my page]] [[Other|P/My page]] [[My page]] P/My page"],
      ["[a](https://example.com/P/My%20page) [b](#top) [c](100%)"],
      ["`[[P/My page]]`\n\n- item\n  ```\n  [[P/My page]]\n  ```\n${f [[P/My page]]}"],
    ]
  ) assert.equal(rewriteLinks(before, "P/Index", move), after);
});

Deno.test("a move changes its links and no other byte, and moving back restores the page", () => {
  const random = seeded(3);
  const names = ["A", "A/B", "AB", "X/A", "X/Y/Zé", "a^b", "Why?", "Docs"];
  const filler = [
    " ",
    "text A ",
    "\r\n",
    "\n\n",
    "\n- ",
    "$& ",
    "[x] ",
    " `[[A]]` ",
    "\n\n```\n[[A]] [a](/A)\n```\n\n",
  ];
  const forms = [
    (n) => `[[${n}]]`,
    (n) => `![[${n}#H|A]]`,
    (n) => `[[^${n}@4]]`,
    (n) => `[A](/${n}.md)`,
    (n) => `[A](<../${n}>)`,
  ];
  for (let round = 0; round < 1000; round++) {
    const [from, to] = [random.pick(names), `New/${random.pick(names)}`];
    const parts = random.many(
      1,
      12,
      () => random.chance(0.5) ? random.pick(filler) : [random.pick(forms), random.pick(names)],
    );
    const page = (rename) => parts.map((part) => typeof part === "string" ? part : part[0](rename(part[1]))).join("");
    const [before, after] = [page((name) => name), page((name) => name === from ? to : name)];
    assert.equal(rewriteLinks(before, "Docs/Index", { from, to }), after);
    assert.equal(rewriteLinks(after, "Docs/Index", { from: to, to: from }), before);
  }
});
