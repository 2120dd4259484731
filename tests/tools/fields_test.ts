import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

const set = (t, noteId, ...pairs) =>
  t.call("set_attributes", { noteIds: [noteId], attributes: pairs.map(([name, value]) => ({ name, value })) });

async function collection(t, viewType) {
  const noteId = await t.note(viewType, "", { type: "book" });
  await t.trilium.label(noteId, "viewType", viewType);
  return noteId;
}

async function create(t, parentNoteId, ...pairs) {
  const attributes = pairs.map(([name, value]) => ({ name, value }));
  return (await t.ok("create_note", { parentNoteId, title: "New", attributes })).json.note.noteId;
}

Deno.test("a single field keeps one value, whichever tool sets it", async () => {
  await using t = await notebook();
  await t.trilium.label(t.box, "label:status", "promoted,single,text", true);
  await t.trilium.label(t.box, "label:tag", "promoted,multi,text", true);
  const noteId = await t.note("Card");
  await set(t, noteId, ["status", "Open"], ["tag", "a"]);
  const { fields } = await set(t, noteId, ["Status", "Done"], ["tag", "b"]);
  assert.deepEqual(await t.owned(noteId), ["status=Done", "tag=a", "tag=b"]);
  await t.ok("undo", { operationId: fields.operationId });
  assert.deepEqual(await t.owned(noteId), ["status=Open", "tag=a"]);
  await t.ok("create_attribute", { noteId, type: "label", name: "status", value: "Late" });
  assert.deepEqual(await t.owned(noteId), ["status=Late", "tag=a"]);
  assert.match((await set(t, noteId, ["status", "a"], ["status", "b"])).text, /takes one value.*Nothing was changed/);
  const { attributeId } = (await t.meta(noteId)).attributes.find(({ name }) => name === "tag");
  await t.fails("update_attribute", { attributeId, name: "status" }, /takes one value/);
});

Deno.test("a value is put into its type's form, or refused", async () => {
  await using t = await notebook();
  const noteId = await t.note("Row");
  const cases = {
    number: [[" 12.50 ", "12.50"], ["1,5", "1.5"], ["1,234.5", "1234.5"], ["1.234,5", "1234.5"], ["1,234"], ["12 kg"]],
    boolean: [["Yes", "true"], ["0", "false"], ["", "true"], ["maybe"]],
    date: [["5 March 2026", "2026-03-05"], ["01/02/2026"], ["2026-02-30"], ["2026-03-05 14:00"]],
    datetime: [["2026-03-05 14:00:00", "2026-03-05T14:00"], ["2026-03-05T14:00+02:00", "2026-03-05T12:00"], ["soon"]],
    time: [["9:05:00", "09:05"], ["2pm", "14:00"], ["12:30 a.m.", "00:30"], ["25:00"], ["9"]],
    url: [["example.org/a", "https://example.org/a"], ["see: there"]],
    color: [["#F00", "#ff0000"], ["reddish"]],
  };
  for (const [type, pairs] of Object.entries(cases)) {
    await t.trilium.label(noteId, `label:${type}`, `single,${type}`);
    for (const [given, stored] of pairs) {
      const result = await set(t, noteId, [type, given]);
      if (stored) assert.ok((await t.owned(noteId)).includes(`${type}=${stored}`), `${given}: ${result.text}`);
      else assert.match(result.text, new RegExp(`#${type} must be .*Nothing was changed`), given);
    }
  }
});

Deno.test("a card has one status, spelt like its column", async () => {
  await using t = await notebook();
  const board = await collection(t, "board");
  const settings = { role: "viewConfig", mime: "application/json", title: "board.json" };
  await t.trilium.etapi("POST", "attachments", {
    ownerId: board,
    ...settings,
    content: '{"columns":[{"value":"Done"}]}',
  });
  await t.trilium.label(board, "child:status", "To Do");
  const card = await create(t, board, ["status", "In Progress"]);
  assert.deepEqual(await t.owned(card), ["status=In Progress"]);
  const nested = await create(t, card, ["status", "in progress "]);
  await set(t, card, ["status", "done"]);
  assert.deepEqual([await t.owned(card), await t.owned(nested)], [["status=Done"], ["status=In Progress"]]);

  const plain = await create(t, t.box, ["status", "a"], ["status", "b"]);
  assert.deepEqual(await t.owned(plain), ["status=a", "status=b"]);
});

