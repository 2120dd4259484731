import assert from "node:assert/strict";
import { MIND_MAP_NOTE } from "../../../src/trilium/formats/mind_map/mod.ts";
import { flatten } from "../../../src/trilium/formats/mind_map/topics.ts";
import { SPREADSHEET_NOTE } from "../../../src/trilium/formats/spreadsheet/mod.ts";
import { recalculate } from "../../../src/trilium/formats/spreadsheet/recalculate.ts";
import { copiedFormula } from "../../../src/trilium/formats/spreadsheet/references.ts";
import { cellsOf, valueOf } from "../../../src/trilium/formats/spreadsheet/workbook.ts";
import { seeded } from "../../support/random.ts";

const PIECES = [
  "tea",
  "茶",
  "- a",
  "# b",
  "> c",
  "|",
  "\\",
  "\\|",
  "<br>",
  "<\\br>",
  "x\ny",
  "1.",
  "'",
  "=",
  "→",
  "```",
];
const words = (random) => random.many(1, 3, () => random.pick(PIECES)).join(random.pick(["", " "]));

function randomMap(random) {
  let count = 0;
  const topic = (depth) => ({
    id: `n${count++}`,
    topic: random.chance(0.3) ? "same" : words(random),
    style: { color: `#${count}` },
    children: depth < 3 ? random.many(depth === 0 ? 2 : 0, 3, () => topic(depth + 1)) : [],
  });
  const nodeData = topic(0);
  const arrows = [{ from: "n1", to: `n${count - 1}` }];
  return { nodeData, arrows, summaries: [{ parent: "n0", start: 0, end: 1 }] };
}

Deno.test("a mind map's list gives the map back, and one changed line changes one topic", async () => {
  for (let seed = 1; seed <= 400; seed++) {
    const random = seeded(seed);
    const map = randomMap(random);
    const document = await MIND_MAP_NOTE.open(JSON.stringify(map));
    const { text } = document.view();
    assert.deepEqual(JSON.parse(await document.rewrite(text)), map, `seed ${seed}`);

    const topics = flatten(map.nodeData);
    const at = random.int(0, topics.length - 1);
    const lines = text.split("\n");
    const added = lines.toSpliced(at + 1, 0, lines[at].replace(/-.*/, "  - new"));
    const grown = flatten(JSON.parse(await document.rewrite(added.join("\n"))).nodeData);
    const fieldsOf = (list) => list.map(({ children: _, ...fields }) => fields);
    assert.deepEqual(fieldsOf(grown.toSpliced(at + 1, 1)), fieldsOf(topics), `seed ${seed}`);

    topics[at].topic = "renamed";
    const renamed = lines.with(at, lines[at].replace(/-.*/, "- renamed"));
    assert.deepEqual(JSON.parse(await document.rewrite(renamed.join("\n"))), map, `seed ${seed}`);
  }
});

const sheetOf = (content) => Object.values(JSON.parse(content).workbook.sheets)[0];
const workbookOf = (cellData) =>
  JSON.stringify({ workbook: { sheetOrder: ["s"], sheets: { s: { name: "S", cellData } } } });

Deno.test("a sheet's table gives the sheet back, and typed into an empty sheet gives the same values", async () => {
  const patterns = [undefined, "0.00", "#,##0", "0%", "$#,##0.00", "#,##0.00 €", "0.0E+00", "000"];
  const dated = (pattern, v) => ({ v, s: { n: { pattern } } });
  for (let seed = 1; seed <= 300; seed++) {
    const random = seeded(seed);
    const cell = () =>
      random.pick([
        { v: words(random), t: 1 },
        { v: random.pick(["12", "007", "TRUE", "2026-05-01", "1,5", "5%", "+49 30", "1e5", "---"]), t: 1 },
        dated(random.pick(patterns), random.int(-99999, 99999) / random.pick([1, 8, 100])),
        dated("d/m/yy", random.int(100, 60000) + random.pick([0, 0.5])),
        dated("h:mm", random.int(0, 3) / 4),
        { v: random.int(0, 1), t: 3 },
      ]);
    const some = (make) => Object.fromEntries(random.many(1, 4, () => [random.int(0, 30), make()]));
    const content = workbookOf(some(() => some(cell)));
    const document = await SPREADSHEET_NOTE.open(content);
    const { text } = document.view();
    assert.equal(await document.rewrite(text), content, `seed ${seed}`);
    const values = (json) => cellsOf(sheetOf(json)).map(({ row, column, cell }) => [row, column, valueOf(cell)]);
    assert.deepEqual(values(await SPREADSHEET_NOTE.fromText(text)), values(content), `seed ${seed}\n${text}`);
  }
});

Deno.test("after rows are changed, inserted and deleted, a total is the sum of what stands above it", async () => {
  for (let seed = 1; seed <= 15; seed++) {
    const random = seeded(seed);
    const table = [2, 3, 4, 5].map((value, at) => `| ${value} | =A${at + 1}*2 |`).join("\n");
    let content = recalculate({ before: "", after: await SPREADSHEET_NOTE.fromText(`${table}\n| | =SUM($B$1:B4) |`) });
    for (let step = 0; step < 3; step++) {
      const document = await SPREADSHEET_NOTE.open(content);
      const lines = document.view().text.split("\n");
      const at = random.int(4, lines.length - 2);
      const edited = random.pick([
        lines.toSpliced(at, 1),
        lines.toSpliced(at + 1, 0, `| | ${random.int(1, 9)} | =A${at - 2}*2 |`),
        lines.with(at, lines[at].replace(/\| \d+ \| =/, `| ${random.int(1, 99)} | =`)),
      ]);
      content = recalculate({ before: content, after: await document.rewrite(edited.join("\n")) });
      const rows = Object.values(sheetOf(content).cellData);
      const doubles = rows.slice(0, -1).map((row) => row[0].v * 2);
      assert.deepEqual(rows.map((row) => row[1].v), [...doubles, doubles.reduce((a, b) => a + b)], `seed ${seed}`);
    }
  }
});

Deno.test("only references move in a formula", () => {
  assert.equal(
    copiedFormula(`=LOG10(A1)+$B$2+'Q1 ''x'!C$3:d4+Q1!A:A+SUM(1:2)&"A1"&1E5&tax_A1`, 1, 1),
    `=LOG10(B2)+$B$2+'Q1 ''x'!D$3:E5+Q1!B:B+SUM(2:3)&"A1"&1E5&tax_A1`,
  );
});
