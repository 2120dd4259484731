// Trilium's quirks that the product relies on or guards against. Each case holds for the stand-in and the real server alike.
import assert from "node:assert/strict";
import { openTrilium } from "../support/trilium/backend.ts";
import { blobIdOf, newId } from "../support/trilium/model.ts";
import { MODELLED_VERSIONS } from "../support/trilium/versions.ts";
import { readZip } from "../support/trilium/zip.ts";

const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>';
const GIF = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";
const LONG_AGO = { dateCreated: "2020-01-02 03:04:05.000+0100", utcDateCreated: "2020-01-02 02:04:05.000Z" };

/** The versions for which a case holds. Between 0.103 and 0.107 neither the old nor the new behaviour is known. */
const hasHistory = (trilium) => trilium.since("0.102.0");
const upTo103 = (trilium) => !trilium.since("0.104.0");
const from103 = (trilium) => trilium.since("0.103.0");
const from107 = (trilium) => trilium.since("0.107.0");

/** Runs on the real server if one is named, or else on each version of the stand-in, wherever `holdsFor` is true. */
function contract(name, run, holdsFor = () => true) {
  Deno.test(name, async (t) => {
    for (const version of Deno.env.has("TRILIUM_TEST_URL") ? [undefined] : MODELLED_VERSIONS) {
      const trilium = await openTrilium({ version });
      const fn = async () => await run(trilium, await trilium.sandbox());
      if (holdsFor(trilium) || trilium.real) await t.step({ name: trilium.version, ignore: !holdsFor(trilium), fn });
      await trilium.close();
    }
  });
}

const get = (trilium, noteId) => trilium.etapi("GET", `notes/${noteId}`);
const put = (trilium, noteId, content) => trilium.etapi("PUT", `notes/${noteId}/content`, content);
const attributes = async (trilium, noteId) =>
  (await get(trilium, noteId)).attributes.map((a) => `${a.name}=${a.value}`);
const attach = async (trilium, ownerId, role = "image") =>
  (await trilium.etapi("POST", "attachments", { ownerId, role, mime: "image/svg+xml", title: "a.svg", content: SVG }))
    .attachmentId;

async function titles(trilium, ancestorNoteId, search, params = {}) {
  const { results } = await trilium.etapi("GET", `notes?${new URLSearchParams({ search, ancestorNoteId, ...params })}`);
  return results.map((note) => note.title);
}

contract("the token works bare, as Bearer and as Basic, but not after a lower-case bearer", async ({ url, token }) => {
  const statuses = [];
  for (const authorization of [token, `Bearer ${token}`, `Basic ${btoa(`etapi:${token}`)}`, `bearer ${token}`, "x"]) {
    const response = await fetch(`${url}/etapi/app-info`, { headers: { authorization } });
    await response.body.cancel();
    statuses.push(response.status);
  }
  assert.deepEqual(statuses, [200, 200, 200, 401, 401]);
});

contract("bytes are kept exactly, except invalid UTF-8 in a text-like note", async (trilium, box) => {
  const bytes = Uint8Array.from({ length: 256 }, (_, index) => index);
  const file = await trilium.note(box, "File", bytes, { type: "file" });
  assert.deepEqual(await trilium.bytes(`notes/${file}/content`), bytes);
  assert.equal((await get(trilium, file)).blobId, blobIdOf(bytes));
  const code = await trilium.note(box, "Code", "a\r\n", { type: "code" });
  assert.equal(await trilium.content(code), "a\r\n");
  await put(trilium, code, Uint8Array.of(0x61, 0xff));
  assert.equal(await trilium.content(code), "a\uFFFD");
});

contract("from 0.103 a PUT of text drops one leading BOM, which creating keeps", async (trilium, box) => {
  const noteId = await trilium.note(box, "Code", "", { type: "code", content: "\uFEFFa" });
  assert.equal(await trilium.content(noteId), "\uFEFFa");
  for (const path of [`notes/${noteId}/content`, `attachments/${await attach(trilium, box, "file")}/content`]) {
    for (const sent of ["\uFEFFb", "\uFEFF\uFEFFb"]) {
      await trilium.etapi("PUT", path, sent);
      assert.equal(await trilium.etapi("GET", path), from103(trilium) ? sent.slice(1) : sent);
    }
  }
  assert.equal(await trilium.content(await trilium.note(box, "File", "\uFEFFb", { type: "file" })), "\uFEFFb");
});

