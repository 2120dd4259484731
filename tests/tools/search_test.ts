import assert from "node:assert/strict";
import { estimateTokens } from "../../src/lib/paging.ts";
import { CANNOT_PROTECT, notebook } from "../support/notebook.ts";
import { indexed, searcher, seed, testBoth, titlesOf } from "./search_support.ts";

testBoth("a phrase comes back with its sentence, heading and path", notebook, async (t, start) => {
  const shelf = await t.trilium.note(await t.note("Home"), "Kitchen");
  const html = "<p>Intro.</p><h2>Brewing</h2><p>Boil it. Warm the <strong>brown</strong> pot first. Then pour.</p>";
  const noteId = await t.trilium.note(shelf, "Tea", html);
  await t.note("Other", "<p>The pot is brown.</p>");
  const { server } = await start();
  const { json, text } = await server.ok("search_notes", { search: '"brown pot"' });
  assert.deepEqual(json, {
    results: [{
      noteId,
      title: "Tea",
      path: "Home > Kitchen",
      heading: "Brewing",
      passage: "Warm the brown pot first.",
    }],
    total: 1,
  });
  assert.ok(estimateTokens(text) < 100);
});

testBoth("near-misses and words that only an ancestor has are no hits", notebook, async (t, start) => {
  await t.note("Budget");
  await t.note("Gadget");
  await t.trilium.note(await t.note("Travel"), "Packing");
  const { search } = await start();
  assert.deepEqual(titlesOf(await search("budget")), ["Budget"]);
  assert.deepEqual((await search("travel packing")).results.filter((hit) => !hit.missing), []);
});

testBoth("order, limit and offset page through the hits", notebook, async (t, start) => {
  for (const [title, rank] of [["c", 10], ["a", 9], ["e", 1], ["b", 30], ["d", 2]]) {
    await t.trilium.label(await t.note(title, "<p>walnut</p>"), "rank", String(rank));
  }
  const { server, search } = await start();
  for (const query of ["walnut", "#rank"]) {
    const ask = query === "walnut" ? search : searcher(server, "Trilium");
    assert.equal(titlesOf(await ask(query, { orderBy: "title" })).join(""), "abcde");
    assert.equal(titlesOf(await ask(query, { orderBy: "title", orderDirection: "desc" })).join(""), "edcba");
    assert.equal(titlesOf(await ask(query, { orderBy: "#rank" })).join(""), "edacb");
    assert.equal(titlesOf(await ask(`${query} orderBy note.title desc limit 2`)).join(""), "ed");
    const pages = [];
    for (let offset = 0; offset !== undefined; offset = pages.at(-1).nextOffset) {
      pages.push(await ask(query, { limit: 2, offset }));
    }
    assert.deepEqual(pages.map((page) => [page.results.length, page.total]), [[2, 5], [2, 5], [1, 5]]);
    assert.equal(pages.flatMap(titlesOf).sort().join(""), "abcde");
  }
});

testBoth("ancestor, depth, archive and fastSearch narrow the hits", notebook, async (t, start) => {
  const top = await t.note("walnut top");
  const middle = await t.trilium.note(top, "middle", "<p>walnut</p>");
  await t.trilium.label(await t.trilium.note(middle, "bottom"), "tree", "walnut");
  await t.trilium.label(await t.note("old walnut"), "archived");
  const { server, search } = await start();
  const found = async (args) => titlesOf(await search("walnut", args)).sort();
  assert.deepEqual(await found(), ["bottom", "middle", "walnut top"]);
  assert.deepEqual(await found({ includeArchivedNotes: true }), ["bottom", "middle", "old walnut", "walnut top"]);
  assert.deepEqual(await found({ fastSearch: true }), ["bottom", "walnut top"]);
  assert.deepEqual(await found({ ancestorNoteId: middle }), ["bottom", "middle"]);
  assert.deepEqual(await found({ ancestorNoteId: top, ancestorDepth: "eq1" }), ["middle"]);
  assert.deepEqual(await found({ ancestorDepth: "gt1" }), ["bottom", "middle"]);
  assert.deepEqual(titlesOf(await search(middle)), ["middle"]);
  await server.fails("search_notes", { search: "walnut", ancestorNoteId: "noSuchNote" }, /no note noSuchNote/);
  await server.fails("search_notes", { search: "walnut", ancestorDepth: "deep" }, /like eq1/);
});

