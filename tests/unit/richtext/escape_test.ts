import assert from "node:assert/strict";
import { decodeHTML } from "entities";
import { markdownToHtml, viewOf } from "../../../src/richtext/mod.ts";
import { seeded } from "../../support/random.ts";

Deno.test("text of dots, underscores and backslashes comes back from its view as it was", () => {
  const random = seeded(7);
  const parts = [".", "..", "_", "__", "\\", "C:", "%a%", "a", " a ", "*", "$"];
  const made = Array.from({ length: 1_500 }, () => random.many(1, 6, () => random.pick(parts)).join(""));
  for (const words of ["..__", "..__init__", ...made]) {
    const text = `see ${words} here`.replace(/ +/g, " ");
    const view = viewOf({ kind: "html", content: `<p>${text}</p>` }).text;
    assert.equal(decodeHTML(markdownToHtml(view)), `<p>${text}</p>`, `${text} reads as ${view}`);
  }
});
