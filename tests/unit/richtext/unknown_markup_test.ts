// Trilium adds markup every month. These tests scatter invented elements and attributes through notes, and edit them.
import assert from "node:assert/strict";
import { parseFragment } from "parse5";
import * as content from "../../../src/richtext/mod.ts";
import { seeded } from "../../support/random.ts";
import { generatedNote, realNotes } from "./notes.ts";

const html = (stored) => ({ kind: "html", content: stored });
const view = (stored) => content.viewOf(html(stored)).text;
const inventions = (stored) => (stored.match(/zq\d+q/g) ?? []).sort();

function* elementsOf(node) {
  if (node.sourceCodeLocation?.startTag) yield node;
  for (const child of node.childNodes ?? []) yield* elementsOf(child);
}

/** Each invention has a name of the form `zq12q`, which occurs once. */
function scatter(stored, seed, { elements }) {
  const { chance, pick } = seeded(seed);
  const insertions = [];
  const name = () => `zq${insertions.length}q`;
  for (
    const { tagName, sourceCodeLocation: at } of elementsOf(parseFragment(stored, { sourceCodeLocationInfo: true }))
  ) {
    if (chance(0.2)) insertions.push([at.startOffset + 1 + tagName.length, ` data-new-flag="${name()}"`]);
    if (!elements || !chance(0.15)) continue;
    if (/^(?:p|li|td|h\d|strong)$/.test(tagName)) {
      const inline = [
        `<x-chip kind="${name()}"></x-chip>`,
        `<span class="chip" data-id="${name()}"></span>`,
        `<i class="${name()}"></i>`,
      ];
      insertions.push([at.startTag.endOffset, pick(inline)]);
    } else if (/^(?:pre|figure|blockquote|aside)$/.test(tagName)) {
      insertions.push([
        at.startOffset,
        pick([`<section class="${name()}"></section>`, `<div data-widget="${name()}"><p>kept</p></div>`]),
      ]);
    }
  }
  return insertions.sort(([a], [b]) => b - a).reduce(
    (all, [at, text]) => all.slice(0, at) + text + all.slice(at),
    stored,
  );
}

/** A few runs of text, each all that one element holds, that occur once. */
function someTexts(stored, seed) {
  const texts = [...stored.matchAll(/>([\w ,.]{6,})</g)].map(([, text]) => text.trim())
    .filter((text) =>
      /[a-z]\w{3}/.test(text) && stored.split(text).length === 2 && view(stored).split(text).length === 2
    );
  const { pick } = seeded(seed);
  return texts.length ? [pick(texts), pick(texts)] : [];
}

const SETS = {
  "generated notes": Array.from({ length: 60 }, (_, seed) => generatedNote(seed, { sloppy: false })),
  "Trilium's help pages": realNotes().filter(({ length }) => length < 8000),
};

for (const [set, notes] of Object.entries(SETS)) {
  const test = (name, check) =>
    Deno.test(`${name}: ${set}`, { ignore: notes.length === 0 }, () => notes.forEach(check));

  test("unknown data attributes are not in the view", (stored, seed) => {
    assert.equal(view(scatter(stored, seed, { elements: false })), view(stored));
  });

  test("no edit of text loses an unknown element or attribute", (original, seed) => {
    const stored = scatter(original, seed, { elements: true });
    const shown = view(stored);
    assert.equal(content.rewrite(html(stored), shown), stored);
    const results = [content.append(html(stored), "- [ ] zebra"), content.rewrite(html(stored), `zebra\n\n${shown}`)];
    for (const find of someTexts(stored, seed)) {
      for (const replace of ["", "zebra", `${find} <u>zebra</u>`]) {
        results.push(content.applyEdits(html(stored), [{ find, replace }]).content);
      }
      results.push(content.rewrite(html(stored), shown.replace(find, "zebra crossing")));
    }
    for (const result of results) assert.deepEqual(inventions(result), inventions(stored), `seed ${seed}`);
  });
}