contract("an answer tells the server's time", async ({ url, token }) => {
  const response = await fetch(`${url}/etapi/app-info`, { headers: { authorization: token } });
  await response.body.cancel();
  assert.ok(Math.abs(Date.parse(response.headers.get("date")) - Date.now()) < 60_000);
});

contract("unknown keys and wrong values are 400, missing ones 500, missing ids 204 on DELETE", async (trilium, box) => {
  const create = (fields) => trilium.etapi("POST", "create-note", { parentNoteId: box, type: "text", ...fields });
  await assert.rejects(create({ content: "", colour: 1 }), { status: 400, code: "PROPERTY_NOT_ALLOWED" });
  await assert.rejects(create({ content: null }), { status: 400, code: "PROPERTY_VALIDATION_ERROR" });
  await assert.rejects(create({}), { status: 500, code: "GENERIC" });
  await assert.rejects(create({ content: "", parentNoteId: "_help" }), { status: 500 });
  await assert.rejects(trilium.etapi("POST", "attachments", { ownerId: box, role: "file", mime: "a/b" }), {
    status: 500,
  });
  assert.equal(await trilium.etapi("DELETE", "notes/noSuchNote01"), "");
});

contract("link relations follow a PUT but not a create", async (trilium, box) => {
  const target = await trilium.note(box, "Target");
  const content = `<a href="http://localhost/#root/${target}">t</a>`;
  const noteId = await trilium.note(box, "Source", "", { content });
  assert.deepEqual(await attributes(trilium, noteId), []);
  await put(trilium, noteId, content);
  assert.deepEqual(await attributes(trilium, noteId), [`internalLink=${target}`]);
  assert.equal(await trilium.content(noteId), `<a href="#root/${target}">t</a>`);
  await put(trilium, noteId, "");
  assert.deepEqual(await attributes(trilium, noteId), []);
});

contract("data: images and links become attachments", async (trilium, box) => {
  const noteId = await trilium.note(
    box,
    "Inline",
    `<img alt="a" src="${GIF}"><a href="data:text/plain;base64,aGk=">hi</a>`,
  );
  const stored = await trilium.etapi("GET", `notes/${noteId}/attachments`);
  const idOf = (wanted) => stored.find(({ role }) => role === wanted).attachmentId;
  assert.equal(
    await trilium.content(noteId),
    `<img src="api/attachments/${idOf("image")}/image/inline%20image">` +
      `<a class="reference-link" href="#root/${noteId}?viewMode=attachments&attachmentId=${idOf("file")}">hi</a>`,
  );
});

contract("a save schedules unreferenced attachments for erasure and copies foreign ones", async (trilium, box) => {
  const [owner, other] = [await trilium.note(box, "Owner"), await trilium.note(box, "Other")];
  const id = await attach(trilium, owner, "file");
  const isScheduled = async () => !!(await trilium.etapi("GET", `attachments/${id}`)).utcDateScheduledForErasureSince;
  await put(trilium, owner, "");
  assert.equal(await isScheduled(), true);
  const html = `<img src="api/attachments/${id}/image/a.svg">`;
  await put(trilium, owner, html);
  assert.equal(await isScheduled(), false);
  await put(trilium, other, html);
  const [copy] = await trilium.etapi("GET", `notes/${other}/attachments`);
  assert.notEqual(copy.attachmentId, id);
  assert.equal(await trilium.content(other), html.replace(id, copy.attachmentId));
});

contract("undeleting a relation's target makes a ghost of its deleted owner", async (trilium, box) => {
  // A ghost of a text note would end a real server's process.
  const code = { type: "code", mime: "text/plain" };
  const [owner, target] = [await trilium.note(box, "Owner", "", code), await trilium.note(box, "Target", "", code)];
  await trilium.relation(owner, "see", target);
  for (const noteId of [target, owner]) await trilium.etapi("DELETE", `notes/${noteId}`);
  await trilium.etapi("POST", `notes/${target}/undelete`);
  assert.equal((await trilium.etapi("GET", `notes/${owner}`)).type, undefined);
  await trilium.etapi("POST", `notes/${owner}/undelete`);
  assert.equal((await attributes(trilium, owner)).length, 1);
}, hasHistory);

