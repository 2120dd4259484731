// What the index finds: other forms, questions, files, and conditions that Trilium is not asked.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { docx, lockedPdf, paragraph, pdf } from "../support/documents.ts";
import { LACKS_SHEETS, notebook } from "../support/notebook.ts";
import { indexed, scansContent, searcher, testBoth, titlesOf } from "./search_support.ts";

const openSearch = async (t) => await indexed(await t.serve({ root: t.box }));

async function attach(t, ownerId, title, mime, bytes) {
  const { attachmentId } = await t.trilium.etapi("POST", "attachments", { ownerId, role: "file", mime, title });
  await t.trilium.etapi("PUT", `attachments/${attachmentId}/content`, bytes);
  return attachmentId;
}

Deno.test("questions, synonyms and other forms are found in a notebook that mixes languages", async () => {
  await using t = await notebook();
  await t.note("History", "<p>The versioning of notes is automatic.</p>");
  await t.note("Wohnen", "<p>Das Haus ist alt und die Gärten sind groß.</p>");
  await t.note("Чтение", "<p>Это новая книга о горах.</p>");
  await t.note("旅行", "<p>今天下雨。我们明天去北京开会。</p>");
  await t.note("Garage", "<p>The car is red.</p>");
  await t.note("Museum", "<p>An old automobile.</p>");
  await t.note("Both", "<p>A car is an automobile, and this sentence goes on for a good while longer.</p>");
  const search = await openSearch(t);
  const cases = {
    "note versions": "The versioning of notes is automatic.",
    "Häuser": "Das Haus ist alt und die Gärten sind groß.",
    "новые книги": "Это новая книга о горах.",
    "我们什么时候去北京？": "我们明天去北京开会。",
    'How are the versions of a "note kept, and is it automated?': "The versioning of notes is automatic.",
  };
  for (const [query, passage] of Object.entries(cases)) assert.equal((await search(query)).results[0].passage, passage);
  for (const query of ["cars automobiles", "car OR automobile"]) {
    const [first, ...others] = titlesOf(await search(query));
    assert.deepEqual([first, others.sort()], ["Both", ["Garage", "Museum"]], query);
  }
});

Deno.test("a word is found as another keyboard spells it", async () => {
  await using t = await notebook();
  const cases = [["کتاب ۱۴۰۳", "كتاب 1403"], ["बाज़ार २०", "बाजार 20"], ["جمـــيل", "جميل"], ["ကျွန်တော်စာအုပ်ဖတ်တယ်", "စာအုပ်"]];
  for (const [text] of cases) await t.note("Note", `<p>${text}</p>`);
  const search = await openSearch(t);
  for (const [text, query] of cases) {
    assert.deepEqual((await search(query)).results.map(({ passage, missing }) => [passage, missing]), [[
      text,
      undefined,
    ]]);
  }
});

Deno.test("a bulk change takes no other form, no part of unspaced text and no file", async () => {
  await using t = await notebook();
  const typed = await t.note("Typed", "<p>Two versions. 北京开会</p>");
  const other = await t.note("Other", "<p>The versioning. 开会在北京</p>");
  await attach(t, other, "versions.txt", "text/plain", "versions 北京开会");
  const server = await t.serve({ root: t.box });
  assert.equal((await (await indexed(server))("versions")).total, 2);
  await server.ok("set_attributes", { search: "versions", attributes: [{ name: "a" }] });
  await server.ok("set_attributes", { search: "北京开会", attributes: [{ name: "b" }] });
  assert.deepEqual([await t.owned(typed), await t.owned(other)], [["a", "b"], []]);
});

