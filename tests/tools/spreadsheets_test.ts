import assert from "node:assert/strict";
import { LACKS_SHEETS, notebook, PNG } from "../support/notebook.ts";

const PRICES = "| Tea | Cups | Price | Cost |\n|---|---|---|---|\n| Sencha | 2 | $1.50 | =B2*C2 |\n" +
  "| Assam | 3 | $2.00 | =B3*C3 |\n| Total | | | =SUM(D2:D3) |";

const stored = (sheets, more = {}) =>
  JSON.stringify({
    version: 1,
    workbook: {
      sheetOrder: Object.keys(sheets),
      sheets: Object.fromEntries(Object.entries(sheets).map(([id, sheet]) => [id, { id, name: id, ...sheet }])),
      ...more,
    },
  });

/** A spreadsheet made by the tools from a table, or behind their back from JSON. */
async function sheetIn(t, content) {
  const noteId = content.startsWith("{")
    ? await t.note("Sheet", content, { type: "spreadsheet" })
    : (await t.ok("create_note", { parentNoteId: t.box, title: "Sheet", noteType: "spreadsheet", content })).json.note
      .noteId;
  const workbook = async () => JSON.parse(await t.content(noteId)).workbook;
  return {
    noteId,
    workbook,
    cells: async (at = 0) => Object.values((await workbook()).sheets)[at].cellData,
    read: async () => (await t.ok("read_note", { noteId })).body,
    edit: (find, replace) => t.ok("edit_note", { noteId, edits: [{ find, replace }] }),
    refuses: async (find, replace, pattern) => {
      const before = await t.content(noteId);
      await t.fails("edit_note", { noteId, edits: [{ find, replace }] }, pattern);
      assert.equal(await t.content(noteId), before);
    },
  };
}

Deno.test("a spreadsheet is made from a table, and a changed cell recomputes what depends on it", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const sheet = await sheetIn(t, PRICES);
  assert.match(await sheet.read(), /\| 2 \| Sencha \| 2 \| \$1\.50 \| =B2\*C2 → 3 \|/);
  const before = await t.content(sheet.noteId);
  const { text, fields } = await sheet.edit("| Sencha | 2 |", "| Sencha | 10 |");
  assert.match(text, /preview picture/);
  const cells = await sheet.cells();
  assert.deepEqual([cells[1][1], cells[1][3], cells[3][3].v], [{ v: 10, t: 2 }, { f: "=B2*C2", v: 15, t: 2 }, 21]);
  await t.ok("undo", { operationId: fields.operationId });
  assert.equal(await t.content(sheet.noteId), before);
});

Deno.test("rows are inserted, deleted and appended, and formulas on every sheet follow", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const sheet = await sheetIn(t, `## My teas\n${PRICES}\n## Sum\n| ='My teas'!D4*2 |`);
  await sheet.edit("| 4 | Total", "| | Oolong | 1 | 4 | =B4*C4 |\n| 4 | Total");
  assert.deepEqual((await sheet.cells())[4][3], { f: "=SUM(D2:D4)", v: 13, t: 2 });
  assert.deepEqual((await sheet.cells(1))[0][0], { f: "='My teas'!D5*2", v: 26, t: 2 });

  await sheet.edit("| 2 | Sencha | 2 | $1.50 | =B2*C2 → 3 |\n", "");
  assert.match(await sheet.read(), /\| 2 \| Assam .* =B2\*C2 → 6 \|\n.*\n\| 4 \| Total .* =SUM\(D2:D3\) → 10 \|/);
  await sheet.refuses("| 4 | Total |  |  | =SUM(D2:D3) → 10 |\n", "", /Row 4 cannot be deleted.*Sum!A1/);

  await t.fails("append_to_note", { noteId: sheet.noteId, content: "| x |" }, /Name the sheet/);
  const content = "| 007 | 2026-05-01 | 12% | true |\r\n";
  await t.ok("append_to_note", { noteId: sheet.noteId, section: "my teas", content });
  const row = Object.values((await sheet.cells())[4]);
  assert.deepEqual(row.map(({ v, s }) => [v, s?.n.pattern]), [
    ["007", undefined],
    [46143, "yyyy-mm-dd"],
    [0.12, "0%"],
    [1, undefined],
  ]);
});

Deno.test("an edit keeps styles and unknown fields, and follows shared formulas", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const cellData = {
    0: { 0: { v: 46143, t: 2, s: "day" }, 1: { f: "=A1+1", si: "x", v: 46144, t: 2 }, 2: { v: 1.23456, s: "short" } },
    1: { 0: { v: 5, custom: 1 }, 1: { si: "x", v: 6, t: 2 } },
  };
  const styles = { day: { n: { pattern: "dd/mm/yyyy" }, bl: 1 }, short: { n: { pattern: "0.0" } } };
  const sheet = await sheetIn(t, stored({ One: { cellData, zoomRatio: 2 } }, { styles, locale: "x" }));
  assert.match(await sheet.read(), /\| 1 \| 2026-05-01 \| =A1\+1 → 46144 \| 1\.23456 \|\n\| 2 \| 5 \| =A2\+1 → 6 \|/);
  await sheet.refuses("2026-05-01", "02/05/2026", /would be text/);
  await sheet.refuses("| 5 |", "| 5,5 |", /would be text/);
  await sheet.edit("| 5 |", "| 7 |");
  await sheet.edit("2026-05-01", "2026-05-03");
  Object.assign(cellData[1][0], { v: 7, t: 2 });
  [cellData[1][1].v, cellData[0][0].v, cellData[0][1].v] = [8, 46145, 46146];
  assert.deepEqual(
    await sheet.workbook(),
    JSON.parse(stored({ One: { cellData, zoomRatio: 2 } }, { styles, locale: "x" })).workbook,
  );
});