testBoth("hidden notes leave no trace in hits, totals, paths or missing words", notebook, async (t, start) => {
  const inside = await t.note("Inside");
  await t.note("Outside", "<p>walnut secret</p>");
  const veiled = await t.trilium.note(inside, "Secret folder", "<p>walnut secret</p>");
  await t.trilium.label(veiled, "excludeFromLlm");
  await t.trilium.note(veiled, "Below", "<p>walnut secret</p>");
  await t.trilium.label(await t.trilium.note(veiled, "Open", "<p>walnut</p>"), "excludeFromLlm", "false");
  if (!CANNOT_PROTECT) {
    await t.trilium.protect(await t.trilium.note(inside, "Secret diary", "<p>walnut secret</p>"));
    await t.trilium.unlock();
  }
  const { search } = await start({ root: inside });
  const { results, total } = await search("walnut");
  assert.deepEqual([total, results[0].title, results[0].path], [1, "Open", ""]);
  assert.equal((await search("secret")).total, 0);
  assert.equal((await search(veiled)).total, 0);
  const withoutWord = async (word) => JSON.stringify(await search(`walnut ${word}`)).replaceAll(word, "");
  assert.equal(await withoutWord("secret"), await withoutWord("absent"));
});

testBoth("a bulk change takes the hits of its search, and never partial matches", notebook, async (t, start) => {
  const both = await t.note("One", "<p>walnut table</p>");
  const one = await t.note("Two", "<p>walnut</p>");
  const { server } = await start();
  await server.ok("set_attributes", { search: "walnut table", attributes: [{ name: "wood" }] });
  await server.ok("set_attributes", { search: "walnut xylophone", attributes: [{ name: "music" }] });
  assert.deepEqual([await t.owned(both), await t.owned(one)], [["wood"], []]);
});

testBoth("replace_in_notes and list_tasks read few notes and miss none", notebook, async (t, start) => {
  for (let n = 0; n < 105; n++) await t.note(`Filler ${n}`, "<p>Nothing here.</p>");
  await t.note("Plain", "<p>Walnut &amp; oak</p>");
  await t.note("Split", "<p>Wal<u>nut</u>&nbsp;&amp; oak</p>");
  await t.note("Entity", "<p>W&#97;lnut &amp; oak</p>");
  await t.note("Code", "first\nWalnut & oak\nlast", { type: "code" });
  await t.note("Large", `${"filler line\n".repeat(200_000)}Walnut & oak`, { type: "code" });
  const box = '<input type="checkbox" disabled="disabled"><span class="todo-list__label__description">Sand it</span>';
  await t.note("Chores", `<ul class="todo-list"><li><label class="todo-list__label">${box}</label></li></ul>`);
  const { server } = await start();
  const requests = t.trilium.standIn?.requests ?? [];
  requests.length = 0;
  assert.equal((await server.ok("replace_in_notes", { find: "Walnut & oak", replace: "Ash" })).fields.notes, "5");
  assert.match((await server.ok("list_tasks")).body, /Chores.*\n- \[ \] Sand it$/);
  assert.ok(requests.filter(({ path }) => path.endsWith("/content")).length < 10);
});

testBoth("5,000 hits give one page", () => notebook({ standIn: true }), async (t, start) => {
  seed(t, 5_000, (n) => ({ content: `<p>The walnut in row ${n} is ${"very ".repeat(40)}ripe.</p>` }));
  const { search } = await start();
  const first = await search("walnut");
  assert.deepEqual([first.results.length, first.total, first.nextOffset], [10, 5_000, 10]);
  const most = await search("walnut", { limit: 5_000 });
  assert.equal(most.nextOffset, most.results.length);
  assert.ok(estimateTokens(JSON.stringify(most)) < 8_000);
});

Deno.test("the index ranks, folds, finds beginnings and names the missing word", async () => {
  await using t = await notebook();
  await t.note("Monday", "<p>The garden needs R&amp;D and crème brûlée.</p>");
  await t.note("Garden", "<p>Roses.</p>");
  await t.note("旅行", "<p>今天下雨。我们明天去北京开会。</p>");
  await t.note("Sketch", '{"elements":[{"type":"text","text":"Pergola"}]}', { type: "canvas" });
  await t.note("Map", '{"nodeData":{"topic":"Top","children":[{"topic":"Compost"}]}}', { type: "mindMap" });
  const search = await indexed(await t.serve({ root: t.box }));
  assert.deepEqual(titlesOf(await search("GARD")), ["Garden", "Monday"]);
  assert.deepEqual(titlesOf(await search('"r&d" creme, brulee?')), ["Monday"]);
  assert.equal((await search("北京、下雨")).results[0].missing, undefined);
  assert.equal((await search("北京")).results[0].passage, "我们明天去北京开会。");
  assert.equal((await search("pergola")).results[0].passage, "Pergola");
  assert.equal((await search("compost")).results[0].passage, "Compost");
  for (const absent of ['"gard"', "elements", "NEAR(title:x)"]) assert.equal((await search(absent)).total, 0);
  const partial = await search("garden needs Tulips");
  assert.deepEqual(partial.results.map((hit) => [hit.title, hit.missing]), [["Monday", ["Tulips"]], ["Garden", [
    "needs",
    "Tulips",
  ]]]);
  assert.match(partial.notice, /No note has all the words/);
});

