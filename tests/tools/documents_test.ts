import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { docx, drawing, epub, lockedPdf, paragraph, pdf, zip } from "../support/documents.ts";
import { ALL_BYTES, notebook, scratchFolder } from "../support/notebook.ts";
import { seen } from "../support/pictures.ts";

const base64 = (bytes) => ({ content: bytes.toBase64(), encoding: "base64" });
const fileNote = (t, title, bytes, mime = "application/octet-stream") => t.note(title, bytes, { type: "file", mime });

async function attach(t, ownerId, title, bytes, mime) {
  return (await t.ok("create_attachment", { ownerId, title, mime, ...base64(bytes) })).json.attachmentId;
}

const manual = () =>
  pdf(
    Array.from({ length: 30 }, (_, page) => Array.from({ length: 50 }, (_, line) => `Rule ${page + 1}.${line} holds`)),
  );

Deno.test("a long PDF is read in pieces, by page or by section, and downloaded once", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await fileNote(t, "Manual", manual());
  const first = await t.ok("read_note", { noteId });
  assert.match(first.body, /^\[page 1\]\nRule 1\.0 holds\n/);
  assert.deepEqual([first.fields.pages, first.fields.outline, first.content.length], ["30", undefined, 1]);

  const downloads = [];
  t.trilium.standIn.intercept = ({ url }) => void (url.includes("/content") && downloads.push(url));
  let text = first.body;
  for (let { fields } = first; fields.nextOffset;) {
    const next = await t.ok("read_note", { noteId, offset: parseInt(fields.nextOffset) });
    [text, fields] = [text + next.body, next.fields];
  }
  assert.deepEqual([text.match(/^\[page \d+\]$/gm).length, text.match(/^Rule /gm).length], [30, 1500]);
  assert.match((await t.ok("read_note", { noteId, section: "page 2" })).body, /^\[page 2\][^[]+Rule 2\.49 holds$/);
  assert.deepEqual(downloads, []);

  await t.put(noteId, pdf([["Revised"]]));
  assert.equal((await t.ok("read_note", { noteId })).body, "[page 1]\nRevised");
});

Deno.test("a scan says that it has no text, and its page comes as a picture", async () => {
  await using t = await notebook();
  const bytes = pdf([["Cover"], drawing("1 0 0 rg 0 421 595 421 re f")]);
  const noteId = await attach(t, await t.note("Papers", "<p>x</p>"), "scan.pdf", bytes);
  assert.match((await t.ok("read_note", { noteId })).body, /\[page 2\]\n\(No text on this page/);
  const { content, fields } = await t.ok("read_note", { noteId, page: 2 });
  const { at, width, height } = seen(content[1]);
  assert.deepEqual([at(0.5, 0.25), at(0.5, 0.75), width, height, fields.pages], ["r", "rgb", 1413, 2000, "2"]);
  assert.match((await t.ok("read_note", { noteId, page: 3 })).body, /only 2 pages/);
  assert.match((await t.ok("read_note", { noteId: t.box, page: 1 })).fields.notice, /for PDFs only/);
});

Deno.test("an attachment gives its text whatever its name says, and its bytes on request", async () => {
  await using t = await notebook();
  const ownerId = await t.note("Lease", "<p>x</p>");
  const bytes = docx(paragraph("The rent is due monthly."));
  const attachmentId = await attach(t, ownerId, "lease.pdf", bytes);
  const asText = await t.ok("get_attachment_content", { attachmentId });
  assert.deepEqual([asText.json.content, asText.content.length], ["The rent is due monthly.", 1]);
  const { fields, body } = await t.ok("read_note", { noteId: attachmentId });
  assert.deepEqual([fields.title, fields.attachmentOf, body], ["lease.pdf", `Lease (${ownerId})`, asText.json.content]);
  const asBytes = await t.ok("get_attachment_content", { attachmentId, encoding: "base64" });
  assert.equal(asBytes.content[1].resource.blob, bytes.toBase64());

  const other = await attach(t, ownerId, "photos.zip", zip({ "a.txt": "a" }));
  assert.equal((await t.ok("get_attachment_content", { attachmentId: other })).content[1].type, "resource");
  assert.equal((await t.ok("read_note", { noteId: other })).content.length, 1);
});

Deno.test("text that was extracted once stays closed to those who may not see its note", async () => {
  await using t = await notebook();
  const [ownerId, elsewhere] = [await t.note("Private", "<p>x</p>"), await t.note("Public", "<p>y</p>")];
  const ids = [
    await attach(t, ownerId, "a.pdf", pdf([["Salary"]])),
    await attach(t, ownerId, "a.txt", Buffer.from("pay")),
  ];
  const assertClosed = async (client) => {
    for (const noteId of ids) {
      const missing = new RegExp(`^There is no note ${noteId}\\.`);
      await client.fails("read_note", { noteId }, missing);
      await client.fails("read_note", { noteId, page: 1 }, missing);
      await client.fails("edit_note", { noteId, edits: [{ find: "pay", replace: "x" }] }, missing);
      await client.fails("get_attachment_content", { attachmentId: noteId }, /^There is no attachment/);
    }
  };
  assert.match((await t.ok("read_note", { noteId: ids[0] })).body, /Salary/);
  await assertClosed(await t.withGrant({ trilium: { root: elsewhere, writeRoot: elsewhere } }));
  await t.trilium.etapi("POST", "attributes", { noteId: ownerId, type: "label", name: "excludeFromLlm", value: "" });
  await assertClosed(t);
});

Deno.test("a file that cannot be read names the cause", async () => {
  await using t = await notebook();
  const compound = (stream) => Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.from(stream, "utf16le")]);
  const cases = [
    ["a.pdf", lockedPdf(), /locked with a password/],
    ["a.pdf", manual().slice(0, 3_000), /PDF is damaged/],
    ["a.pdf", ALL_BYTES, /damaged, or not of the type/],
    ["a.docx", docx(paragraph("Cut")).slice(0, 200), /damaged/],
    ["a.docx", compound("EncryptedPackage"), /locked with a password/],
    ["a.doc", compound("WordDocument"), /old Office format/],
    ["a.pdf", new Uint8Array(), /empty/],
  ];
  for (const [title, bytes, cause] of cases) {
    assert.match((await t.ok("read_note", { noteId: await fileNote(t, title, bytes) })).body, cause);
  }
  const attachmentId = await attach(t, await t.note("T", "<p>x</p>"), "a.pdf", lockedPdf());
  await t.fails("get_attachment_content", { attachmentId }, /locked with a password.*encoding base64/);
});

