import assert from "node:assert/strict";
import { include } from "../../src/richtext/markdown/editor_markup.ts";
import { notebook } from "../support/notebook.ts";
import { clone, MARKER } from "../support/planted.ts";
import { doneAndUndone, snapshot } from "../support/snapshot.ts";

const MARKDOWN = { type: "code", mime: "text/x-markdown" };
const link = (noteId) => `<p><a href="#root/${noteId}">there</a></p>`;
const titlesUnder = async (t, noteId) =>
  (await Promise.all((await t.meta(noteId)).childNoteIds.map(t.meta))).map(({ title }) => title).join("");

Deno.test("a renamed label keeps its values and inheritance, and what names it follows", async () => {
  await using t = await notebook();
  const { label } = t.trilium;
  const [board, table] = [await t.note("Board", "", { type: "book" }), await t.note("Table", "", { type: "book" })];
  await label(board, "viewType", "board");
  await label(board, "label:status", "promoted,single,text", true);
  await label(table, "viewType", "table");
  await label(table, "sorted", "status");
  const layout = (name) => `{"tableData":{"columns":[{"field":"labels.${name}","width":68}]}}`;
  const file = {
    ownerId: table,
    role: "viewConfig",
    mime: "application/json",
    title: "table.json",
    content: layout("status"),
  };
  const { attachmentId } = await t.trilium.etapi("POST", "attachments", file);
  const card = await t.trilium.note(board, "Card");
  await label(card, "Status", "Done", true);
  await label(card, "statusNote", "kept");
  await label(board, "child:status", "To Do");
  const search = await t.note("Search", "", { type: "search" });
  await label(search, "searchString", '"#status" #status=Done #!status #statusNote note.labels.status != x ~status');

  await doneAndUndone(
    t,
    "rename_attribute",
    { name: "#status", newName: "stage", ancestorNoteId: t.box },
    async ({ fields }) => {
      assert.equal(fields.renamed, "1");
      assert.deepEqual(await t.owned(card), ["stage=Done", "statusNote=kept"]);
      assert.ok((await t.meta(card)).attributes.find(({ name }) => name === "stage").isInheritable);
      assert.deepEqual(await t.owned(board), [
        "board:groupBy=stage",
        "child:stage=To Do",
        "label:stage=promoted,single,text",
        "viewType=board",
      ]);
      assert.deepEqual(await t.owned(table), ["sorted=stage", "viewType=table"]);
      assert.equal(await t.trilium.etapi("GET", `attachments/${attachmentId}/content`), layout("stage"));
      assert.deepEqual(await t.owned(search), [
        'searchString="#status" #stage=Done #!stage #statusNote note.labels.stage != x ~status',
      ]);
    },
  );

  const { body } = await t.ok("rename_attribute", { name: "status", newName: "stage", ancestorNoteId: board });
  assert.match(body, new RegExp(`Not changed: Search \\(${search}\\). It lies outside`));
});

Deno.test("a renamed relation keeps its inverse", async () => {
  await using t = await notebook();
  const folder = await t.note("Folder");
  const [tea, shop] = [await t.trilium.note(folder, "Tea"), await t.note("Shop")];
  await t.trilium.label(folder, "relation:teaShop", "single,inverse=teaSold", true);
  await t.trilium.label(shop, "relation:teaSold", "multi,inverse=teaShop");
  await t.trilium.relation(tea, "teaShop", shop);
  const args = { name: "teaShop", newName: "store" };
  await t.fails("rename_attribute", { ...args, ancestorNoteId: tea }, /has an inverse.*Nothing was changed/);
  await doneAndUndone(t, "rename_attribute", args, async () => {
    assert.deepEqual(await t.owned(tea), [`store=${shop}`]);
    assert.deepEqual(await t.owned(shop), ["relation:teaSold=multi,inverse=store", `teaSold=${tea}`]);
  });
});