contract("creating with an id in use overwrites the note", async (trilium, box) => {
  const noteId = await trilium.note(box, "First", "<p>one</p>");
  const labelId = await trilium.label(noteId, "keep");
  await trilium.note(await trilium.note(box, "Elsewhere"), "Second", "", { noteId, content: "<p>two</p>" });
  assert.equal(await trilium.content(noteId), "<p>two</p>");
  assert.deepEqual(await attributes(trilium, noteId), []);
  // Both linger unseen. Left behind, they turn the deleted note into a ghost that can end a real server's process.
  await trilium.etapi("DELETE", `attributes/${labelId}`);
  await trilium.etapi("DELETE", `branches/${box}_${noteId}`);
}, upTo103);

contract("creating with an id in use is refused", async (trilium, box) => {
  const noteId = await trilium.note(box, "First");
  await assert.rejects(trilium.note(box, "Second", "", { noteId }), { status: 409 });
}, from107);

contract("a save leaves a view's settings alone", async (trilium, box) => {
  const id = await attach(trilium, box, "viewConfig");
  await put(trilium, box, "<p>text</p>");
  assert.equal((await trilium.etapi("GET", `attachments/${id}`)).utcDateScheduledForErasureSince, null);
}, from103);

contract("a save copies an included attachment of another note", async (trilium, box) => {
  const id = await attach(trilium, box, "file");
  const noteId = await trilium.note(box, "Other", `<figure class="include-note" data-attachment-id="${id}"></figure>`);
  assert.equal((await trilium.etapi("GET", `notes/${noteId}/attachments`)).length, 1);
}, from107);

contract("a relation map's notes become relations", async (trilium, box) => {
  const map = await trilium.note(box, "Map", JSON.stringify({ notes: [{ noteId: box }] }), { type: "relationMap" });
  assert.deepEqual(await attributes(trilium, map), [`relationMapLink=${box}`]);
});

async function relatedWithInverse(trilium, box) {
  await trilium.label(box, "relation:shop", "single,inverse=sells", true);
  const [tea, shop] = [await trilium.note(box, "Tea"), await trilium.note(box, "Shop")];
  const relationId = await trilium.relation(tea, "shop", shop);
  return { tea, relationId, inverses: async () => (await attributes(trilium, shop)).filter((a) => /^sells/.test(a)) };
}

contract("the server adds and removes a relation's inverse", async (trilium, box) => {
  const { tea, relationId, inverses } = await relatedWithInverse(trilium, box);
  assert.deepEqual(await inverses(), [`sells=${tea}`]);
  await trilium.etapi("DELETE", `attributes/${relationId}`);
  assert.deepEqual(await inverses(), []);
});

contract("undeleting doubles a relation's inverse", async (trilium, box) => {
  const { tea, inverses } = await relatedWithInverse(trilium, box);
  await trilium.etapi("DELETE", `notes/${tea}`);
  await trilium.etapi("POST", `notes/${tea}/undelete`);
  assert.deepEqual(await inverses(), [`sells=${tea}`, `sells=${tea}`]);
}, (trilium) => hasHistory(trilium) && upTo103(trilium));

contract("a template relation that comes with an id copies nothing", async (trilium, box) => {
  const [value, noteId] = [await trilium.note(box, "Template", "<p>form</p>"), await trilium.note(box, "Empty")];
  await trilium.etapi("POST", "attributes", {
    attributeId: newId(),
    noteId,
    type: "relation",
    name: "template",
    value,
  });
  assert.equal(await trilium.content(noteId), "");
}, upTo103);

contract("a revision keeps its description", async (trilium, box) => {
  await trilium.etapi("POST", `notes/${box}/revision`, { description: "Before the edit" });
  const [{ description, source }] = await trilium.etapi("GET", `notes/${box}/revisions`);
  assert.deepEqual([description, source], ["Before the edit", "etapi"]);
}, from103);

contract("renaming does not sort a #sorted parent again", async (trilium, box) => {
  await trilium.label(box, "sorted");
  const ids = [await trilium.note(box, "A"), await trilium.note(box, "B")];
  await trilium.etapi("PATCH", `notes/${ids[0]}`, { title: "C" });
  assert.deepEqual((await get(trilium, box)).childNoteIds, ids);
}, upTo103);