Deno.test("an edit that would leave a stale result is refused, and one beside it is not", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const cellData = {
    0: { 0: { v: 2 }, 1: { f: "=A1*2", v: 4 }, 2: { f: "=IFERROR(NOVEL(B1),0)", v: 9 } },
    1: { 0: { v: 30 }, 1: { f: "=A2+C1", v: 39 } },
  };
  const sheet = await sheetIn(t, stored({ One: { cellData } }));
  await sheet.refuses("| 1 | 2 |", "| 1 | 3 |", /One!C1.*NOVEL is unknown/);
  await sheet.edit("| 30 |", "| 40 |");
  assert.equal((await sheet.cells())[1][1].v, 49);
  await sheet.refuses("→ 49", "→ 50", /B2 is a formula's result/);
  await sheet.refuses("=A2+C1", "=B2+1", /depends on itself/);
  await sheet.refuses("=A2+C1", "=SEQUENCE(3)", /several cells/);
  await sheet.refuses("=A2+C1", "=SUM(A2", /unclosed/);
  await sheet.edit("=A2+C1", "=A2/0");
  assert.equal((await sheet.cells())[1][1].v, "#DIV/0!");
});

Deno.test("rows do not move under a filter or rule, and stored JSON is recomputed too", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const cellData = { 0: { 0: { v: 2 } }, 1: { 0: { f: "=A1/3", v: 2 / 3 } } };
  const resources = [{ name: "SHEET_FILTER_PLUGIN", data: '{"One":{"ref":{"startRow":0,"endRow":1}}}' }];
  const sheet = await sheetIn(t, stored({ One: { cellData } }, { resources }));
  await sheet.refuses("| 2 | =", "| | x |\n| 2 | =", /its filter settings/);
  cellData[0][0].v = 1e6;
  await t.ok("update_note_content", { noteId: sheet.noteId, content: stored({ One: { cellData } }) });
  assert.equal((await sheet.cells())[1][0].v, 333333.333333333);
  assert.equal((await t.ok("get_note_content", { noteId: sheet.noteId })).json.content, await t.content(sheet.noteId));
});

Deno.test("what Trilium could not open, or would erase, is refused", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const { noteId, read } = await sheetIn(t, "| Tea | 2 |\n| - | - |");
  assert.match(await read(), /\| 2 \| - \| - \|/);
  await t.fails("append_to_note", { noteId, content: "Tea, 3" }, /takes table rows/);
  await t.fails("update_note_content", { noteId, content: "Tea, 3" }, /holds JSON/);
  const canvas = await t.note("C", '{"elements":[]}', { type: "canvas" });
  await t.fails("write_note", { noteId: canvas, content: "[1]", expectedHash: await t.hash(canvas) }, /holds JSON/);
  const map = await t.note("M", '{"nodeData":{"id":"r","topic":"Tea"}}', { type: "mindMap" });
  for (const ownerId of [noteId, canvas, map]) {
    const file = { ownerId, title: "a.png", content: PNG.toBase64(), encoding: "base64" };
    await t.fails("create_attachment", file, /erases the attachments.*child note/);
    assert.deepEqual(await t.attachments(ownerId), []);
  }
});

Deno.test("a total leaves out no number that was meant for it", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const sheet = await sheetIn(t, "| **Tea** | Cups |\n| Sencha | **2** |\n| Assam | 3 |\n| '**x** | **=SUM(B2:B3)** |");
  const cells = await sheet.cells();
  assert.deepEqual([cells[0][0], cells[3][0].v], [{ v: "Tea", t: 1, s: { bl: 1 } }, "**x**"]);
  assert.deepEqual(cells[3][1], { f: "=SUM(B2:B3)", v: 5, t: 2, s: { bl: 1 } });
  await sheet.refuses("| Assam | 3 |", "| Assam | +7 |", /would be text/);
  await sheet.refuses("| 2 | Sencha | 2 |\n| 3 | Assam | 3 |", "| 3 | Assam | 3 |\n| 2 | Sencha | 2 |", /reorder/);
  await sheet.edit("| 2 | Sencha |", "| | Oolong | 10 |\n| 2 | Sencha |");
  assert.match(await sheet.read(), /\| 5 \| '\*\*x\*\* \| =SUM\(B2:B4\) → 15 \|/);

  const groups = await sheetIn(t, "| a | 1 |\n| a | 2 |\n| b | 4 |\n| b | 8 |\n| =SUM(B1:B2) | =SUM(B3:B4) |");
  await groups.edit("| 3 | b |", "| | a | 16 |\n| 3 | b |");
  assert.deepEqual(Object.values((await groups.cells())[5]).map(({ v }) => v), [19, 12]);
});

Deno.test("a formula that gives a date shows as one", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const sheet = await sheetIn(t, "| 2026-01-31 | =A1 + 30 | =EDATE(A1,1) | =B1-A1 | =D1+1 |");
  assert.deepEqual((await sheet.read()).match(/(?<=→ )\S+/g), ["2026-03-02", "2026-02-28", "30", "31"]);
  assert.deepEqual((await sheet.cells())[0][1].s, { n: { pattern: "yyyy-mm-dd" } });
});

Deno.test("typing does not remove a cell's link unasked", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const body = { dataStream: "Shop\r\n", customRanges: [{ properties: { url: "https://example.org" } }] };
  const sheet = await sheetIn(t, stored({ Links: { cellData: { 0: { 0: { p: { body } }, 1: { v: 1 } } } } }));
  await sheet.refuses("Shop", "Store", /holds a link/);
  await sheet.edit("Shop", "");
  assert.equal((await sheet.cells())[0][0], undefined);
});
