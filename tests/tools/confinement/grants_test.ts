// Two grants on one back end: whatever the wide one has put in the caches, the narrow one sees only its own part.
import assert from "node:assert/strict";
import { ALL_RIGHTS, connect, READ_ONLY } from "../../support/client.ts";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { BAIT, clone, MARKER, plant } from "../../support/planted.ts";
import { until } from "../../support/process.ts";
import { startSilverBullet } from "../../support/silverbullet/mod.ts";

async function scene(t) {
  const inside = await t.note("Inside");
  const outside = await plant(t, t.box);
  const own = await plant(t, inside, "own");
  await clone(t, own.noteId, outside.noteId);
  await t.trilium.relation(own.noteId, "about", outside.noteId);
  await t.trilium.label(outside.noteId, "passed", MARKER, true);
  const narrow = await t.withGrant({ trilium: { root: inside, writeRoot: inside } });
  return { inside, outside, own, narrow };
}

Deno.test("a narrow grant sees nothing of what a wide one has read or indexed", async () => {
  await using t = await notebook();
  const { outside, own, narrow } = await scene(t);
  const wide = await t.withGrant({ trilium: { root: t.box, writeRoot: t.box } });
  const indexed = async (mcp) =>
    (await mcp.ok("search_notes", { search: BAIT, debug: true })).json.debug.answeredBy === "index";
  for (let round = 0; round < 2; round++) {
    assert.match((await wide.ok("get_note", { noteId: own.noteId })).text, new RegExp(outside.noteId));
    assert.match((await wide.ok("read_note", { noteId: outside.noteId })).text, new RegExp(MARKER));
    await until(() => indexed(wide));

    await narrow.fails("read_note", { noteId: outside.noteId }, /no note/);
    assert.equal((await narrow.ok("search_notes", { search: BAIT })).json.total, 1);
    for (const [name, args] of [["get_note", own], ["read_note", own], ["get_tree"], ["list_tasks"]]) {
      const { text } = await narrow.ok(name, args && { noteId: args.noteId });
      assert.doesNotMatch(text, new RegExp(`${MARKER}|${outside.noteId}`), name);
    }
    await until(() => indexed(narrow));
  }
  assert.equal((await wide.ok("search_notes", { search: BAIT })).json.total, 2);
});

Deno.test("each grant has its own tools and rights", async () => {
  await using t = await notebook({ allowScripts: true });
  const noteId = await t.note("T", "<p>a</p>");
  const reader = await t.withGrant({ trilium: READ_ONLY });
  const careful = await t.withGrant({ allowScripts: false });
  assert.ok((await reader.tools()).every(({ annotations }) => annotations.readOnlyHint));
  await reader.fails("append_to_note", { noteId, content: "b" }, /switched off/);
  const script = { noteId, content: "<p>a</p><script>1</script>" };
  await careful.fails("update_note_content", script, /ALLOW_SCRIPTS/);
  assert.equal(await t.content(noteId), "<p>a</p>");
  await t.ok("update_note_content", script);
  assert.equal(await t.content(noteId), script.content);
});

Deno.test("a narrow grant cannot use a wide one's operations, previews or deleted titles", async () => {
  await using t = await notebook();
  const { outside, narrow } = await scene(t);
  const replacement = { find: MARKER, replace: "x" };
  const { previewId } = (await t.ok("replace_in_notes", { ...replacement, ancestorNoteId: t.box })).fields;
  await narrow.fails("replace_in_notes", { ...replacement, previewId }, /is unknown/);

  const { operationId } = (await t.ok("append_to_note", { noteId: outside.noteId, content: "kept" })).fields;
  const { text } = await narrow.fails("undo", { operationId }, /no operation/);
  assert.ok(!text.includes(outside.noteId));
  assert.match(await t.content(outside.noteId), /kept/);

  if (LACKS_HISTORY) return;
  await t.ok("delete_note", { noteId: outside.noteId });
  assert.doesNotMatch((await narrow.ok("get_note_history")).text, new RegExp(MARKER));
  await narrow.fails("undelete_note", { noteId: outside.noteId }, /no deleted note/);
  assert.equal(await t.exists(outside.noteId), false);
});

Deno.test("two grants on one space each search and read their own folder", async () => {
  await using space = await startSilverBullet();
  await using wide = await connect({ silverbullet: space, rights: ALL_RIGHTS });
  const narrow = await wide.withGrant({ silverbullet: { prefix: "work/" } });
  await wide.ok("sb_write_page", { page: "Diary", content: `${BAIT} ${MARKER}` });
  await wide.ok("sb_write_page", { page: "work/Plan", content: BAIT });
  assert.equal((await wide.ok("sb_search", { query: BAIT })).fields.total, "2");
  assert.match((await narrow.ok("sb_search", { query: BAIT })).text, /^total: 1\n---\nPlan /);
  await narrow.fails("sb_read_page", { page: "Diary" }, /no page/);
  await narrow.ok("sb_append_to_page", { page: "Plan", content: "sorrel" });
  assert.match((await wide.ok("sb_search", { query: "sorrel" })).body, /^work\/Plan /);
});
