import assert from "node:assert/strict";
import { cutSections, joinContent, outlineOf, viewOf } from "../../../src/richtext/mod.ts";
import { footnoteEntry, footnoteList, footnoteMark } from "../../../src/richtext/markdown/editor_markup.ts";
import { seeded } from "../../support/random.ts";

/** A note whose every word is unique, and whose footnotes repeat the word that they stand at. */
function randomNote(random) {
  let count = 0;
  const word = () => `w${count++}w`;
  const entries = [];
  const noted = () => {
    const footnote = { id: `f${entries.length}`, index: entries.length + 1 };
    const text = word();
    entries.push(footnoteEntry(footnote, `<p>on-${text}</p>`));
    return `<p>${text}${footnoteMark(footnote)}</p>`;
  };
  const heading = (level = 2 + Math.floor(random() * 3)) => `<h${level}>${word()} &amp; <em>co</em></h${level}>`;
  const kinds = [
    heading,
    heading,
    noted,
    () => `<p style="color:red">${word()}</p>`,
    () => `<div class="mw-heading">${heading()}</div>`,
    () => `<section>${heading()}<p>${word()}</p>${heading()}${noted()}</section>`,
    () => `<blockquote>${heading()}<p>${word()}</p></blockquote>`,
    () => `<pre><code>&lt;h2&gt;${word()}</code></pre>`,
  ];
  const body = heading(2) + Array.from({ length: 12 }, () => kinds[Math.floor(random() * kinds.length)]()).join("");
  return body + (entries.length > 0 ? footnoteList(entries.join("")) : "");
}

const wordsIn = (text) => (text.match(/(?:on-)?w\d+w/g) ?? []).sort();
const html = (content) => ({ kind: "html", content });

function assertFootnotesFit(content) {
  const { text } = viewOf(html(content));
  const marks = [...text.matchAll(/(w\d+w)\[\^(\d+)\]/g)];
  assert.deepEqual(text.match(/^\[\^.*/gm) ?? [], marks.map(([, word, index]) => `[^${index}]: on-${word}`));
}

Deno.test("cutting at any section of the outline, and joining again, loses and doubles nothing", () => {
  const random = seeded(15).next;
  for (let round = 0; round < 60; round++) {
    const content = randomNote(random);
    const outline = outlineOf(viewOf(html(content)));
    const names = round % 3 === 0 ? undefined : outline.filter((_, index) => index === 0 || random() < 0.4);
    const { pieces, rest } = cutSections(html(content), names);
    const remainder = rest(pieces.map(() => "child"));
    const parts = [remainder, ...pieces.map((piece) => piece.content)];
    assert.deepEqual(wordsIn(parts.join()), wordsIn(content));
    const joined = joinContent(html(remainder), pieces.map(({ content }) => ({ content })));
    assert.deepEqual(wordsIn(joined), wordsIn(content));
    for (const part of [...parts, joined]) assertFootnotesFit(part);
  }
});
