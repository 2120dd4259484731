import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { TEXT_CHARS } from "../../../src/documents/limits.ts";
import { viewOfDocument } from "../../../src/documents/view.ts";
import { readZipped } from "../../../src/documents/zipped/mod.ts";
import { UserError } from "../../../src/lib/errors.ts";
import { findSection } from "../../../src/richtext/sections.ts";
import { docx, epub, office, openDocument, paragraph, relationships, xlsx } from "../../support/documents.ts";
import { seeded } from "../../support/random.ts";

const textOf = (bytes) => viewOfDocument(readZipped(bytes)).text;
const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
const item = (text, level) => paragraph(text, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="7"/></w:numPr>`);
const level = (index, format, pattern) =>
  `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${pattern}"/></w:lvl>`;

const LEASE = docx(
  paragraph("Miete", '<w:pStyle w:val="berschrift1"/><w:tabs><w:tab w:val="left"/></w:tabs>') +
    `<w:p>${run("Pay ")}<w:del>${run("never")}</w:del><w:ins>${run("monthly")}</w:ins>` +
    `<w:r><w:footnoteReference w:id="2"/></w:r>${run(" at ")}<w:hyperlink r:id="r4">${
      run("A&amp;B")
    }</w:hyperlink></w:p>` +
    item("Keys", 0) + item("Front", 1) + item("Back", 1) + item("Pets", 0) + item("Cats", 1) + paragraph("# of rooms") +
    `<w:tbl><w:tr>${cell("Wide", '<w:gridSpan w:val="2"/>')}${cell("Sum")}</w:tr>` +
    `<w:tr>${cell("a|b")}${cell("")}<w:tc><w:tbl><w:tr>${cell("x")}${cell("y")}</w:tr></w:tbl></w:tc></w:tr></w:tbl>` +
    `<mc:Choice>${paragraph("Box")}</mc:Choice><mc:Fallback>${paragraph("Box")}</mc:Fallback>`,
  {
    "word/_rels/document.xml.rels": relationships(
      ["styles", "styles.xml"],
      ["numbering", "numbering.xml"],
      ["footnotes", "footnotes.xml"],
      ["hyperlink", "https://example.com/"],
    ),
    "word/styles.xml": '<w:styles><w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style></w:styles>',
    "word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, "decimal", "%1.")}` +
      `${level(1, "lowerRoman", "%1(%2)")}</w:abstractNum><w:num w:numId="7"><w:abstractNumId w:val="0"/></w:num>` +
      "</w:numbering>",
    "word/footnotes.xml": `<w:footnotes><w:footnote w:id="0"><w:p/></w:footnote>` +
      `<w:footnote w:id="2">${paragraph("By the 3rd.")}</w:footnote></w:footnotes>`,
  },
);

Deno.test("a docx reads as its reader sees it: headings, numbers, tables, links and footnotes", () => {
  assert.equal(
    textOf(LEASE),
    `# Miete

Pay monthly[^2] at [A&B](https://example.com/)

1. Keys
  1(i) Front
  1(ii) Back
2. Pets
  2(i) Cats

\\# of rooms

| Wide |  | Sum |
| --- | --- | --- |
| a\\|b |  | x<br>y |

Box

[footnotes]
[^2]: By the 3rd.`,
  );
});

Deno.test("struck text is marked, since it means the opposite", () => {
  const struck = (value) => `<w:r><w:rPr><w:strike ${value}/></w:rPr><w:t>fish</w:t></w:r>`;
  assert.equal(textOf(docx(`<w:p>${struck("")}${run(" or ")}${struck('w:val="0"')}</w:p>`)), "~~fish~~ or fish");
});

Deno.test("a workbook gives each cell in its column, with dates, percentages and leading zeros", () => {
  const styles = '<numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf/></cellStyleXfs>' +
    `<cellXfs>${[0, 14, 22, 10, 164, 20].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>`;
  const numbers = [0.30000000000000004, 45292, 45292.5, 0.125, 1067, 0.75]
    .map((value, style) => `<c s="${style}"><v>${value}</v></c>`).join("");
  const rows = `<row>${numbers}</row><row><c r="B2"/></row><row><c r="A3" t="s"><v>0</v></c>` +
    '<c r="C3" t="inlineStr"><is><t>a_x000D_\nb</t></is></c><c t="b"><v>1</v></c><c><f>A1*2</f><v>0.6</v></c>' +
    "<c><f>SUM(A1:A2)</f></c></row>";
  const strings = ["<r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh>"];
  assert.equal(
    textOf(xlsx({ "Q1 &amp; Q2": rows, Empty: "" }, { strings, styles })),
    `[sheet Q1 & Q2]
| 0.3 | 2024-01-01 | 2024-01-01 12:00 | 12.5% | 01067 | 18:00 |
| --- | --- | --- | --- | --- | --- |
| 東京 |  | a<br>b | TRUE | 0.6 | =SUM(A1:A2) |

[sheet Empty]
`,
  );
  const old = xlsx({ Mac: '<row><c s="1"><v>43830</v></c></row>' }, { styles, properties: 'date1904="1"' });
  assert.match(textOf(old), /2024-01-01/);
});

Deno.test("slides come in the order that they are shown in, with their speaker notes", () => {
  const shape = (type, text) => `<p:sp><p:ph type="${type}"/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:sp>`;
  const slides = office("ppt/presentation.xml", {
    "ppt/presentation.xml": '<p:presentation><p:sldId id="9" r:id="r2"/><p:sldId id="8" r:id="r1"/></p:presentation>',
    "ppt/_rels/presentation.xml.rels": relationships(["slide", "slides/slide1.xml"], ["slide", "slides/slide2.xml"]),
    "ppt/slides/slide1.xml": `<p:sld>${shape("body", "Last")}</p:sld>`,
    "ppt/slides/slide2.xml": `<p:sld>${shape("title", "First")}${shape("sldNum", "1")}</p:sld>`,
    "ppt/slides/_rels/slide2.xml.rels": relationships(["notesSlide", "../notes/1.xml"]),
    "ppt/notes/1.xml": `<p:notes>${shape("body", "Smile")}</p:notes>`,
  });
  assert.equal(textOf(slides), "[slide 1]\n## First\n\nSpeaker notes: Smile\n\n[slide 2]\nLast");
});

Deno.test("OpenDocument text and sheets read alike, without the empty cells that pad a sheet", () => {
  const text = '<office:text><text:h text:outline-level="2">Plan</text:h><text:p>Sow<text:s/>early<text:note>' +
    "<text:note-citation>1</text:note-citation><text:p>May</text:p></text:note>.</text:p>" +
    "<text:list><text:list-item><text:p>Peas</text:p></text:list-item></text:list></office:text>";
  assert.equal(textOf(openDocument(text)), "## Plan\n\nSow early [footnote: May].\n\n- Peas");
  const padding = '<t:table-cell t:number-columns-repeated="16384"/>';
  const sheet = '<office:spreadsheet><t:table t:name="Beds"><t:table-row><t:table-cell t:number-columns-repeated="2">' +
    `<text:p>4</text:p></t:table-cell>${padding}</t:table-row>` +
    `<t:table-row t:number-rows-repeated="1048575">${padding}</t:table-row></t:table></office:spreadsheet>`;
  assert.equal(textOf(openDocument(sheet)), "[sheet Beds]\n| 4 | 4 |\n| --- | --- |");
});

Deno.test("a book follows its spine, and its chapters and headings are sections", () => {
  const book = epub([
    "<h1>One</h1><p>Caf&eacute;\n <i>noir</i></p><h2>More</h2><ol><li><p>a</p></li></ol>",
    "<p>End</p>",
  ]);
  const view = viewOfDocument(readZipped(book));
  assert.equal(view.text, "[chapter 1]\n# One\n\nCafé noir\n\n## More\n\n1. a\n\n[chapter 2]\nEnd");
  const { start, end } = findSection(view, "More");
  assert.equal(view.text.slice(start, end), "## More\n\n1. a");
});

Deno.test("locked files, and files made to exhaust memory, are refused or cut", () => {
  const drm = '<encryption><CipherReference URI="book/text/part%200.xhtml"/></encryption>';
  assert.throws(() => readZipped(epub(["x"], { "META-INF/encryption.xml": drm })), /DRM/);
  const manifest = { "META-INF/manifest.xml": "<m:manifest><m:encryption-data/></m:manifest>" };
  assert.throws(() => readZipped(openDocument("", manifest)), /password/);
  assert.throws(() => readZipped(docx("<a>".repeat(1_000))), /nested too deeply/);
  assert.throws(() => readZipped(docx(`<a b="${"c".repeat(5_000_000)}"/>`)), /damaged/);

  const bomb = Buffer.from(docx(paragraph("x")));
  bomb.writeUInt32LE(2 ** 31, bomb.lastIndexOf("PK\x01\x02") + 24);
  assert.throws(() => readZipped(bomb), /too large when unpacked/);

  const rows = `<row>${'<c t="s"><v>0</v></c>'.repeat(100)}</row>`.repeat(500);
  const { parts: [{ text }], isCut } = readZipped(xlsx({ A: rows }, { strings: [`<t>${"x".repeat(10_000)}</t>`] }));
  assert.ok(isCut && text.length > TEXT_CHARS / 2 && text.length <= TEXT_CHARS);
});

Deno.test("any text in any cell comes back in its row and column", () => {
  const random = seeded(14);
  const word = () => random.many(1, 6, () => random.pick([..."ab|&<é北😀#"])).join("");
  for (let round = 0; round < 100; round++) {
    const rows = random.many(1, 5, () => [...random.many(0, 5, () => random.chance(0.3) ? "" : word()), word()]);
    const xml = rows.map((row) => {
      const cells = row.map((text, column) => {
        const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
        return text && `<c r="${"ABCDEF"[column]}1" t="inlineStr"><is><t>${escaped}</t></is></c>`;
      });
      return `<row>${cells.join("")}</row>`;
    });
    const lines = readZipped(xlsx({ A: xml.join("") })).parts[0].text.split("\n").toSpliced(1, 1);
    const cellsOf = (line) => line.split(/(?<!\\)\|/).slice(1, -1).map((text) => text.trim().replaceAll("\\|", "|"));
    assert.deepEqual(lines.map(cellsOf), rows);
  }
});

Deno.test("a file with any byte changed gives its own text or a message", () => {
  const random = seeded(15);
  const whole = textOf(LEASE);
  let refused = 0;
  for (let round = 0; round < 300; round++) {
    const bytes = LEASE.slice();
    bytes[random.int(0, bytes.length - 1)] ^= random.int(1, 255);
    try {
      // A part whose name was changed is missing, which an optional part may be.
      const { parts } = readZipped(bytes) ?? { parts: [] };
      for (const word of parts.flatMap(({ text }) => text.match(/\p{L}+/gu))) assert.ok(whole.includes(word), word);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      refused++;
    }
  }
  assert.ok(refused > 100);
});
