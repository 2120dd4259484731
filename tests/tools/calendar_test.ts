import assert from "node:assert/strict";
import { READ_ONLY } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";

/** Calendar notes are outside any sandbox, so each test takes a year that a real server is unlikely to have seen. */
const unusedYear = () => 2200 + Math.floor(Math.random() * 7_000);

const search = async (t, query) =>
  (await t.trilium.etapi("GET", `notes?includeArchivedNotes=true&search=${encodeURIComponent(query)}`)).results;

Deno.test("with updating off, the calendar getters only look up", async () => {
  await using t = await notebook({ rights: READ_ONLY });
  const year = unusedYear();
  const dates = {
    day: `${year}-03-05`,
    inbox: `${year}-03-05`,
    week: `${year}-W10`,
    month: `${year}-03`,
    year: `${year}`,
  };
  const hasInbox = (await search(t, "#inbox")).length > 0;
  for (const [period, date] of Object.entries(dates)) {
    if (period !== "inbox" || !hasInbox) {
      await t.fails(`get_${period}_note`, { date }, /no journal note.*UPDATING_DISABLED/);
    }
  }
  assert.deepEqual(await search(t, `#yearNote=${year}`), []);
  const { noteId } = await t.trilium.etapi("GET", `calendar/days/${dates.day}`);
  assert.equal((await t.ok("get_day_note", { date: ` 5 March ${year} ` })).json.noteId, noteId);
});

Deno.test("with updating on they create, once, and find an archived note", async () => {
  await using t = await notebook();
  const year = unusedYear();
  const date = `${year}-03-05`;
  const days = await Promise.all([date, `${year}/3/5`].map((spelling) => t.ok("get_day_note", { date: spelling })));
  const { noteId, parentNoteIds, cannotBeUndone } = days[0].json;
  assert.ok(cannotBeUndone);
  assert.deepEqual([days[1].json.noteId, days[1].json.cannotBeUndone], [noteId, undefined]);
  assert.deepEqual([(await t.ok("get_month_note", { date: `March ${year}` })).json.noteId], parentNoteIds);
  assert.equal((await t.ok("get_year_note", { date: `${year}` })).json.title, `${year}`);
  await t.trilium.label(noteId, "archived");
  assert.equal((await t.ok("get_day_note", { date })).json.noteId, noteId);
  assert.equal((await search(t, `#dateNote="${date}"`)).length, 1);
});

Deno.test("week notes need #enableWeekNote, and the inbox is the #inbox note", async () => {
  await using t = await notebook();
  const year = unusedYear();
  await t.ok("get_year_note", { date: `${year}` });
  await t.fails("get_week_note", { date: `${year}-W10` }, /#enableWeekNote/);
  const attributeId = await t.trilium.label((await search(t, "#calendarRoot"))[0].noteId, "enableWeekNote");
  const week = await t.call("get_week_note", { date: `${year}w10` });
  await t.trilium.etapi("DELETE", `attributes/${attributeId}`);
  assert.ok((await t.owned(week.json.noteId)).includes(`weekNote=${year}-W10`));

  await t.trilium.label(t.box, "inbox");
  const { noteId } = (await t.ok("get_inbox_note", { date: `${year}-03-05` })).json;
  assert.ok((await t.owned(noteId)).includes("inbox"));
});

Deno.test("a date that does not exist, or could be two, is refused", async () => {
  await using t = await notebook();
  await t.fails("get_day_note", { date: "2024-02-31" }, /not a day/);
  await t.fails("get_day_note", { date: "01/02/2024" }, /day first or month first/);
  await t.fails("get_month_note", { date: "2024-13" }, /not a month/);
  await t.fails("get_week_note", { date: "2024-W99" }, /not a week/);
  await t.fails("get_year_note", { date: "24" }, /not a year/);
});

Deno.test("append_to_journal writes the editor's checklist into the user's today, and undo leaves the day note", async () => {
  await using t = await notebook({ timeZone: "Pacific/Kiritimati" });
  const today = () => Temporal.Now.plainDateISO("Pacific/Kiritimati").toString();
  const before = today();
  const { date, noteId, operationId } = (await t.ok("append_to_journal", { content: "- [ ] Buy quince" })).fields;
  assert.ok([before, today()].includes(date));
  assert.ok((await t.owned(noteId)).includes(`dateNote=${date}`));
  assert.match(await t.content(noteId), /<ul class="todo-list">.*todo-list__label__description">Buy quince</);
  await t.ok("undo", { operationId });
  assert.doesNotMatch(await t.content(noteId), /quince/);
});
