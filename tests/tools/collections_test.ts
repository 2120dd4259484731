import assert from "node:assert/strict";
import { LACKS_SHEETS, notebook } from "../support/notebook.ts";

/** Makes a note with attributes: `~name` is a relation, and a definition is inheritable. */
async function labelled(t, parent, title, attributes = {}, type = "text") {
  const noteId = await t.trilium.note(parent, title, "", { type });
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("~")) await t.trilium.relation(noteId, name.slice(1), value);
    else await t.trilium.label(noteId, name, value, /^(label|relation):/.test(name));
  }
  return noteId;
}

const collection = (t, viewType, attributes) => labelled(t, t.box, viewType, { viewType, ...attributes }, "book");
const boardJson = (...values) => ({
  role: "viewConfig",
  mime: "application/json",
  title: "board.json",
  content: JSON.stringify({ columns: values.map((value) => ({ value })) }),
});

/** The view without its ids. */
async function shown(t, noteId, args) {
  return (await t.ok("read_note", { noteId, ...args })).body.replace(/ \(\w{12}\)/g, "").trim();
}

/** Does what a read says about adding an item, with this value for its first attribute. */
async function addAsTold(t, noteId, title, value) {
  const [, parentNoteId, list] = /create_note under (\w+) with attributes (\[.*?\])/
    .exec((await t.ok("read_note", { noteId })).text);
  await t.ok("create_note", { parentNoteId, title, attributes: [{ ...JSON.parse(list)[0], value }] });
}

Deno.test("a board reads by column, without hidden or archived cards, and says how to add one", async () => {
  await using t = await notebook();
  const board = await collection(t, "board", { "label:due": "promoted,single,date" });
  const { attachmentId } = await t.trilium.etapi("POST", "attachments", {
    ownerId: board,
    ...boardJson("Done", "Idle"),
  });
  const parent = await labelled(t, board, "Plant", { status: "To Do", due: "2027-03-01" });
  await labelled(t, parent, "Dig", { status: "To Do" });
  await labelled(t, board, "Loose");
  await labelled(t, board, "Old", { status: "Done", archived: "" });
  await labelled(t, await labelled(t, board, "Secret", { status: "Hush", excludeFromLlm: "" }), "Below", {
    status: "x",
  });
  await addAsTold(t, board, "Water", "Done");
  assert.equal(
    await shown(t, board),
    "## Done\n- Water\n\n## Idle\n\n## To Do\n- Dig\n- Plant; due=2027-03-01\n\n## Not shown: no status\n- Loose",
  );
  assert.equal(await shown(t, board, { section: "done" }), "## Done\n- Water");
  await t.fails("create_attachment", { ownerId: board, ...boardJson("x") }, new RegExp(`edit_note.*${attachmentId}`));
  await t.fails("create_attachment", { ownerId: board, title: "board.json", content: "{}" }, /edit_note/);
  assert.equal((await t.attachments(board)).length, 1);
});

Deno.test("a board by relation and a table name only visible targets", async () => {
  await using t = await notebook();
  const [ann, secret] = [await labelled(t, t.box, "Ann"), await labelled(t, t.box, "Secret", { excludeFromLlm: "" })];
  const board = await collection(t, "board", { "board:groupBy": "~owner" });
  await t.trilium.etapi("POST", "attachments", { ownerId: board, ...boardJson(secret, ann) });
  await labelled(t, board, "Spy", { "~owner": secret });
  await addAsTold(t, board, "Dig", ann);
  assert.equal(await shown(t, board), "## Ann\n- Dig\n\n## Not shown: no owner\n- Spy");

  const table = await collection(t, "table", {
    "label:price": "promoted,alias=Cost,single,number",
    "label:tag": "promoted,multi",
    "relation:shop": "single",
  });
  await labelled(t, await labelled(t, table, "A|B", { price: "2", "~shop": ann }), "Small", { "~shop": secret });
  await addAsTold(t, table, "Assam", "3");
  assert.equal(
    await shown(t, table),
    "| Title | Cost (price) | shop |\n|---|---|---|\n| A\\|B | 2 | Ann |\n| ↳ Small |  |  |\n| Assam | 3 |  |",
  );
});

Deno.test("a new table says how to add a row, and a renamed column keeps its place", async () => {
  await using t = await notebook();
  const column = (name) => ({ name: `label:${name}`, value: "promoted,single,text", isInheritable: true });
  const attributes = [{ name: "viewType", value: "table" }, ...["year", "region", "grape"].map(column)];
  const { json, text } = await t.ok("create_note", {
    parentNoteId: t.box,
    title: "Wine",
    noteType: "book",
    attributes,
  });
  assert.match(text, /Add a row: create_note under/);
  await t.ok("rename_attribute", { name: "region", newName: "area", ancestorNoteId: t.box });
  assert.match(await shown(t, json.note.noteId), /^\| Title \| year \| area \| grape \|/);
});

