import assert from "node:assert/strict";
import { parseFragment } from "parse5";
import { RAW_TEXT } from "../../../src/richtext/guard/tags.ts";
import { tokenize } from "../../../src/richtext/tokens.ts";
import { seeded } from "../../support/random.ts";

// Only elements that a browser leaves where they are, so that its tree shows every start tag.
const PIECES = [
  ..."<span <SPAN <x-y </span </x-y <script> </script> <SCRIPT/ </script <style> </style> <xmp> </xmp".split(" "),
  ..."> > > > /> < </ / = = ' \" <!-- --> --!> - <! <? <![CDATA[ ]]> a B &amp; &amp &quot= &#10; é 😀".split(" "),
  ...[" ", " ", " a=", ' b="c"', "\n", "\r\n", "\r", "\t", "\f", "\0", "\u00a0"],
];

function nodesOf({ childNodes = [] }) {
  return childNodes.flatMap((node) => {
    const { startOffset, startTag } = node.sourceCodeLocation;
    if (node.nodeName === "#text") return [];
    if (!startTag) return [{ comment: startOffset }];
    return [{ name: node.tagName, start: startOffset, end: startTag.endOffset, attrs: node.attrs }, ...nodesOf(node)];
  });
}

Deno.test("start tags, attributes and comments are found where parse5 finds them", () => {
  const { pick } = seeded(1);
  for (let round = 0; round < 5000; round++) {
    const html = Array.from({ length: 25 }, () => pick(PIECES)).join("");
    const found = [...tokenize(html, RAW_TEXT)].filter(({ type }) => type !== "end").map(
      ({ type, name, start, end, attributes }) =>
        type === "comment"
          ? { comment: start }
          : { name, start, end, attrs: attributes.map(({ name, value }) => ({ name, value })) },
    );
    assert.deepEqual(found, nodesOf(parseFragment(html, { sourceCodeLocationInfo: true })), JSON.stringify(html));
  }
});
