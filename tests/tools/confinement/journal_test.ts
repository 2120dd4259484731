import assert from "node:assert/strict";
import { notebook } from "../../support/notebook.ts";
import { clone, confine, MARKER } from "../../support/planted.ts";

/** The calendar lies outside any sandbox, so this takes an unused year of it, and removes that afterwards. */
async function calendarOf(t) {
  const year = 2200 + Math.floor(Math.random() * 7_000);
  const open = (path) => t.trilium.etapi("GET", `calendar/${path}`);
  const { noteId: yearId, parentNoteIds: [calendarId] } = await open(`years/${year}`);
  const days = async () => (await t.trilium.etapi("GET", `notes?search=%23dateNote&ancestorNoteId=${yearId}`)).results;
  return {
    year,
    yearId,
    calendarId,
    open,
    dayCount: async () => (await days()).length,
    [Symbol.asyncDispose]: () => t.trilium.etapi("DELETE", `notes/${yearId}`),
  };
}

for (const setting of ["root", "writeRoot"]) {
  Deno.test(`a journal outside the ${setting} gets no new note, also beside a calendar of the assistant's`, async () => {
    await using t = await notebook();
    await using calendar = await calendarOf(t);
    const { mcp, inside } = await confine(t, setting);
    const date = `${calendar.year}-03-05`;
    const refusal = setting === "root" ? /no journal note/ : /TRILIUM_WRITE_ROOT/;
    await mcp.fails("append_to_journal", { date, content: "Text" }, refusal);
    const older = { parentNoteId: inside, title: "Mine", dateCreated: "1999-01-01" };
    const { noteId } = (await mcp.ok("create_note", older)).json.note;
    await mcp.ok("create_attribute", { noteId, type: "label", name: "calendarRoot" });
    await mcp.fails("get_day_note", { date }, refusal);
    await mcp.fails("get_month_note", { date: `${calendar.year}-03` }, refusal);
    assert.deepEqual((await t.meta(calendar.yearId)).childNoteIds, []);
  });
}

Deno.test("an outside day or inbox is answered like a missing one, and an inside journal works", async () => {
  await using t = await notebook();
  await using calendar = await calendarOf(t);
  const { mcp, outside } = await confine(t);
  const date = `${calendar.year}-03-05`;
  const missing = await mcp.fails("get_day_note", { date }, /no journal note/);
  const { noteId } = await calendar.open(`days/${date}`);
  await t.trilium.label(outside, "inbox");
  for (const tool of ["get_day_note", "get_inbox_note"]) {
    assert.equal((await mcp.call(tool, { date })).text, missing.text);
  }

  const journal = await t.serve({ root: calendar.calendarId });
  assert.equal((await journal.ok("get_day_note", { date })).json.noteId, noteId);
  await journal.ok("append_to_journal", { date: `${calendar.year}-04-01`, content: "Text" });
  assert.equal(await calendar.dayCount(), 2);
});

Deno.test("a hidden or shared part of the journal gets no new note", async () => {
  await using t = await notebook();
  await using calendar = await calendarOf(t);
  const { year, open } = calendar;
  const day = await open(`days/${year}-01-05`);
  await t.put(day.noteId, `<p>${MARKER}</p>`);
  await t.trilium.label(day.noteId, "excludeFromLlm");
  await t.trilium.label((await open(`months/${year}-02`)).noteId, "excludeFromLlm");
  await clone(t, (await open(`months/${year}-03`)).noteId, "_share");
  const append = (date) => ({ date: `${year}-${date}`, content: "Text" });
  await t.fails("append_to_journal", append("01-05"), /no journal note/);
  await t.fails("append_to_journal", append("02-05"), /no journal note/);
  await t.fails("append_to_journal", append("03-05"), /ALLOW_SHARING/);
  assert.deepEqual([await calendar.dayCount(), await t.content(day.noteId)], [1, `<p>${MARKER}</p>`]);
  await t.ok("append_to_journal", append("01-06"));
});

Deno.test("a shared week gets no new day", async () => {
  await using t = await notebook();
  await using calendar = await calendarOf(t);
  const { year, open } = calendar;
  const attributeId = await t.trilium.label(calendar.calendarId, "enableWeekNote");
  try {
    const { parentNoteIds: [weekId], noteId } = await open(`days/${year}-06-15`);
    await t.trilium.etapi("DELETE", `notes/${noteId}`);
    await clone(t, weekId, "_share");
    await t.fails("get_day_note", { date: `${year}-06-15` }, /ALLOW_SHARING/);
    assert.equal(await calendar.dayCount(), 0);
    await t.ok("get_day_note", { date: `${year}-09-15` });
  } finally {
    await t.trilium.etapi("DELETE", `attributes/${attributeId}`);
  }
});
