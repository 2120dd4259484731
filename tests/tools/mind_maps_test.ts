import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

const MAP = {
  nodeData: {
    id: "r",
    topic: "Tea",
    children: [
      { id: "g", topic: "Green", style: { color: "#0c0" }, tags: ["mild"], children: [{ id: "s", topic: "Sencha" }] },
      { id: "b", topic: "Black", children: [{ id: "a", topic: "Assam" }, { id: "c", topic: "Ceylon" }] },
    ],
  },
  arrows: [{ id: "x", label: "vs", from: "g", to: "a", delta1: { x: 1, y: 2 } }],
  summaries: [{ id: "y", label: "strong", parent: "b", start: 0, end: 1 }],
  direction: 2,
};

async function mapIn(t) {
  const noteId = await t.note("Map", JSON.stringify(MAP), { type: "mindMap" });
  const edit = (...pairs) => t.ok("edit_note", { noteId, edits: pairs.map(([find, replace]) => ({ find, replace })) });
  return { noteId, edit, json: async () => JSON.parse(await t.content(noteId)) };
}

const shape = ({ topic, children }) => children?.length ? { [topic]: children.map(shape) } : topic;

Deno.test("a mind map reads as a list, and writing that back changes nothing", async () => {
  await using t = await notebook();
  const { noteId, json } = await mapIn(t);
  const { body, fields } = await t.ok("read_note", { noteId });
  assert.equal(
    body.trim(),
    "- Tea\n  - Green\n    - Sencha\n  - Black\n    - Assam\n    - Ceylon\n\n" +
      "> Green: tags mild\n> Arrow Green → Assam: vs\n> Summary of Assam, Ceylon: strong",
  );
  await t.ok("write_note", { noteId, content: body.replaceAll("\n", "\r\n"), expectedHash: fields.contentHash });
  assert.deepEqual(await json(), MAP);
});

Deno.test("renaming, adding, moving and removing topics keeps ids, styles, arrows and summaries", async () => {
  await using t = await notebook();
  const { edit, json } = await mapIn(t);
  await edit(["Green", "Unoxidised"], ["    - Assam", "    - Keemun\n    - Assam"]);
  let map = await json();
  assert.deepEqual(map.nodeData.children[0], { ...MAP.nodeData.children[0], topic: "Unoxidised" });
  assert.deepEqual([map.arrows, map.summaries], [MAP.arrows, [{ ...MAP.summaries[0], start: 1, end: 2 }]]);

  await edit(["    - Assam\n", ""], ["    - Sencha", "    - Sencha\n      - Assam"]);
  map = await json();
  assert.deepEqual(map.nodeData.children[0].children[0].children, [{ id: "a", topic: "Assam" }]);
  assert.deepEqual([map.arrows, map.summaries], [MAP.arrows, [{ ...MAP.summaries[0], start: 1, end: 1 }]]);

  assert.match((await edit(["      - Assam\n", ""], ["\n    - Ceylon", ""])).text, /- > Arrow/);
  map = await json();
  assert.deepEqual([map.arrows, map.summaries, map.direction], [[], [], 2]);
});

Deno.test("topics that are added without their indentation become siblings of the match", async () => {
  await using t = await notebook();
  const { edit, json } = await mapIn(t);
  await edit(["- Sencha", "- Sencha\n- Matcha\n  - Usucha"], ["  - Assam", "  - Assam\n  - Keemun"]);
  assert.deepEqual(shape((await json()).nodeData), {
    Tea: [{ Green: ["Sencha", { Matcha: ["Usucha"] }] }, { Black: ["Assam", "Keemun", "Ceylon"] }],
  });
});

Deno.test("a mind map is created from a list, and appended to at its centre or below a topic", async () => {
  await using t = await notebook();
  const content = "\uFEFF* Green\r\n\t* Sencha\r\n* JavaScript: the good parts\r\n";
  const created = await t.ok("create_note", { parentNoteId: t.box, title: "Tea", noteType: "mindMap", content });
  const { noteId } = created.json.note;
  await t.ok("append_to_note", { noteId, content: "- White\n  - Silver" });
  await t.ok("append_to_note", { noteId, content: "Matcha", section: "green" });
  await t.ok("write_note", { noteId, content: "- Peony", section: "White", expectedHash: await t.hash(noteId) });
  assert.deepEqual(shape(JSON.parse(await t.content(noteId)).nodeData), {
    Tea: [{ Green: ["Sencha", "Matcha"] }, "JavaScript: the good parts", { White: ["Peony"] }],
  });
  await t.fails("write_note", { noteId, content: "", expectedHash: await t.hash(noteId) }, /needs a topic/);
});