contract("children are in position order, and posting a branch again resets it", async (trilium, box) => {
  const a = await trilium.note(box, "A", "", { prefix: "p" });
  const b = await trilium.note(box, "B");
  const c = await trilium.note(box, "C", "", { notePosition: 15 });
  assert.deepEqual((await get(trilium, box)).childNoteIds, [a, c, b]);
  const branch = await trilium.etapi("POST", "branches", { noteId: a, parentNoteId: box });
  assert.deepEqual([branch.prefix, branch.notePosition], [null, 30]);
  assert.deepEqual((await get(trilium, box)).childNoteIds, [c, b, a]);
  await trilium.label(box, "sorted");
  await trilium.note(box, "D");
  assert.deepEqual((await get(trilium, box)).childNoteIds.slice(0, 3), [a, b, c]);
});

contract(
  "deleting takes the subtree and relations to it, but not a child with another parent",
  async (trilium, box) => {
    const top = await trilium.note(box, "Top");
    const [only, cloned, shared] = await Promise.all(
      ["Only", "Cloned", "Shared"].map((title) => trilium.note(top, title)),
    );
    await trilium.etapi("POST", "branches", { noteId: cloned, parentNoteId: box });
    await trilium.etapi("POST", "branches", { noteId: shared, parentNoteId: "_share" });
    await trilium.relation(box, "sees", only);
    await trilium.etapi("DELETE", `notes/${top}`);
    for (const gone of [top, only, shared]) await assert.rejects(get(trilium, gone), { code: "NOTE_NOT_FOUND" });
    assert.deepEqual((await get(trilium, cloned)).parentNoteIds, [box]);
    assert.deepEqual(await attributes(trilium, box), []);
  },
);

contract("a cycle is accepted and then fails searches", async (trilium, box) => {
  const outer = await trilium.note(box, "Loop");
  const inner = await trilium.note(outer, "Inner");
  const { branchId } = await trilium.etapi("POST", "branches", { noteId: outer, parentNoteId: inner });
  await assert.rejects(titles(trilium, box, "# note.title = loop"), { status: 500 });
  await trilium.etapi("DELETE", `branches/${branchId}`);
  assert.deepEqual(await titles(trilium, box, "# note.title = loop"), ["Loop"]);
}, upTo103);

contract("attributes come owned, then inherited, then from templates", async (trilium, box) => {
  const template = await trilium.note(box, "Template", "<p>form</p>");
  await trilium.note(template, "Part");
  await trilium.label(template, "template");
  await trilium.label(template, "origin", "template");
  const parent = await trilium.note(box, "Parent");
  await trilium.label(parent, "origin", "parent", true);
  await trilium.label(parent, "child:origin", "own");
  const noteId = await trilium.note(parent, "Child");
  await trilium.relation(noteId, "template", template);
  assert.deepEqual(await attributes(trilium, noteId), [
    "origin=own",
    `template=${template}`,
    "origin=parent",
    "origin=template",
  ]);
  assert.equal(await trilium.content(noteId), "<p>form</p>");
  assert.deepEqual(await titles(trilium, noteId, "# note.title = part"), ["Part"]);
});

/** Adds four notes, and gives a check of rows [query, titles found, parameters]. */
async function searchable(trilium, box) {
  const garden = await trilium.note(box, "Garden", "<p>R&amp;D at the café, <b>bo</b>ld</p>");
  const budget = await trilium.note(garden, "Budget", "<p>seed costs</p>");
  const gadget = await trilium.note(box, "Gadget", "<p>costs of seed</p>");
  await trilium.label(await trilium.note(box, "Old seed"), "archived");
  await trilium.label(budget, "status", "in progress");
  await trilium.label(budget, "year", "2019");
  await trilium.label(gadget, "year", "900");
  await trilium.relation(gadget, "paidFrom", budget);
  return async (cases) => {
    for (const [query, expected, params] of cases) {
      assert.equal((await titles(trilium, box, query, params)).sort().join(", "), expected, query);
    }
  };
}

const ALL = "Budget, Gadget, Garden, Sandbox";
const ASCENDING = { orderBy: "title", orderDirection: "asc" };