Deno.test("a file's bytes come in pieces that each fit 1 MB", async () => {
  await using t = await notebook();
  const bytes = Uint8Array.from({ length: 1_000_000 }, (_, at) => at % 251);
  const attachmentId = await attach(t, await t.note("T", "<p>x</p>"), "a.bin", bytes);
  const pieces = [];
  for (let offset = 0; offset !== undefined;) {
    const { content, json } = await t.ok("get_attachment_content", { attachmentId, encoding: "base64", offset });
    assert.ok(JSON.stringify(content).length < 1_000_000);
    pieces.push(Uint8Array.fromBase64(content[1].resource.blob));
    offset = json.nextOffset;
  }
  assert.ok(Buffer.concat(pieces).equals(bytes));
});

Deno.test("an export that would pass 1 MB becomes a file, or is refused where there is no folder", async () => {
  await using folder = await scratchFolder();
  await using t = await notebook({ filesDir: folder.path });
  const noise = Buffer.concat(Array.from({ length: 13 }, () => crypto.getRandomValues(new Uint8Array(60_000))));
  const noteId = await fileNote(t, "Noise", new Uint8Array(noise));
  const { json, content } = await t.ok("export_note", { noteId });
  assert.deepEqual([(await Deno.stat(json.path)).size, content.length], [json.contentLength, 1]);
  await (await t.serve()).fails("export_note", { noteId }, /700 KB.*FILES_DIR/);
});

const PRICES = "Artikel;Preis\r\nKäse aus Frankreich;3,50 €\r\nMüsli für Kinder;2,00 €\r\n";
const ENCODED = {
  "windows-1252": Buffer.from(PRICES.replaceAll("€", "\x80"), "latin1"),
  "UTF-16": Buffer.from(`\ufeff${PRICES}`, "utf16le"),
};

for (const [encoding, bytes] of Object.entries(ENCODED)) {
  Deno.test(`a file in ${encoding} keeps its bytes and reads as its text, and a note takes its text`, async () => {
    await using folder = await scratchFolder();
    await using t = await notebook({ filesDir: folder.path });
    for (const name of ["a.csv", "a.txt"]) await Deno.writeFile(`${folder.path}/${name}`, bytes);
    const create = async (args) =>
      (await t.ok("create_note", { parentNoteId: t.box, title: "Prices", ...args })).json.note.noteId;

    const noteId = await create({ path: "a.csv" });
    assert.equal((await t.trilium.bytes(`notes/${noteId}/content`)).toHex(), bytes.toHex());
    assert.equal((await t.ok("read_note", { noteId })).body, PRICES.replaceAll("\r", "").trim());
    assert.match(await t.content(await create({ path: "a.txt" })), /Müsli für Kinder;2,00 €/);

    const attachmentId = await attach(t, await t.note("T", "<p>x</p>"), "a.csv", Buffer.from("old"));
    await t.ok("update_attachment_content", { attachmentId, path: "a.csv" });
    assert.equal((await t.ok("get_attachment_content", { attachmentId })).json.content, PRICES);
  });

  Deno.test(`a file in ${encoding} that Trilium stored as UTF-8 gives what is left, and says why`, async () => {
    await using t = await notebook();
    const noteId = await attach(t, await t.note("T", "<p>x</p>"), "a.csv", Buffer.from("old"));
    await t.trilium.etapi("PUT", `attachments/${noteId}/content`, new Uint8Array(bytes));
    const { body, fields } = await t.ok("read_note", { noteId });
    assert.match(body, /^Artikel;Preis\r?\nK\ufffdse aus/);
    assert.match(fields.notice, /not UTF-8/);
  });
}

