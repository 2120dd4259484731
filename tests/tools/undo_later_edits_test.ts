// Undo after a person has worked on the same text.
import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

const CODE = { type: "code", mime: "text/plain" };
const list = (...items) => `<ul>${items.map((item) => `<li>${item}</li>`).join("")}</ul>`;
const append = (content) => ["append_to_note", { content }];
const rewrite = (content) => ["update_note_content", { content }];

/** `later` is what the person saves. `result` is what the undo leaves, or the place that its refusal quotes. */
const CASES = {
  "refuses where our paragraph has been moved": {
    start: "<p>a</p><p>b</p>",
    write: append("Buy tea"),
    later: "<p>Buy tea</p><p>a</p><p>b</p>",
    result: /CONFLICT.*"Buy tea"/,
  },
  "refuses where our list item has been moved and reworded": {
    start: list("a", "b"),
    write: append("- Buy tea"),
    later: list("Buy green tea", "a", "b"),
    result: /CONFLICT.*"Buy green tea"/,
  },
  "refuses where our line has been moved": {
    kind: CODE,
    start: "a\nb\nc\n",
    write: append("tea"),
    later: "tea\na\nb\nc\n",
    result: /CONFLICT.*"tea"/,
  },
  "succeeds where our paragraph has been deleted and another written": {
    start: "<p>a</p><p>b</p>",
    write: append("Buy tea"),
    later: "<p>Buy jam</p><p>a</p><p>b</p>",
    result: "<p>Buy jam</p><p>a</p><p>b</p>",
  },
  "keeps the items that were added to a list that we began": {
    start: "<p>a</p>",
    write: append("- tea\n- milk\n\nDone"),
    later: `<p>a</p>${list("tea", "jam", "milk", "ham")}<p>Done</p>`,
    result: `<p>a</p>${list("jam", "ham")}`,
  },
  "refuses where a cell was added to our row": {
    start: "<table><tbody><tr><td>a</td></tr></tbody></table>",
    write: append("<tr><td>tea</td></tr>"),
    later: "<table><tbody><tr><td>a</td><td>1</td></tr><tr><td>tea</td><td>2</td></tr></tbody></table>",
    result: /CONFLICT.*tea/,
  },
  "leaves no empty list where our item has been indented": {
    start: list("a", "b"),
    write: append("- tea"),
    later: list("a", `b${list("tea")}`),
    result: list("a", "b"),
  },
  "takes back what the editor has only respelt": {
    start: "<p>a</p>",
    write: append("**hot *tea***"),
    later: "<p>b</p><p><strong>hot </strong><em><strong>tea</strong></em></p>",
    result: "<p>b</p>",
  },
  "takes back a picture's size and a fixed space": {
    start: '<p>1&nbsp;cup</p><p><img src="data:," width="10"></p><p>a</p>',
    write: rewrite('<p>1 cup</p><p><img src="data:," width="20"></p><p>a</p>'),
    later: '<p>1 cup</p><p><img src="data:," width="20"></p><p>b</p>',
    result: '<p>1&nbsp;cup</p><p><img src="data:," width="10"></p><p>b</p>',
  },
  "does not double a paragraph that has been put back": {
    start: "<p>a</p><p>Buy tea</p>",
    write: rewrite("<p>a</p>"),
    later: "<p>a</p><p>Buy tea</p><p>b</p>",
    result: "<p>a</p><p>Buy tea</p><p>b</p>",
  },
  "refuses where a paragraph has been put back in other words": {
    start: "<p>a</p><p>Buy tea</p>",
    write: rewrite("<p>a</p>"),
    later: "<p>a</p><p>Buy green tea</p>",
    result: /CONFLICT.*"Buy green tea"/,
  },
  "follows an editor that has turned CRLF into LF": {
    kind: CODE,
    start: "a\r\nb\r\nc\r\nd\r\n",
    write: rewrite("a\r\nc\r\nd\r\ntea\r\n"),
    later: "A\nc\nd\ntea\n",
    result: "A\nb\nc\nd\n",
  },
};

for (const [name, { kind, start, write: [tool, args], later, result }] of Object.entries(CASES)) {
  Deno.test(`undo ${name}`, async () => {
    await using t = await notebook();
    const noteId = await t.trilium.note(t.box, "Plan", start, kind);
    const { operationId } = (await t.ok(tool, { noteId, ...args })).fields;
    await t.put(noteId, later);
    const isRefused = result instanceof RegExp;
    await (isRefused ? t.fails("undo", { operationId }, result) : t.ok("undo", { operationId }));
    assert.equal(await t.content(noteId), isRefused ? later : result);
  });
}

Deno.test("a new note with an aligned table goes after the editor's save, but not after realigning", async () => {
  await using t = await notebook();
  const saved = (cell) => `<figure class="table"><table><thead><tr><th>a</th>${cell}</tr></thead></table></figure>`;
  for (
    const [content, cell] of [
      ["| a | b |\n|:--|--:|", '<th style="text-align:right;">b</th>'],
      [
        '<table><tr><th align="left">a</th><th align="right">b</th></tr></table>',
        '<th><p style="text-align:right;">b</p></th>',
      ],
    ]
  ) {
    const { note, operationId } = (await t.ok("create_note", { parentNoteId: t.box, title: "A", content })).fields;
    await t.put(note.noteId, saved(cell.replace("right", "center")));
    await t.fails("undo", { operationId }, /edited/);
    await t.put(note.noteId, saved(cell));
    await t.ok("undo", { operationId });
    assert.ok(!await t.exists(note.noteId));
  }
});
