// After a restart, Trilium lists children in the order in which they were made, and not as its UI shows them.
import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

/** Makes the children of `parentId` last first, so that only their positions give the order of `titles`. */
async function children(t, parentId, titles) {
  const ids = [];
  for (const [at, title] of [...titles.entries()].reverse()) {
    ids[at] = await t.trilium.note(parentId, title, "", { notePosition: 10 * (at + 1) });
  }
  return ids;
}

const restart = (t) => t.trilium.standIn.store.restart();
const titlesIn = (text) => [...text.matchAll(/\bItem \w+/g)].map(([title]) => title);

async function shownUnder(t, parentId) {
  const { childBranchIds } = await t.meta(parentId);
  const branches = await Promise.all(childBranchIds.map((id) => t.trilium.etapi("GET", `branches/${id}`)));
  return branches.sort((a, b) => a.notePosition - b.notePosition).map(({ noteId }) => noteId);
}

Deno.test("the tree is in display order on every page", async () => {
  await using t = await notebook({ standIn: true });
  const expected = [];
  const folders = Array.from({ length: 30 }, (_, at) => `Item f${at}`);
  for (const [at, folderId] of (await children(t, t.box, folders)).entries()) {
    const titles = Array.from({ length: 12 }, (_, each) => `Item f${at}n${each}`);
    await children(t, folderId, titles.map((title) => `${title} ${"with a long title ".repeat(8)}`));
    expected.push(folders[at], ...titles);
  }
  restart(t);
  const pages = [];
  for (let offset = 0; offset !== undefined;) {
    const { text, fields } = await t.ok("get_tree", { noteId: t.box, offset });
    pages.push(titlesIn(text));
    offset = fields.nextOffset && Number(fields.nextOffset);
  }
  assert.ok(pages.length > 1);
  assert.deepEqual(pages.flat(), expected);
});

Deno.test("a collection, a merge and a move to a position follow the display order", async () => {
  await using t = await notebook({ standIn: true });
  const slides = await t.note("Slides", "", { type: "book" });
  await t.trilium.label(slides, "viewType", "presentation");
  const [a, b, c] = await children(t, slides, ["Item a", "Item b", "Item c"]);
  const [target, source, added] = [await t.note("Target"), await t.note("Source"), await t.note("Added")];
  const merged = await children(t, source, ["One", "Two", "Three"]);
  restart(t);
  assert.deepEqual((await t.meta(slides)).childNoteIds, [c, b, a]);

  assert.deepEqual(titlesIn((await t.ok("read_note", { noteId: slides })).text), ["Item a", "Item b", "Item c"]);
  await t.ok("merge_notes", { noteIds: [source], intoNoteId: target });
  assert.deepEqual(await shownUnder(t, target), merged);
  await t.ok("move_notes", { noteIds: [added], parentNoteId: slides, position: 2 });
  assert.deepEqual(await shownUnder(t, slides), [a, added, b, c]);
});
