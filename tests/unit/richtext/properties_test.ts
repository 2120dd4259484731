import assert from "node:assert/strict";
import { parseFragment } from "parse5";
import * as content from "../../../src/richtext/mod.ts";
import { seeded } from "../../support/random.ts";
import { generatedNote, realNotes } from "./notes.ts";

const html = (stored) => ({ kind: "html", content: stored });
const view = (stored) => content.viewOf(html(stored)).text;
const once = (text, part) => text.split(part).length === 2;
const literal = (find) => ({ find, useRegex: false, flags: "g" });

/** A few words that occur once in the HTML, in its visible text. */
function someWords(stored) {
  const { pick } = seeded(stored.length);
  const words = (stored.replace(/<[^>]*>/g, " ").match(/w\d+x|[a-z]{6,}/g) ?? []).filter((word) => once(stored, word));
  return words.length
    ? [pick(words), pick(words)].filter((word) => content.findText(html(stored), literal(word)).count)
    : [];
}

const PROPERTIES = {
  "writing back the view or a section changes no byte"(stored) {
    const shown = content.viewOf(html(stored));
    assert.equal(content.rewrite(html(stored), `\uFEFF${shown.text.replaceAll("\n", "\r\n")}\r\n`), stored);
    content.outlineOf(shown).slice(0, 3).forEach((line, index) => {
      const { start, end } = shown.headings[index];
      assert.equal(content.findSection(shown, line), shown.headings[index]);
      assert.equal(content.rewrite(html(stored), shown.text.slice(start, end), line), stored);
    });
  },

  "changing a word changes only that word"(stored) {
    for (const find of someWords(stored)) {
      const expected = stored.replace(find, "zebra");
      assert.equal(content.applyEdits(html(stored), [{ find, replace: "zebra" }]).content, expected);
      assert.equal(content.rewrite(html(stored), view(stored).replace(find, "zebra")), expected);
      assert.equal(content.replaceText(html(stored), { ...literal(find), replace: "zebra" }).content, expected);
    }
  },

  "new markup in one block leaves the other blocks identical"(stored) {
    const blocks = parseFragment(stored, { sourceCodeLocationInfo: true }).childNodes
      .filter((node) => /^(?:p|h\d|ul|ol|pre|figure|aside)$/.test(node.tagName) && node.sourceCodeLocation?.endTag)
      .map(({ sourceCodeLocation: { startOffset, endOffset } }) => stored.slice(startOffset, endOffset));
    for (const find of someWords(stored)) {
      const edited = content.rewrite(html(stored), view(stored).replace(find, `${find} <u>zebra</u>`));
      assert.ok(view(edited).includes("zebra"));
      for (const block of blocks) assert.ok(block.includes(find) || edited.includes(block), block);
    }
  },

  "appending only inserts"(stored) {
    const edited = content.append(html(stored), "zebra");
    assert.equal(
      edited.replace(/(?:<\/[\w-]+>)*<p>zebra<\/p>/, "").replace(/<\/[\w-]+>/g, ""),
      stored.replace(/<\/[\w-]+>/g, ""),
    );
    assert.match(view(edited), /^zebra$/m);
  },

  "ticking a to-do changes only its checkbox"(stored) {
    const tasks = content.listTasks(html(stored));
    tasks.slice(0, 2).forEach(({ text, isOpen }, index) => {
      const [find, replace] = [!isOpen, isOpen].map((ticked) => `[${ticked ? "x" : " "}] ${text}`);
      const edited = content.applyEdits(html(stored), [{ find, replace }]).content;
      assert.equal(edited.replaceAll(' checked="checked"', ""), stored.replaceAll(' checked="checked"', ""));
      assert.deepEqual(
        content.listTasks(html(edited)),
        tasks.with(index, { ...tasks[index], mark: replace[1], isOpen: !isOpen }),
      );
    });
  },
};

const SETS = {
  "generated notes": Array.from({ length: 150 }, (_, seed) => generatedNote(seed)).filter(view),
  "Trilium's help pages": realNotes(),
};

for (const [set, notes] of Object.entries(SETS)) {
  for (const [name, check] of Object.entries(PROPERTIES)) {
    Deno.test({ name: `${name}: ${set}`, ignore: notes.length === 0, fn: () => notes.forEach(check) });
  }
}

Deno.test("the view of a well-formed note, written to a new note, reads the same", () => {
  for (let seed = 0; seed < 200; seed++) {
    const shown = view(generatedNote(seed, { sloppy: false }));
    assert.equal(view(content.markdownToHtml(shown)), shown, `seed ${seed}`);
  }
});

Deno.test("a note rewritten into another reads like that one", () => {
  const withoutLayout = (text) => text.replace(/\n[ >]*/g, "");
  for (let seed = 0; seed < 150; seed++) {
    const wanted = view(generatedNote(seed + 1000, { sloppy: false }));
    const result = view(content.rewrite(html(generatedNote(seed)), wanted));
    assert.equal(withoutLayout(result), withoutLayout(wanted), `seed ${seed}`);
  }
});
