import assert from "node:assert/strict";
import { CANNOT_PROTECT, notebook } from "../../support/notebook.ts";
import { BAIT, clone, confine, MARKER, plant } from "../../support/planted.ts";
import { until } from "../../support/process.ts";

/** One visible note that hangs on hidden ones in every way, and a hidden one that hangs on it. */
async function scene(t, how, searchIndex) {
  const { mcp, inside, outside } = await confine(t, how === "outside" ? "root" : "writeRoot", { searchIndex });
  const shown = await plant(t, inside, "plain");
  const secret = await plant(t, how === "outside" ? outside : inside);
  await t.trilium.label(secret.noteId, "passed", `${MARKER}down`, true);
  await t.trilium.relation(shown.noteId, "about", secret.noteId);
  await clone(t, shown.noteId, secret.noteId);
  const heir = await plant(t, how === "outside" ? outside : shown.noteId);
  await t.trilium.relation(heir.noteId, "inherit", shown.noteId);
  for (const { noteId } of [secret, heir]) {
    if (how === "excluded") await t.trilium.label(noteId, "excludeFromLlm");
    if (how === "protected") await t.trilium.protect(noteId);
  }
  if (how === "protected") await t.trilium.unlock();
  const find = (search, others) => mcp.call("search_notes", { search, ancestorNoteId: inside, ...others });
  return { mcp, find, shown, secret, inside };
}

const untilIndexed = (find) => until(async () => (await find(BAIT, { debug: true })).json.debug.answeredBy === "index");

for (const how of ["outside", "excluded", "protected"]) {
  const options = { ignore: how === "protected" && CANNOT_PROTECT };

  for (const indexed of [false, true]) {
    Deno.test(
      `hits and totals leave out what is ${how}, ${indexed ? "with" : "without"} the index`,
      options,
      async () => {
        await using t = await notebook();
        const { mcp, find, shown, inside } = await scene(t, how, indexed);
        if (indexed) await untilIndexed(find);
        const hitsOf = async (search, others) => {
          const { text, fields } = await find(search, others);
          assert.ok(!text.includes(MARKER), text);
          assert.equal(Number(fields.total), text.includes(shown.noteId) ? 1 : 0, `${search}: ${text}`);
          return Number(fields.total);
        };
        for (const search of [BAIT, "#topic", "#topic = plainlabel", `note.content *=* ${BAIT}`, `${BAIT} #topic`]) {
          for (const others of [{}, { orderBy: "title" }, { orderBy: "contentSize" }, { includeArchivedNotes: true }]) {
            assert.equal(await hitsOf(search, others), 1, search);
          }
        }
        const words = ["title", "text", "label", "down", "prefix", "file"].map((part) => MARKER + part);
        for (const search of [...words, "#passed", `#passed = ${MARKER}down`, `note.text *=* ${MARKER}`, "~about"]) {
          if (search === "~about" && how === "protected") continue;
          assert.equal(await hitsOf(search), 0, search);
          assert.equal(await hitsOf(search, { fastSearch: true }), 0, search);
        }
        const bulk = await mcp.ok("set_attributes", { search: "#topic", attributes: [{ name: "x" }], dryRun: true });
        const preview = await mcp.ok("replace_in_notes", { find: BAIT, replace: "x", ancestorNoteId: inside });
        assert.deepEqual([bulk.fields.skipped, preview.fields.notes], [undefined, "1"]);
      },
    );
  }

  Deno.test(`a note that the index holds is gone from it as soon as it is ${how}`, options, async () => {
    await using t = await notebook();
    const { mcp, inside, outside } = await confine(t);
    const { noteId, branchId } = await plant(t, inside);
    for (let count = 0; count < 3; count++) await t.trilium.note(inside, `${BAIT} ${BAIT}`);
    const find = (search, others) => mcp.ok("search_notes", { search, ...others });
    await untilIndexed(find);
    assert.equal((await find(BAIT)).fields.total, 4);
    if (how === "excluded") await t.trilium.label(noteId, "excludeFromLlm");
    else if (how === "protected") await t.trilium.unlock().then(() => t.trilium.protect(noteId));
    else await clone(t, noteId, outside).then(() => t.trilium.etapi("DELETE", `branches/${branchId}`));
    // It would lie beyond this page, and count only in the total.
    assert.equal((await find(BAIT, { limit: 1 })).fields.total, 3);
    for (const search of [BAIT, `${MARKER}text`]) assert.ok(!(await find(search)).text.includes(noteId));
  });

  Deno.test(`a right guess about what is ${how} is answered like a wrong one`, options, async () => {
    await using t = await notebook();
    const { find, secret, shown, inside } = await scene(t, how, false);
    const guesses = [
      (word) => `note.parents.title *=* ${word}`,
      (word) => `note.ancestors.title *=* ${word}`,
      (word) => `note.children.title *=* ${word}`,
      (word) => `~about.title *=* ${word}`,
      (word) => `note.relations.about.title *=* ${word}`,
      (word) => `#topic AND not(note.parents.labels.topic *=* ${word})`,
      (word) => `#topic AND not(#passed *=* ${word})`,
      (word) => `#topic AND #passed != ${word}down`,
      (word) => `#topic AND note.text *=* ${word}`,
      (word) => `plaintitle ${word}title`,
      (word) => `plaintitle ${word}down`,
      (word) => `plaintitle ${word}prefix`,
    ];
    for (const guess of guesses) {
      const [right, wrong] = [await find(guess(MARKER)), await find(guess("wrongguess"))];
      assert.equal(right.text.replaceAll(MARKER, "wrongguess"), wrong.text, guess(MARKER));
    }
    for (const path of ["note.parents", "note.ancestors", "~about"]) {
      const { isError, text } = await find(`${path}.noteId = ${secret.noteId}`);
      assert.ok(isError && !text.includes(shown.noteId), text);
    }
    assert.match((await find(`note.parents.noteId = ${inside}`)).text, new RegExp(shown.noteId));
  });
}

Deno.test("while nothing is hidden, a condition may walk to other notes", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await t.note("Child");
  assert.match((await t.ok("search_notes", { search: "note.parents.title = Sandbox" })).text, new RegExp(noteId));
  await t.trilium.label(t.box, "excludeFromLlm");
  await t.fails("search_notes", { search: "note.parents.title = Sandbox" }, /limited on this server/);
});