Deno.test("edit_note changes a text attachment and no other byte, and undo takes it back", async () => {
  await using t = await notebook();
  const ownerId = await t.note("T", "<p>x</p>");
  const noteId = await attach(t, ownerId, "a.csv", Buffer.from("tea,1\r\nmilk,2\r\n"));
  const stored = async () => new TextDecoder().decode(await t.trilium.bytes(`attachments/${noteId}/content`));
  const edits = [{ find: "milk,2", replace: "milk,3" }];
  const expectedHash = (await t.ok("read_note", { noteId })).fields.contentHash;
  assert.match((await t.ok("edit_note", { noteId, edits, dryRun: true })).body, /milk,3/);
  await t.fails("edit_note", { noteId, edits, expectedHash: "stale" }, /^CONFLICT/);
  const confined = await t.withGrant({ trilium: { writeRoot: await t.note("Other", "<p>y</p>") } });
  assert.ok((await confined.call("edit_note", { noteId, edits })).isError);

  const { operationId } = (await t.ok("edit_note", { noteId, edits, expectedHash })).fields;
  assert.equal(await stored(), "tea,1\r\nmilk,3\r\n");
  await t.ok("undo", { operationId });
  assert.equal(await stored(), "tea,1\r\nmilk,2\r\n");

  const json = await attach(t, ownerId, "a.json", Buffer.from('{"milk":2}'));
  await t.fails("edit_note", { noteId: json, edits: [{ find: "}", replace: "" }] }, /JSON/);
  await t.fails(
    "edit_note",
    { noteId: await attach(t, ownerId, "a.pdf", pdf([["milk,2"]])), edits },
    /not stored as text/,
  );
});

Deno.test("a PDF gives what was filled in and commented, but no password", async () => {
  await using t = await notebook();
  const annotations = [
    "/Subtype /Widget /FT /Tx /T (f1) /TU (Tenant) /V (Alice)",
    "/Subtype /Widget /FT /Tx /T (Phone)",
    "/Subtype /Widget /FT /Tx /T (PIN) /Ff 8192 /V (1234)",
    "/Subtype /Widget /FT /Btn /T (Pets) /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >>",
    "/Subtype /Widget /FT /Btn /T (Smoker) /V /Off",
    "/Subtype /FreeText /Contents (Ask about the deposit)",
  ];
  const noteId = await fileNote(t, "Lease", pdf([["Application"]], { annotations }));
  const text = "[page 1]\nApplication\n[field Tenant: Alice]\n[field Pets: Yes]\n[comment: Ask about the deposit]";
  assert.equal((await t.ok("read_note", { noteId })).body, text);
  assert.equal((await t.ok("read_note", { noteId, page: 1 })).body, text);
});

Deno.test("the digits of a power or a fraction do not run together", async () => {
  await using t = await notebook();
  const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
  const raised = (text) => run(text, '<w:vertAlign w:val="superscript"/>');
  const half = `<m:f><m:num>${run(1)}</m:num><m:den>${run(2)}</m:den></m:f>`;
  const power = `<m:sSup><m:e>${run(10)}</m:e><m:sup>${run(-6)}</m:sup></m:sSup>`;
  const root = `<m:rad><m:deg/><m:e>${run(3)}</m:e></m:rad>`;
  const body = `<w:p>${run(10)}${raised(1)}${raised(2)}${run(" on the 1")}${raised("st")}</w:p>` +
    `<w:p><m:oMath>${half}${run("×")}${power}${root}</m:oMath></w:p>`;
  const textOf = async (bytes) => (await t.ok("read_note", { noteId: await fileNote(t, "Paper", bytes) })).body;
  assert.equal(await textOf(docx(body)), "10^12 on the 1st\n\n(1)/(2)×10^(-6)√(3)");
  assert.equal(await textOf(epub(["<p>10<sup>6</sup> m<sup>2</sup></p>"])), "[chapter 1]\n10^6 m2");
});