Deno.test("conditions answer with type, date and labels, and a malformed one says what is wrong", async () => {
  await using t = await notebook();
  const noteId = await t.note("Dune");
  await t.trilium.label(noteId, "iconClass", "bx bx-book");
  await t.trilium.label(noteId, "year", "1965");
  await t.trilium.label(noteId, "status", "in progress");
  const search = searcher(t, "Trilium", { ancestorNoteId: t.box });
  const dateModified = (await t.meta(noteId)).dateModified.slice(0, 16);
  assert.deepEqual((await search("#year >= 1960")).results, [
    { noteId, title: "Dune", path: "Sandbox", type: "text", dateModified, labels: '#year=1965 #status="in progress"' },
  ]);
  assert.equal((await search("#status = progress")).total, 0);
  assert.deepEqual(titlesOf(await search("not(#year)")), ["Sandbox"]);
  await t.fails("search_notes", { search: "milk (tea OR coffee)" }, /cannot group plain words/);
  await t.fails("search_notes", { search: "#year >=" }, /needs a value/);
  await t.fails("search_notes", { search: "note.titel = x" }, /"note.titel" is not a property/);
  await t.fails("search_notes", { search: "tea", orderBy: "colour" }, /Cannot order by/);
});

Deno.test("a comparison of an inherited label combines rightly with everything else", async () => {
  await using t = await notebook();
  const folder = await t.note("Folder", "<p>oak</p>");
  await t.trilium.label(folder, "project", "alpha", true);
  const walnut = await t.trilium.note(folder, "Walnut", "<p>walnut</p>");
  await t.trilium.label(walnut, "size", "2");
  await t.trilium.label(await t.trilium.note(folder, "Archived"), "archived");
  await t.trilium.label(await t.note("Loose", "<p>walnut</p>"), "size", "5");
  const search = searcher(t, undefined, { ancestorNoteId: t.box, orderBy: "title" });
  const cases = {
    "oak OR loose walnut": ["Folder", "Loose"],
    "#project = alpha": ["Folder", "Walnut"],
    "walnut #project = alpha": ["Walnut"],
    "oak #project = alpha": ["Folder"],
    "#size #project = alpha": ["Walnut"],
    "note.title = Folder AND #project = alpha": ["Folder"],
    "walnut not(#project = alpha)": ["Loose"],
    "#project != beta AND #size < 3": ["Walnut"],
    "#size > 3 OR (#project = alpha AND #!size)": ["Folder", "Loose"],
  };
  for (const [query, titles] of Object.entries(cases)) assert.deepEqual(titlesOf(await search(query)), titles, query);
  assert.deepEqual(titlesOf(await search("#project = alpha", { ancestorNoteId: walnut })), ["Walnut"]);
});

testBoth("a query that asks for archived notes finds them, and others count them", notebook, async (t, open) => {
  const [old, current] = [await t.note("Old", "<p>walnut</p>"), await t.note("Current", "<p>walnut</p>")];
  for (const name of ["archived", "wood", "done"]) await t.trilium.label(old, name);
  await t.trilium.label(current, "wood");
  const { server, search } = await open();
  const byLabel = searcher(server);
  for (const query of ["#archived", "#Archived #wood", "note.isArchived = true", "walnut #archived"]) {
    const found = await byLabel(query);
    assert.deepEqual([titlesOf(found), found.notice], [["Old"], undefined], query);
  }
  for (const query of ["#wood #!archived", "#wood note.isArchived = false"]) {
    assert.deepEqual(titlesOf(await byLabel(query)), ["Current"], query);
  }
  const notice = "1 archived note matches; set includeArchivedNotes.";
  for (
    const [found, total] of [[await byLabel("#done"), 0], [await byLabel("#wood"), 1], [await search("walnut"), 1]]
  ) {
    assert.deepEqual([found.total, found.notice], [total, notice]);
  }
  await server.ok("set_attributes", { search: "#archived", attributes: [{ name: "kept" }] });
  assert.ok((await t.owned(old)).includes("kept"));
});

testBoth("hits are ordered by their size", notebook, async (t, start) => {
  for (const [title, length] of [["Middle", 200], ["Short", 20], ["Long", 2_000]]) {
    await t.note(title, `<p>walnut ${"x".repeat(length)}</p>`);
  }
  const { search } = await start();
  assert.deepEqual(titlesOf(await search("walnut", { orderBy: "contentSize" })), ["Short", "Middle", "Long"]);
  assert.deepEqual(titlesOf(await search("walnut orderBy note.contentSize desc limit 1")), ["Long"]);
});