contract("search matches words and conditions", async (trilium, box) => {
  const check = await searchable(trilium, box);
  await check([
    ["seed costs", "Budget, Gadget"],
    ["seed", "", { fastSearch: true }],
    ["seed", "Budget, Gadget, Old seed", { includeArchivedNotes: true }],
    ["=budget", "Budget"],
    ['#status="in progress"', "Budget"],
    ["#year >= 1000", "Budget"],
    ["#year AND #!status", "Gadget"],
    ["# (#status OR ~paidFrom) AND #year < 1000", "Gadget"],
    ["~paidFrom.title *=* budg", "Gadget"],
    ["note.ancestors.title = garden", "Budget, Garden"],
    ["note.children.labels.status", "Garden"],
    ["note.dateCreated >= TODAY-1", ALL],
    ["note.dateCreated >= TODAY+2", ""],
    ["note.noteId != x", "Gadget, Garden", { ancestorDepth: "eq1" }],
    ["# not(#year)", "Garden, Sandbox"],
  ]);
  assert.deepEqual(await titles(trilium, box, "#year orderBy #year"), ["Gadget", "Budget"]);
  const lastTwo = "# note.noteId != x orderBy note.title desc limit 2";
  assert.deepEqual(await titles(trilium, box, lastTwo), ["Sandbox", "Garden"]);
});

contract("search guesses, misreads and hides mistakes", async (trilium, box) => {
  const check = await searchable(trilium, box);
  await check([
    ['"seed costs"', "Budget"],
    ["budget", "Budget, Gadget"],
    ["garden progress", "Budget"],
    ["cafe bold", "Garden"],
    ["note.content *=* café", ""],
    ['"r&d"', ""],
    ["#status=progress", "Budget"],
    ["# #status OR ~paidFrom AND #nothing", "Budget, Gadget"],
    ["note.contentSize > 1", ""],
    ["not(#year)", "Budget, Gadget"],
    ["note.colour = red", ALL],
    ['note.title = ""', ALL],
    ["#year AND (#status", ALL],
    ["~paidFrom = x", ALL],
  ]);
  assert.deepEqual(await titles(trilium, box, "#year", ASCENDING), ["Gadget", "Budget"]);
  await assert.rejects(titles(trilium, box, 'note.title %= "["'), { status: 500 });
}, upTo103);

contract("search reads entities, compares whole values and honours the direction", async (trilium, box) => {
  const check = await searchable(trilium, box);
  await check([['"r&d"', "Garden"], ["#status=progress", ""]]);
  assert.deepEqual(await titles(trilium, box, "#year", ASCENDING), ["Budget", "Gadget"]);
}, from107);

contract("a comparison finds a label's heirs through its owner, even outside the ancestor", async (trilium, box) => {
  const [inside, outside] = [await trilium.note(box, "Inside"), await trilium.note(box, "Outside")];
  const child = await trilium.note(inside, "Child");
  await trilium.label(inside, "area", "home", true);
  await trilium.relation(outside, "inherit", inside);
  assert.deepEqual((await titles(trilium, inside, "#area")).sort(), ["Child", "Inside"]);
  assert.deepEqual((await titles(trilium, inside, "#area = home")).sort(), ["Child", "Inside", "Outside"]);
  assert.deepEqual(await titles(trilium, child, "#area"), ["Child"]);
  assert.deepEqual(await titles(trilium, child, "#area = home"), []);
}, upTo103);

contract("the hidden tree is out of search, and help pages are empty", async (trilium) => {
  assert.deepEqual(await titles(trilium, "root", "note.noteId = _options"), []);
  assert.deepEqual(await titles(trilium, "_options", "note.noteId = _options"), ["Options"]);
  assert.equal((await get(trilium, "_help_BOCnjTMBCoxW")).type, "doc");
  assert.equal(await trilium.content("_help_BOCnjTMBCoxW"), "");
});

contract("a calendar GET creates the day, its month and its year, once", async (trilium) => {
  const day = await trilium.etapi("GET", "calendar/days/1987-06-05");
  const month = await get(trilium, day.parentNoteIds[0]);
  const year = await trilium.etapi("GET", "calendar/years/1987");
  try {
    assert.deepEqual([day.title, month.title, year.childNoteIds], ["05 - Friday", "06 - June", [month.noteId]]);
    assert.equal((await trilium.etapi("GET", "calendar/days/1987-06-05")).noteId, day.noteId);
    await trilium.label(day.noteId, "archived");
    assert.notEqual((await trilium.etapi("GET", "calendar/days/1987-06-05")).noteId, day.noteId);
  } finally {
    await trilium.etapi("DELETE", `notes/${year.noteId}`);
  }
});