Deno.test("a hit in a file names the file, the page and its note, and each content is read once", async () => {
  await using t = await notebook();
  const manual = pdf([["Contents"], ["Descale the kettle monthly."]]);
  const [kitchen, copy] = [await t.note("Kitchen", "<p>Things.</p>"), await t.note("Copy")];
  const attachmentId = await attach(t, kitchen, "manual.pdf", "application/pdf", manual);
  await attach(t, copy, "same.pdf", "application/pdf", manual);
  await attach(t, kitchen, "prices.csv", "text/csv", "tea,price\r\nAssam,3\r\n");
  await attach(t, copy, "wide.csv", "text/csv", new Uint8Array(Buffer.from("\ufeffOolong,4", "utf16le")));
  await attach(t, kitchen, "payslip.pdf", "application/pdf", lockedPdf());
  await attach(t, kitchen, "broken.pdf", "application/pdf", manual.slice(0, 40));
  await t.put(
    await t.note("letter.docx", "", { type: "file", mime: "application/zip" }),
    docx(paragraph("Dear landlord")),
  );
  const search = await openSearch(t);
  const found = await search("descaling");
  assert.equal(found.total, 2);
  assert.deepEqual(found.results.find(({ noteId }) => noteId === kitchen), {
    noteId: kitchen,
    title: "Kitchen",
    path: "",
    file: "manual.pdf",
    attachmentId,
    place: "page 2",
    passage: "Descale the kettle monthly.",
  });
  for (
    const [query, file] of [["assam", "prices.csv"], ["oolong", "wide.csv"], ["payslip", "payslip.pdf"], [
      "broken",
      "broken.pdf",
    ]]
  ) {
    assert.equal((await search(query)).results[0].file, file);
  }
  assert.deepEqual(titlesOf(await search("landlord")), ["letter.docx"]);
  assert.equal((await search("page")).total, 0);
  const downloads = t.trilium.standIn?.requests.filter(({ method, path }) =>
    method === "GET" && /attachments.*content/.test(path)
  );
  assert.equal(downloads?.length ?? 5, 5);

  await t.trilium.etapi("DELETE", `attachments/${attachmentId}`);
  assert.deepEqual(titlesOf(await search("descale")), ["Copy"]);
});

Deno.test("an attachment added in Trilium is found, though its note has not changed", async () => {
  await using t = await notebook();
  const noteId = await t.note("Old");
  const server = await t.serve({ root: t.box });
  await indexed(server);
  await attach(t, noteId, "jam.txt", "text/plain", "quince");
  assert.deepEqual(titlesOf(await (await indexed(server))("quince")), ["Old"]);
});

Deno.test("link previews and spreadsheets are searched, and archived hits and # are explained", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const preview = 'data-url="https://tea.test/" data-title="Oolong &amp; more" data-description="How to brew"';
  await t.note("Links", `<p>See <span class="link-mention" ${preview}></span></p>`);
  const sheets = { a: { id: "a", name: "Stock", cellData: { 0: { 0: { v: "Sencha" }, 1: { v: 4 } } } } };
  await t.note("Sheet", JSON.stringify({ version: 1, workbook: { sheetOrder: ["a"], sheets } }), {
    type: "spreadsheet",
  });
  await t.trilium.label(await t.note("Old", "<p>quince</p>"), "archived");
  await t.note("Bug", "<p>Fixed issue #42 with #FF8800.</p>");
  const search = await openSearch(t);
  assert.equal((await search("oolong")).results[0].passage, "Oolong & more");
  assert.equal((await search("sencha")).results[0].passage, "Sencha | 4");
  assert.match((await search("quince")).notice, /^1 archived note matches/);
  for (const [query, tag] of [["issue #42", "#42"], ["#ff8800", "#ff8800"]]) {
    assert.ok((await searcher(t)(query)).notice.includes(`${tag} was read as a label`));
    assert.deepEqual(titlesOf(await search(query.replace(tag, `"${tag}"`))), ["Bug"]);
  }
  for (const question of ["Was issue #42 fixed?", "What fixed #42?"]) {
    assert.equal(titlesOf(await search(question))[0], "Bug");
  }
});

Deno.test("conditions on content are matched here, and a runaway pattern is stopped", async () => {
  await using t = await notebook();
  const long = `<p>${"Nothing of note in this line. ".repeat(1_400)}</p>`;
  for (let n = 0; n < 10; n++) await t.note(`Long ${n}`, long + (n === 3 ? "<p>The Budget.</p>" : ""));
  const bill = await t.note("Bill", '<p class="due">Die Strom<b>rechnung</b> → Café 42</p>');
  await t.trilium.label(bill, "year", "2024");
  await t.trilium.note(bill, "Receipt", `<p>${"a".repeat(60)}!</p>`);
  const server = await t.serve({ root: t.box });
  const search = await indexed(server);
  const cases = {
    "note.content %= '.*budget.*'": ["Long 3"],
    "note.content %= 'cafe\\s\\d+$'": ["Bill"],
    "note.text *=* rechnung": ["Bill"],
    "note.text *=* ceip": ["Receipt"],
    "note.rawContent *=* 'class=\"due'": ["Bill"],
    "note.content =* 'die strom' AND #year = 2024": ["Bill"],
    "note.content = budget OR #year": ["Bill", "Long 3"],
    "note.content ~= budgit": ["Long 3"],
    "cafe not(note.content *=* budget)": ["Bill"],
    "→": ["Bill"],
  };
  for (const [query, titles] of Object.entries(cases)) assert.deepEqual(titlesOf(await search(query)), titles, query);
  await server.fails("search_notes", { search: "note.content %= '(a+)+$'" }, /was stopped/);
  await server.fails("search_notes", { search: "note.title %= '(a+)+$'" }, /could hang Trilium/);
  assert.deepEqual(t.trilium.standIn?.requests.filter(scansContent) ?? [], []);
});