Deno.test("a renaming obeys the guards and fields, and passes hidden notes by", async () => {
  await using t = await notebook();
  const [noteId, hidden] = [await t.note("Note"), await t.note(MARKER)];
  for (const id of [noteId, hidden]) await t.trilium.label(id, "old", "a");
  await t.trilium.label(hidden, "excludeFromLlm");
  await t.trilium.label(noteId, "label:one", "single");
  await t.trilium.label(noteId, "one", "b");
  const before = await snapshot(t);
  for (
    const [name, newName, reason] of [
      ["old", "run", /ALLOW_SCRIPTS/],
      ["old", "child:widget", /ALLOW_SCRIPTS/],
      ["old", "shareRoot", /ALLOW_SHARING/],
      ["excludeFromLlm", "open", /Only the owner/],
      ["~internalLink", "see", /Trilium's own/],
      ["old", "two words", /not an attribute name/],
      ["old", "one", /can have only one/],
      ["absent", "new", /No note there/],
    ]
  ) await t.fails("rename_attribute", { name, newName, ancestorNoteId: t.box }, reason);
  assert.deepEqual(await snapshot(t), before);
  const { fields } = await t.ok("rename_attribute", { name: "old", newName: "new", ancestorNoteId: t.box });
  assert.deepEqual([fields.renamed, await t.owned(hidden)], ["1", ["excludeFromLlm", "old=a"]]);
});

Deno.test("a read shows incoming relations, dead links and unfilled fields; check_links lists the dead and the unlinked", async () => {
  await using t = await notebook();
  const [noteId, gone, hidden, fan] = [
    await t.note("Note"),
    await t.note("Gone"),
    await t.note(MARKER),
    await t.note("Fan"),
  ];
  const markdown = await t.note("Markdown", `[[${fan}]] [[${gone}]]`, MARKDOWN);
  await t.put(
    noteId,
    `${link(gone)}${link(hidden)}${include(gone)}<img src="api/attachments/lost12345678/image/a.png">`,
  );
  await t.trilium.etapi("DELETE", `notes/${gone}`);
  await t.trilium.relation(fan, "likes", noteId);
  await t.trilium.relation(hidden, "likes", noteId);
  await t.trilium.relation(hidden, "likes", markdown);
  await t.trilium.label(hidden, "excludeFromLlm");
  for (
    const [name, value] of [["label:due", "promoted,alias=Due on,date"], ["label:tag", "promoted"], ["tag", "a"], [
      "relation:owner",
      "promoted",
    ], ["label:quiet", "text"]]
  ) {
    await t.trilium.label(noteId, name, value);
  }
  const dead = `link #root/${gone}, link #root/${hidden}, include #root/${gone}, attachment lost12345678`;
  const { fields } = await t.ok("read_note", { noteId });
  assert.deepEqual([fields.backlinks, fields.deadLinks, fields.unfilled], [
    `Fan (${fan}) ~likes`,
    dead,
    '#due ("Due on", date) ~owner',
  ]);

  const report = await t.ok("check_links", { ancestorNoteId: t.box });
  assert.equal(
    report.body,
    `Dead links in:\nNote (${noteId}): ${dead}\nMarkdown (${markdown}): link #root/${gone}\nNothing links to:\nMarkdown (${markdown})`,
  );
  assert.match((await t.ok("check_links", { ancestorNoteId: t.box, offset: 1 })).body, /^Dead links in:\nMarkdown/);
});

Deno.test("check_links only counts the unlinked notes that are reached another way", async () => {
  await using t = await notebook();
  const [folder, board, day] = [await t.note("Folder"), await t.note("Board", "", { type: "book" }), await t.note("5")];
  await t.trilium.label(day, "dateNote", "1999-01-05");
  for (const parent of [board, day]) await t.trilium.note(parent, "Item");
  const adrift = await t.trilium.note(folder, "Adrift");
  await t.trilium.label(await t.trilium.note(adrift, MARKER), "excludeFromLlm");
  const { body, fields } = await t.ok("check_links", { ancestorNoteId: t.box });
  assert.equal(body, `Nothing links to:\nAdrift (${adrift})`);
  assert.match(fields.notListed, /^5 /);
});

Deno.test("read_note takes several notes, and leaves out whole those that do not fit", async () => {
  await using t = await notebook();
  const [a, b] = [
    await t.note("A", "<p>one</p>"),
    await t.note("B", "=== fake\ntwo", { type: "code", mime: "text/plain" }),
  ];
  const long = await t.note("Long", "<p>Some words to fill a page.</p>".repeat(2_000));
  const { body, fields } = await t.ok("read_note", { noteIds: [a, long, "gone1", b] });
  assert.deepEqual(body.match(/^=== \w+$/gm), [a, "gone1", b].map((id) => `=== ${id}`));
  assert.ok(body.includes((await t.ok("read_note", { noteId: a })).text));
  assert.deepEqual([fields.notes, fields.notShown.split(" ")[0]], ["2", long]);
  await t.fails("read_note", {}, /noteId is required/);

  const map = (await t.ok("create_note", { parentNoteId: t.box, title: "M", noteType: "mindMap", content: "- Tea" }))
    .json.note.noteId;
  const { notice } = (await t.ok("read_note", { noteId: map })).fields;
  assert.equal((await t.ok("read_note", { noteIds: [a, map, b] })).fields.notice, `For ${map}: ${notice}`);
});

Deno.test("a deletion names the notes that lead to what goes, and can take one clone only", async () => {
  await using t = await notebook();
  const [noteId, folder, fan, hidden] = [
    await t.note("Note"),
    await t.note("Folder"),
    await t.note("Fan"),
    await t.note(MARKER),
  ];
  const child = await t.trilium.note(noteId, "Child", link(noteId));
  const markdown = await t.note("Markdown", `[[${child}]]`, MARKDOWN);
  for (const id of [fan, hidden]) await t.trilium.relation(id, "likes", noteId);
  await t.trilium.label(hidden, "excludeFromLlm");
  await t.fails("delete_note", { noteId, fromParentNoteId: t.box }, /lies only there/);
  await clone(t, noteId, folder);
  assert.match(
    (await t.ok("get_tree", { noteId: folder })).body,
    new RegExp(`Note \\(${noteId}, clone\\)\n +Child \\(${child}\\)`),
  );
  const removal = await t.ok("delete_note", { noteId, fromParentNoteId: folder });
  assert.deepEqual([removal.json.noteDeleted, (await t.meta(noteId)).parentNoteIds], [false, [t.box]]);
  await t.ok("undo", { operationId: removal.json.operationId });
  assert.deepEqual((await t.meta(folder)).childNoteIds, [noteId]);
  const { dryRun, ...foretold } = (await t.ok("delete_note", { noteId, dryRun: true })).json;
  assert.deepEqual(foretold.brokenLinksIn.split("; "), [`Fan (${fan}) ~likes`, `Markdown (${markdown})`]);
  const { operationId: _, cannotBeUndone: __, ...done } = (await t.ok("delete_note", { noteId })).json;
  assert.deepEqual([dryRun, done, await t.exists(child)], [true, foretold, false]);
  await t.trilium.label(fan, "archived");
  assert.match((await t.ok("get_tree", { noteId: t.box })).body, new RegExp(`Fan \\(${fan}, archived\\)`));
});

Deno.test("move_notes clones, sorts, and says where Trilium sorts instead", async () => {
  await using t = await notebook();
  const [folder, other] = [await t.note("Folder"), await t.note("Other")];
  const ids = {};
  for (const [title, rank] of [["c", "10"], ["a", "9"], ["B"]]) {
    ids[title] = await t.trilium.note(folder, title);
    if (rank) await t.trilium.label(ids[title], "rank", rank);
  }
  for (const [sortBy, order] of [["title", "aBc"], ["Title desc", "cBa"], ["#rank", "acB"]]) {
    const check = async () => assert.equal(await titlesUnder(t, folder), order);
    await doneAndUndone(t, "move_notes", { parentNoteId: folder, sortBy }, check, { hasDryRun: false });
  }
  await t.ok("move_notes", { noteIds: [ids.c, ids.a], parentNoteId: other, keepOriginal: true, sortBy: "title" });
  assert.deepEqual([await titlesUnder(t, folder), await titlesUnder(t, other)], ["caB", "ac"]);
  await t.fails("move_notes", { parentNoteId: folder, sortBy: "size" }, /Cannot sort/);

  await t.trilium.label(other, "sorted");
  await t.fails("move_notes", { noteIds: [ids.a], parentNoteId: other, position: 2 }, /is sorted/);
  assert.match(
    (await t.ok("move_notes", { noteIds: [ids.B], parentNoteId: other, position: 1 })).fields.notice,
    /is sorted/,
  );
  assert.equal(await titlesUnder(t, other), "aBc");
});

Deno.test("a move among many siblings takes few writes, and none of them changes the siblings' order", async () => {
  for (const [spacing, position] of [[10, 5], [10, 40], [1, 5], [1, 77], [0, 4]]) {
    await using t = await notebook({ standIn: true });
    const folder = await t.note("Folder");
    const { requests } = t.trilium.standIn;
    const siblings = [];
    for (let index = 0; index < 80; index++) {
      siblings.push(await t.trilium.note(folder, "s", "", { notePosition: 5 + index * spacing }));
    }
    const noteIds = [];
    for (let index = 0; index < 12; index++) noteIds.push(await t.note("m"));
    const start = requests.length;
    const orders = new Set();
    t.trilium.standIn.intercept = async ({ method }) => {
      if (method !== "GET") {
        orders.add((await t.meta(folder)).childNoteIds.filter((id) => !noteIds.includes(id)).join());
      }
    };
    await t.ok("move_notes", { noteIds, parentNoteId: folder, position });
    assert.deepEqual([...orders], [siblings.join()]);
    assert.ok(requests.slice(start).filter(({ method }) => method !== "GET").length < 50);
    assert.deepEqual((await t.meta(folder)).childNoteIds, siblings.toSpliced(position - 1, 0, ...noteIds));
  }
});

Deno.test("append_to_journal adds to a section, which it starts if need be", async () => {
  await using t = await notebook({ standIn: true });
  const date = "2191-04-05";
  await t.ok("append_to_journal", { date, section: "Ideas", content: "- one" });
  await t.ok("append_to_journal", { date, section: "Log", content: "Rain" });
  const { fields } = await t.ok("append_to_journal", { date, section: "## ideas", content: "- two" });
  assert.equal(
    await t.content(fields.noteId),
    "<h2>Ideas</h2><ul><li>one</li><li>two</li></ul><h2>Log</h2><p>Rain</p>",
  );
});

Deno.test("a change between text and code converts the content, or says why it cannot", async () => {
  await using t = await notebook();
  const noteId = await t.note(
    "Script",
    "<p>if a &amp; b:<br>&nbsp; &nbsp; <strong>go</strong>(1 &lt; 2)</p><p>&nbsp;</p><p>end</p>",
  );
  const python = { noteType: "code", mime: "text/x-python" };
  const converts = (args, expected) =>
    doneAndUndone(t, "update_note_metadata", args, async () => assert.equal(await t.content(args.noteId), expected), {
      hasDryRun: false,
    });
  await converts({ noteId, ...python }, "if a & b:\n    go(1 < 2)\n\nend");
  const list = await t.note("List", "<ul><li>a</li></ul>");
  await t.fails("update_note_metadata", { noteId: list, ...python }, /would lose.*text\/x-markdown/);
  await converts({ noteId: list, noteType: "code", mime: "text/x-markdown" }, "- a");
  const code = await t.note("Code", "a < b\nc", { type: "code", mime: "text/x-python" });
  await converts(
    { noteId: code, noteType: "text" },
    '<pre><code class="language-text-x-python">a &lt; b\nc</code></pre>',
  );
  for (const kind of [{ type: "code", mime: "text/xml" }, { type: "file", mime: "text/csv" }]) {
    const source = await t.note("Source", "<tea>1</tea>", kind);
    await doneAndUndone(t, "update_note_metadata", { noteId: source, noteType: "text" }, async () => {
      assert.match(await t.content(source), /^<pre><code[^>]*>&lt;tea&gt;1&lt;\/tea&gt;/);
      assert.equal((await t.meta(source)).mime, "text/html");
    }, { hasDryRun: false });
  }
  const markdown = await t.note("Markdown", `See [[${list}]]`, MARKDOWN);
  await t.ok("update_note_metadata", { noteId: markdown, noteType: "text" });
  assert.match(await t.content(markdown), new RegExp(`href="#root/${list}"`));
  await t.fails("update_note_metadata", { noteId, mime: python.mime }, /noteType to code/);
  assert.match((await t.ok("update_note_metadata", { noteId, noteType: "book" })).text, /does not show the text/);
});

Deno.test("a renaming tells a label from a relation by the notes in its scope", async () => {
  await using t = await notebook();
  const [outside, inside] = [await t.note("Outside"), await t.note("Inside")];
  await t.trilium.label(outside, "grower", "Ann");
  await t.ok("set_attributes", { noteIds: [inside], attributes: [{ type: "relation", name: "grower", value: t.box }] });
  await t.ok("rename_attribute", { name: "grower", newName: "farm", ancestorNoteId: inside });
  assert.deepEqual([await t.owned(outside), await t.owned(inside)], [["grower=Ann"], [`farm=${t.box}`]]);
});