Deno.test("a calendar reads as its events, a map as its places, a presentation as its slides", async () => {
  await using t = await notebook();
  const calendar = await collection(t, "calendar");
  await labelled(t, calendar, "Fair", { startDate: "2027-02-03", endDate: "2027-02-05" });
  await labelled(t, calendar, "Tax", { "calendar:startDate": "due", due: "2027-01-31", startTime: "09:00" });
  await labelled(t, calendar, "Lost", { startDate: "2027-01-01", startTime: "09:00:00" });
  await addAsTold(t, calendar, "Tasting", "2027-01-05");
  assert.equal(
    await shown(t, calendar),
    "## 2027-01\n- 2027-01-05: Tasting\n- 2027-01-31 09:00: Tax\n\n## 2027-02\n- 2027-02-03 to 2027-02-05: Fair\n\n" +
      "## Not shown: no valid startDate or startTime\n- Lost",
  );
  const map = await collection(t, "geoMap");
  await addAsTold(t, map, "Uji", "34.88,135.8");
  assert.equal(await shown(t, map), "- Uji: 34.88,135.8");
  const slides = await collection(t, "presentation");
  await labelled(t, await labelled(t, slides, "One"), "Aside");
  await labelled(t, slides, "Two");
  assert.equal(await shown(t, slides), "1. One\n   - Aside\n2. Two");
});

Deno.test("a long list is paged, and every page says how to add an item", async () => {
  await using t = await notebook();
  const list = await collection(t, "grid");
  for (let at = 0; at < 120; at++) await labelled(t, list, `Item ${at} ${"茶".repeat(80)}`);
  const first = await t.ok("read_note", { noteId: list });
  const second = await t.ok("read_note", { noteId: list, offset: parseInt(first.fields.nextOffset) });
  assert.equal((first.body + second.body).match(/^- Item/gm).length, 120);
  assert.match(second.text, /Add an item: create_note under/);
});

Deno.test("a saved search reads as its visible hits, in its order, and never runs a script", async () => {
  await using t = await notebook();
  const shop = await labelled(t, t.box, "Shop");
  for (const [title, cost] of [["A", "2"], ["B", "3"], ["C", "4"], ["Cheap", "1"]]) {
    await labelled(t, shop, title, { cost });
  }
  const secret = await labelled(t, shop, "Secret", { cost: "9", excludeFromLlm: "" });
  await labelled(t, t.box, "Elsewhere", { cost: "9" });
  const settings = {
    searchString: "#cost > 1",
    "~ancestor": shop,
    orderBy: "title",
    orderDirection: "desc",
    limit: "2",
  };
  const saved = (attributes) => labelled(t, t.box, "Saved", { ...settings, ...attributes }, "search");
  assert.equal(await shown(t, await saved()), "2 hits:\n- C\n- B");
  assert.equal(await shown(t, await saved({ "~ancestor": secret })), "0 hits.");
  assert.match(await shown(t, await saved({ "~searchScript": shop })), /cannot be run here/);
  assert.match(await shown(t, await saved({ searchString: "note.nonsense = 1" })), /cannot be run here/);
});

Deno.test("a relation map, a canvas and a chat read as outlines that tell nothing of hidden notes", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const secret = await labelled(t, t.box, "Secret", { excludeFromLlm: "" });
  const bob = await labelled(t, t.box, "Bob", { "~knows": secret });
  const ann = await labelled(t, t.box, "Ann", { "~knows": bob });
  const notes = [ann, bob, secret].map((noteId) => ({ noteId, x: 0, y: 0 }));
  const map = await t.note("Map", JSON.stringify({ notes, transform: {} }), { type: "relationMap" });
  assert.equal(await shown(t, map), "## Notes\n- Ann\n- Bob\n\n## Relations\n- Ann ~knows Bob");
  await t.fails("update_note_content", { noteId: map, content: JSON.stringify({ notes }) }, /transform/);

  const elements = [
    { id: "a", type: "rectangle", y: 5 },
    { id: "b", type: "ellipse", y: 9 },
    { id: "c", type: "text", text: "Green\nleaf", originalText: "Green leaf", containerId: "a" },
    { id: "d", type: "arrow", startBinding: { elementId: "a" }, endBinding: { elementId: "b" } },
    { id: "e", type: "text", text: "dries", containerId: "d" },
    { id: "f", type: "text", text: "Gone", isDeleted: true },
  ];
  const canvas = await t.note("Canvas", JSON.stringify({ elements }), { type: "canvas" });
  assert.equal(
    await shown(t, canvas),
    "Texts:\n- Green leaf (rectangle)\nConnections:\n- Green leaf → (ellipse): dries\nWithout text: 1 ellipse",
  );
  await t.fails("edit_note", { noteId: canvas, edits: [{ find: "dries", replace: "x" }] }, /update_note_content/);

  const toolCall = { toolName: "get_note", input: { noteId: secret }, result: "Secret words" };
  const messages = [
    { role: "user", content: "Which tea?" },
    { role: "assistant", type: "thinking", content: "Secret thoughts" },
    { role: "assistant", content: [{ type: "tool_call", toolCall }, { type: "text", content: "Sencha." }] },
  ];
  const chat = await t.note("Chat", JSON.stringify({ version: 1, messages }), { type: "llmChat" });
  assert.equal(await shown(t, chat), "**user**: Which tea?\n\n**assistant** (tool get_note): Sencha.");
  const refusal = await t.fails("edit_note", { noteId: chat, edits: [{ find: "Secret word?", replace: "" }] }, /chat/);
  assert.doesNotMatch(refusal.text, /Secret/);
});