contract("an export is a zip that its !!!meta.json describes", async (trilium, box) => {
  const top = await trilium.note(box, "Top", "<p>above</p>");
  await trilium.note(top, "Child", "<p>below</p>");
  for (const [format, extension] of [["markdown", "md"], ["html", "html"]]) {
    const files = readZip(await trilium.bytes(`notes/${top}/export?format=${format}`));
    const [meta] = JSON.parse(files.get("!!!meta.json")).files;
    assert.deepEqual([meta.noteId, meta.dataFileName, meta.dirFileName], [top, `Top.${extension}`, "Top"]);
    assert.match(files.get(`Top/${meta.children[0].dataFileName}`).toString(), /below/);
  }
});

contract("an open protected session shows titles and search hits, and up to 0.103 exports", async (trilium, box) => {
  const noteId = await trilium.note(box, "Diary", "<p>quokka</p>");
  await attach(trilium, noteId, "file");
  await trilium.protect(noteId);
  const visible = async () => {
    await assert.rejects(trilium.content(noteId), { status: 400, code: "NOTE_IS_PROTECTED" });
    const files = readZip(await trilium.bytes(`notes/${noteId}/export?format=markdown`));
    return [
      (await get(trilium, noteId)).title === "Diary",
      (await trilium.etapi("GET", `notes/${noteId}/attachments`))[0].title === "a.svg",
      (await titles(trilium, box, "quokka")).length > 0,
      [...files.values()].some((file) => file.includes("quokka")),
    ];
  };
  assert.deepEqual(await visible(), [false, false, false, false]);
  await trilium.unlock();
  assert.deepEqual(await visible(), [true, true, true, upTo103(trilium)]);
}, (trilium) => trilium.canProtect && (upTo103(trilium) || from107(trilium)));

contract("only an old note without a recent revision gets one automatically", async (trilium, box) => {
  const count = async (noteId) => (await trilium.etapi("GET", `notes/${noteId}/revisions`)).length;
  assert.equal(await count(await trilium.note(box, "New", "<p>one</p>")), 0);
  const old = await trilium.note(box, "Old", "<p>two</p>", { ...LONG_AGO, content: "<p>one</p>" });
  await put(trilium, old, "<p>three</p>");
  const [revision, ...others] = await trilium.etapi("GET", `notes/${old}/revisions`);
  assert.deepEqual(others, []);
  assert.equal(await trilium.etapi("GET", `revisions/${revision.revisionId}/content`), "<p>one</p>");
  const { contentLength, ...single } = revision;
  assert.equal(contentLength, 10);
  assert.deepEqual(await trilium.etapi("GET", `revisions/${revision.revisionId}`), single);
}, hasHistory);

contract("a revision points at its own copies of the attachments", async (trilium, box) => {
  const noteId = await trilium.note(box, "Pictured");
  const id = await attach(trilium, noteId, "file");
  await put(trilium, noteId, `<a href="#root/${noteId}?viewMode=attachments&amp;attachmentId=${id}">a</a>`);
  await trilium.etapi("POST", `notes/${noteId}/revision`);
  const [{ revisionId }] = await trilium.etapi("GET", `notes/${noteId}/revisions`);
  const html = await trilium.etapi("GET", `revisions/${revisionId}/content`);
  const [, copy] = /^<a href="api\/attachments\/(\w+)\/download">/.exec(html);
  assert.equal((await trilium.etapi("GET", `attachments/${copy}`)).ownerId, revisionId);
}, hasHistory);

contract("undelete restores a subtree from its top, and history says when it can", async (trilium, box) => {
  const top = await trilium.note(box, "Top");
  const child = await trilium.note(top, "Child", "<p>kept</p>");
  await trilium.relation(box, "sees", child);
  const undelete = (noteId) => trilium.etapi("POST", `notes/${noteId}/undelete`);
  await assert.rejects(undelete(top), { status: 400, code: "NOTE_NOT_DELETED" });
  await trilium.etapi("DELETE", `notes/${top}`);
  const rows = await trilium.etapi("GET", `notes/history?ancestorNoteId=${box}`);
  assert.deepEqual(rows.map((row) => `${row.title} ${row.current_isDeleted} ${row.canBeUndeleted}`).sort(), [
    "Child 1 false",
    "Child 1 false",
    "Sandbox 0 undefined",
    "Top 1 true",
    "Top 1 true",
  ]);
  await assert.rejects(undelete(child), { status: 400, code: "CANNOT_UNDELETE" });
  assert.deepEqual(await undelete(top), { success: true });
  assert.equal(await trilium.content(child), "<p>kept</p>");
  assert.deepEqual(await attributes(trilium, box), [`sees=${child}`]);
}, hasHistory);