Deno.test("a condition on a parent's content is matched here too", async () => {
  await using t = await notebook({ standIn: true });
  await t.trilium.note(await t.note("Parent", "<p>walnut</p>"), "Child");
  assert.deepEqual(titlesOf(await (await indexed(t))("note.parents.content *=* alnu")), ["Child"]);
  assert.deepEqual(t.trilium.standIn.requests.filter(scansContent), []);
});

testBoth(
  "links, backlinks and fuzzy operators work on every version, among visible notes",
  notebook,
  async (t, start) => {
    const [tea, secret, source] = [await t.note("Green tea"), await t.note("Secret"), await t.note("Source")];
    await t.put(source, `<p><a href="#root/${tea}">x</a> <a href="#root/${secret}">y</a></p>`);
    await t.trilium.relation(secret, "about", source);
    await t.trilium.label(secret, "excludeFromLlm");
    await t.trilium.label(tea, "origin", "Shizuoka");
    const search = searcher((await start()).server);
    const cases = {
      "note.links.title *=* tea": ["Source"],
      [`note.backlinks.noteId = ${source}`]: ["Green tea"],
      "note.links.labels.origin ~= shizuoca": ["Source"],
      "note.links.title = Secret": [],
      "note.backlinks.title = Secret": [],
      "note.title ~= grean": ["Green tea"],
      "#origin ~* shizouka": ["Green tea"],
      "note.title ~= coffee": [],
    };
    for (const [query, titles] of Object.entries(cases)) assert.deepEqual(titlesOf(await search(query)), titles, query);
  },
);

Deno.test("inherited labels are shown apart from a note's own", async () => {
  await using t = await notebook();
  const folder = await t.note("Folder");
  await t.trilium.label(folder, "todo", "", true);
  await t.trilium.label(await t.trilium.note(folder, "Heir"), "size", "2");
  const { results } = await searcher(t)("#todo", { ancestorNoteId: t.box });
  assert.deepEqual(results.map((hit) => [hit.labels, hit.inheritedLabels]), [["#todo", undefined], [
    "#size=2",
    "#todo",
  ]]);
});

Deno.test("a word is found without what the query's grammar adds to it", async () => {
  await using t = await notebook();
  const cases = [
    ["Une facture pour eau et gaz.", "facture d'eau"],
    ["Un ordinateur portable.", "l’ordinateur"],
    ["Ankara ile bir toplantı.", "Ankara'da"],
    ["Descale the kettle with vinegar.", "kettle's"],
    ["Tea or coffee.", "coffee,tea"],
    ["iPhone을 샀다.", "iPhone이"],
    ["サーバの設定", "サーバー"],
    ["مستشفى", "مستشفي"],
    ["We don't.", "don't"],
  ];
  for (const [text] of cases) await t.note("Note", `<p>${text}</p>`);
  await t.note("Note", "<p>Done.</p>");
  await t.note("Bare", "<p>Angelo.</p>");
  await t.note("Typed", "<p>Call D'Angelo.</p>");
  const search = await openSearch(t);
  for (const [text, query] of cases) {
    const hits = (await search(query)).results.filter(({ missing }) => !missing);
    assert.deepEqual(hits.map(({ passage }) => passage), [text], query);
  }
  assert.deepEqual(titlesOf(await search("D'Angelo")), ["Typed", "Bare"]);
  assert.equal((await search(`"l'ordinateur"`)).total, 0);
});

Deno.test("a bulk change drops neither a sign nor a negation from its search", async () => {
  await using t = await notebook();
  const [green, black] = [await t.note("Green", "<p>tea, not green ✓</p>"), await t.note("Black", "<p>tea</p>")];
  const server = await t.serve({ root: t.box });
  const label = (search, name) => ({ search, attributes: [{ name }] });
  for (const search of ["tea -green", "tea NOT green"]) {
    await server.fails("set_attributes", label(search, "wrong"), /leaves nothing out/);
    assert.match((await searcher(server)(search)).notice, /leaves nothing out/);
  }
  await server.ok("set_attributes", label("tea not(note.text *=* green)", "without"));
  await server.ok("set_attributes", label("tea ✓", "ticked"));
  await server.ok("set_attributes", label('tea "-green"', "quoted"));
  await server.ok("set_attributes", label("tea's", "wrong"));
  assert.deepEqual([await t.owned(green), await t.owned(black)], [["quoted", "ticked"], ["without"]]);
});