Deno.test("events, places and rows get the forms that their collections read", async () => {
  await using t = await notebook();
  const [calendar, map, table] = [
    await collection(t, "calendar"),
    await collection(t, "geoMap"),
    await collection(t, "table"),
  ];
  const event = await create(t, calendar, ["startdate", "7 Dec 2026 14:30"], ["endTime", "15:00:00"]);
  assert.deepEqual(await t.owned(event), ["endTime=15:00", "startDate=2026-12-07", "startTime=14:30"]);
  await set(t, event, ["startDate", "2026/12/8"], ["recurrence", "freq=weekly;count=4"]);
  assert.deepEqual((await t.owned(event)).slice(1, 3), [
    "recurrence=RRULE:FREQ=WEEKLY;COUNT=4",
    "startDate=2026-12-08",
  ]);
  assert.deepEqual(await t.owned(await create(t, map, ["geolocation", "33.9° S, 18.4° E"])), [
    "geolocation=-33.9,18.4",
  ]);
  await t.trilium.label(table, "label:price", "single,number");
  assert.deepEqual(await t.owned(await create(t, table, ["price", "3,5"])), ["price=3.5"]);
});

Deno.test("create_note checks its attributes before it writes, and is undone with them", async () => {
  await using t = await notebook({ standIn: true });
  const map = await collection(t, "geoMap");
  const template = await t.note("Book", "<p>Plot</p>");
  await t.trilium.label(template, "label:year", "promoted,single,number");
  const { requests } = t.trilium.standIn;
  const start = requests.length;
  for (
    const [attributes, reason] of [
      [[{ name: "geolocation", value: "Paris" }], /latitude and longitude/],
      [[{ name: "run", value: "hourly" }], /ALLOW_SCRIPTS/],
      [[{ name: "~about", value: "gone1" }], /no note/],
      [[{ name: "year", value: "old" }, { name: "~template", value: template }], /must be a number/],
    ]
  ) await t.fails("create_note", { parentNoteId: map, title: "New", attributes }, reason);
  assert.deepEqual(requests.slice(start).filter(({ method }) => method !== "GET"), []);

  const attributes = [{ name: "year", value: "1954" }, { name: "~template", value: template }];
  const { json } = await t.ok("create_note", { parentNoteId: t.box, title: "New", attributes });
  assert.deepEqual(await t.owned(json.note.noteId), [`template=${template}`, "year=1954"]);
  assert.equal(await t.content(json.note.noteId), "<p>Plot</p>");
  assert.equal(json.cannotBeUndone, undefined);
  await t.ok("undo", { operationId: json.operationId });
  assert.equal(await t.exists(json.note.noteId), false);
});

Deno.test("a target whose inverse takes one value loses its earlier one", async () => {
  await using t = await notebook();
  await t.trilium.label(t.box, "relation:member", "multi,inverse=team", true);
  await t.trilium.label(t.box, "relation:team", "single,inverse=member", true);
  const [red, blue, person] = [await t.note("Red"), await t.note("Blue"), await t.note("Person")];
  await t.trilium.relation(person, "team", red);
  const { fields } = await set(t, blue, ["~member", person]);
  assert.ok(!(await t.owned(person)).includes(`team=${red}`));
  assert.deepEqual([await t.owned(red), await t.owned(blue)], [[], [`member=${person}`]]);
  await t.ok("undo", { operationId: fields.operationId });
  assert.deepEqual([await t.owned(person), await t.owned(blue)], [[`team=${red}`], []]);
});

Deno.test("making a relation inheritable keeps it and its inverse", async () => {
  await using t = await notebook();
  const [tea, shop] = [await t.note("Tea"), await t.note("Shop")];
  await t.trilium.label(tea, "relation:shop", "single,inverse=sells");
  await t.trilium.label(shop, "relation:sells", "multi,inverse=shop");
  await t.trilium.relation(tea, "shop", shop);
  await t.ok("set_attributes", { noteIds: [tea], attributes: [{ name: "~shop", value: shop, isInheritable: true }] });
  assert.deepEqual([(await t.owned(tea)).slice(1), (await t.owned(shop)).slice(1)], [[`shop=${shop}`], [
    `sells=${tea}`,
  ]]);
});

Deno.test("an address field takes no script", async () => {
  await using t = await notebook();
  await t.trilium.label(t.box, "label:site", "promoted,single,url", true);
  const noteId = await t.note("Shop");
  assert.match((await set(t, noteId, ["site", "JavaScript:go()"])).text, /must be an address/);
  assert.deepEqual(await t.owned(noteId), []);
});
