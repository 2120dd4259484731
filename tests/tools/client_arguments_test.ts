// Calls as real clients send them.
import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

const N8N = { toolCallId: "call_1", sessionId: "s", action: "sendMessage", chatInput: "Add a line", tool: "x" };

Deno.test("what n8n and Gemini CLI add to a call is dropped without a word", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>one</p>");
  for (const extras of [N8N, { wait_for_previous: true }]) {
    assert.equal((await t.ok("read_note", { noteId, ...extras })).fields.notice, undefined);
    await t.ok("append_to_note", { noteId, content: "more", ...extras });
  }
  assert.equal(await t.content(noteId), "<p>one</p><p>more</p><p>more</p>");
});

Deno.test("any other unknown name is passed over by a reader, with a notice, and refused by a writer", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>one</p>");
  assert.match(
    (await t.ok("read_note", { noteId, colour: "red" })).fields.notice,
    /unknown argument "colour".*section/,
  );
  await t.fails("read_note", { id: noteId }, /noteId is required.*Unknown argument "id"/);
  const edit = { find: "one", replace: "two" };
  await t.fails("edit_note", { noteId, edits: [edit], preview: true }, /Unknown argument "preview".*dryRun/);
  await t.fails("edit_note", { noteId, edits: [{ ...edit, regex: true }] }, /Unknown argument "regex" for edits/);
  assert.equal(await t.content(noteId), "<p>one</p>");
});

Deno.test("every reader answers alike with its optional arguments left out or sent empty", async () => {
  await using t = await notebook({ standIn: true, searchIndex: false });
  const noteId = await t.note("Tea", "<p>one</p>");
  const calls = {
    search_notes: { search: "tea" },
    read_note: { noteId },
    get_note: { noteId },
    get_tree: {},
    list_tasks: {},
  };
  for (const { name, inputSchema: { properties } } of (await t.tools()).filter(({ name }) => name in calls)) {
    const expected = (await t.ok(name, calls[name])).text;
    for (const filler of [() => "", () => null, ({ type }) => type === "integer" ? 0 : " "]) {
      const filled = Object.entries(properties).map((
        [key, schema],
      ) => [key, key === "searchFlags" ? "" : filler(schema)]);
      assert.equal((await t.ok(name, { ...Object.fromEntries(filled), ...calls[name] })).text, expected, name);
    }
  }
  await t.fails("search_notes", { search: "tea", limit: -1 }, /limit/);
  await t.fails("read_note", { noteId: "" }, /noteId/);
});

Deno.test("an empty optional changes nothing, unless emptying is all that the call can mean", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>one</p>", { prefix: "old" });
  const blanks = { title: "", noteType: "", mime: "", utcDateCreated: "" };
  await t.ok("update_note_metadata", { noteId, ...blanks, dateCreated: "2020-01-02 03:04" });
  const { title, dateCreated } = await t.meta(noteId);
  assert.deepEqual([title, dateCreated.slice(0, 16)], ["Tea", "2020-01-02 03:04"]);

  const first = await t.trilium.label(noteId, "kind", "green");
  const { attributeId } =
    (await t.ok("update_attribute", { attributeId: first, name: "", value: "", isInheritable: true })).json;
  assert.deepEqual(await t.owned(noteId), ["kind=green"]);
  await t.ok("update_attribute", { attributeId, name: "", value: "" });
  assert.deepEqual(await t.owned(noteId), ["kind"]);
  assert.ok(!(await t.ok("update_branch", { branchId: `${t.box}_${noteId}`, prefix: "" })).json.prefix);

  await t.ok("set_attributes", { noteIds: [noteId], search: "", mode: "", attributes: [{ type: "", name: "a" }] });
  await t.ok("set_attributes", { noteIds: [], search: `note.noteId = ${noteId}`, attributes: [{ name: "b" }] });
  assert.deepEqual(await t.owned(noteId), ["a", "b", "kind"]);
  await t.fails("edit_note", { noteId, edits: [] }, /edits/);
  await t.ok("update_note_content", { noteId, content: "", path: "", encoding: "", expectedHash: "" });
  assert.equal(await t.content(noteId), "");
});

Deno.test("lists, their items and whole calls may come as JSON text, and names in any case", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>w0</p>");
  const spellings = [
    (edit) => ({ noteId, edits: [JSON.stringify(edit)] }),
    (edit) => ({ noteId, edits: JSON.stringify([JSON.stringify(edit)]) }),
    (edit) => ({ noteId, edits: [JSON.stringify([edit])] }),
    (edit) => ({ noteID: noteId, Edits: { ...edit, all: 0 }, "dry-run": "False" }),
    (edit) => ({ noteId, note_id: noteId, edits: [edit], dryRun: "null" }),
    (edit) => ({ kwargs: { noteId, edits: [edit] } }),
    (edit) => ({ input: JSON.stringify({ noteId, edits: [edit] }) }),
    (edit) => JSON.stringify({ noteId, edits: [edit] }),
  ];
  for (const [index, spell] of spellings.entries()) {
    await t.ok("edit_note", spell({ find: `w${index}`, replace: `w${index + 1}` }));
    assert.equal(await t.content(noteId), `<p>w${index + 1}</p>`);
  }
  await t.ok("get_application_information", []);
  await t.ok("create_attribute", { noteId, type: "Label", name: "done", value: true });
  assert.deepEqual(await t.owned(noteId), ["done=true"]);
  await t.fails("read_note", { noteId, note_id: t.box }, /given twice/);
});

Deno.test("a list with one blank item is unused, and ids may come in one text", async () => {
  await using t = await notebook();
  const blank = { type: "", name: "", value: "", isInheritable: false };
  const made = await t.ok("create_note", { parentNoteId: t.box, title: "Tea", attributes: [blank] });
  const [noteId, other] = [made.json.note.noteId, await t.note("Other")];
  assert.equal((await t.ok("read_note", { noteId, noteIds: [""] })).fields.title, "Tea");
  for (const [name, noteIds] of Object.entries({ a: `${noteId}, ${other}`, b: `['${noteId}', '${other}']` })) {
    await t.ok("set_attributes", { noteIds, attributes: [{ name, value: "1" }] });
  }
  await t.ok("remove_attributes", { noteIds: [other], attributes: [{ type: "", name: "a", value: "" }] });
  assert.deepEqual([await t.owned(noteId), await t.owned(other)], [["a=1", "b=1"], ["b=1"]]);
  await t.fails("set_attributes", { noteIds: [noteId], attributes: [blank] }, /attributes/);
});

Deno.test('the "undefined" of an unfilled template is no note id', async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea", "<p>one</p>");
  await t.fails("append_to_note", { noteId: "undefined", content: "two" }, /is the word "undefined", not an id/);
  assert.equal(await t.content(noteId), "<p>one</p>");
});
