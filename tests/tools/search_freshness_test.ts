import assert from "node:assert/strict";
import { CANNOT_PROTECT, notebook } from "../support/notebook.ts";
import { setContent } from "../support/trilium/model.ts";
import { indexed, laterBy, scansContent, searcher, seed, titlesOf, until } from "./search_support.ts";

const isContentRead = ({ path }) => path.endsWith("/content");
const isSweep = ({ path }) => /^# \(?note.noteId != "-"/.test(new URLSearchParams(path.split("?")[1]).get("search"));
const pause = () => new Promise((resolve) => setTimeout(resolve, 150));

/** A stand-in with more edits than a search asks for again, all of them in the past. */
async function agedNotebook(count = 80, content = "<p>filler</p>") {
  const t = await notebook({ standIn: true });
  const notes = seed(t, count, (n) => ({ content: `${content}<!--${n}-->` }));
  for (const [n, note] of notes.entries()) {
    note.utcDateModified = new Date(Date.UTC(2020, 0, 1, 0, n)).toISOString().replace("T", " ");
  }
  return { ...t, notes, standIn: t.trilium.standIn };
}

async function moveInTrilium({ trilium }, noteId, from, to) {
  await trilium.etapi("POST", "branches", { noteId, parentNoteId: to });
  await trilium.etapi("DELETE", `branches/${from}_${noteId}`);
}

Deno.test("what is done in Trilium shows in the next search", async () => {
  await using t = await notebook();
  const root = await t.note("Root");
  const edited = await t.trilium.note(root, "Edited", "<p>oak</p>");
  const folder = await t.trilium.note(root, "Folder");
  await t.trilium.note(folder, "Moved out", "<p>walnut</p>");
  const ids = {};
  for (const title of ["Deleted", "Excluded", "Archived", "Protected"]) {
    ids[title] = await t.trilium.note(root, title, "<p>walnut</p>");
  }
  const search = await indexed(await t.serve({ root }));
  const total = async () => (await search("walnut", { limit: 1 })).total;
  assert.equal(await total(), 5);

  await t.trilium.etapi("DELETE", `notes/${ids.Deleted}`);
  assert.equal(await total(), 4);
  await t.trilium.label(ids.Excluded, "excludeFromLlm");
  assert.equal(await total(), 3);
  await t.trilium.label(ids.Archived, "archived");
  assert.equal(await total(), 2);
  await moveInTrilium(t, folder, root, t.box);
  assert.equal(await total(), 1);
  await (CANNOT_PROTECT ? t.put(ids.Protected, "") : t.trilium.protect(ids.Protected));
  assert.equal(await total(), 0);

  await t.put(edited, "<p>Now walnut.</p>");
  assert.equal((await search("walnut")).results[0].passage, "Now walnut.");
  assert.equal((await search("oak")).total, 0);
  await t.trilium.etapi("PATCH", `notes/${edited}`, { title: "Renamed" });
  await t.trilium.note(root, "New", "<p>walnut</p>");
  assert.deepEqual(titlesOf(await search("walnut")).sort(), ["New", "Renamed"]);
});

Deno.test("a note that becomes a hit in Trilium with no new date shows in the next search", async () => {
  await using t = await notebook();
  const root = await t.note("Root");
  const [labelled, archived, excluded] = await Promise.all(
    [["Labelled", ""], ["Archived", "walnut"], ["Excluded", "walnut"]].map((note) => t.trilium.note(root, ...note)),
  );
  const outside = await t.note("Outside");
  await t.trilium.note(outside, "Moved in", "walnut");
  const labels = [await t.trilium.label(archived, "archived"), await t.trilium.label(excluded, "excludeFromLlm")];
  // A search asks again for the latest edits, which must not be the notes above.
  for (let later = 0; later < 32; later++) await t.trilium.note(root, "Later", later ? "" : "walnut");
  const search = await indexed(await t.serve({ root }));
  const total = async () => (await search("walnut", { limit: 1 })).total;
  assert.equal(await total(), 1);

  const wood = await t.trilium.label(labelled, "wood", "walnut");
  assert.equal(await total(), 2);
  for (const [index, attributeId] of labels.entries()) {
    await t.trilium.etapi("DELETE", `attributes/${attributeId}`);
    assert.equal(await total(), 3 + index);
  }
  await moveInTrilium(t, outside, t.box, root);
  assert.equal(await total(), 5);
  await t.trilium.etapi("PATCH", `attributes/${wood}`, { value: "oak" });
  assert.deepEqual([await total(), titlesOf(await search("oak"))], [4, ["Labelled"]]);
});

Deno.test("a large total drops at once for a hit that is not on the page, without a sweep", async () => {
  await using t = await agedNotebook(450, "<p>walnut</p>");
  const search = await indexed(await t.serve({ root: t.box }));
  const firstPage = async () => (await search("walnut", { orderBy: "title", orderDirection: "desc" })).total;
  assert.equal(await firstPage(), 450);
  t.standIn.requests.length = 0;
  using _clock = laterBy(31_000);
  await t.trilium.etapi("DELETE", `notes/${t.notes[0].noteId}`);
  assert.equal(await firstPage(), 449);
  await t.trilium.label(t.notes[1].noteId, "excludeFromLlm");
  assert.equal(await firstPage(), 448);
  await moveInTrilium(t, t.notes[2].noteId, t.box, "root");
  assert.equal(await firstPage(), 447);
  assert.deepEqual(t.standIn.requests.filter(isSweep), []);
});

Deno.test("where thousands of notes have labels, only a miss lists them", async () => {
  await using t = await agedNotebook(2_050, "<p>oak</p>");
  for (const { noteId } of t.notes) await t.trilium.label(noteId, "kept");
  const search = await indexed(t);
  const listsLabels = ({ path }) => path.includes("ownedLabelCount");
  t.standIn.requests.length = 0;
  assert.equal((await search("oak")).total, 2_050);
  assert.deepEqual(t.standIn.requests.filter(listsLabels), []);
  await t.trilium.label(t.notes[0].noteId, "wood", "walnut");
  assert.deepEqual(titlesOf(await search("walnut")), ["Note 0"]);
  await t.trilium.etapi("DELETE", `notes/${t.notes[1_000].noteId}`);
  assert.equal((await search("oak")).total, 2_049);
});

Deno.test("among thousands of folders, a total counts no note that has left the configured root", async () => {
  await using t = await agedNotebook(2_050);
  const children = seed(t, 2_050, (n) => ({ parentNoteId: t.notes[n].noteId, title: `Oak ${n}` }));
  const search = await indexed(await t.serve({ root: t.box }), { orderBy: "title" });
  await moveInTrilium(t, children[1_000].noteId, t.notes[1_000].noteId, "root");
  assert.equal((await search("oak")).total, 2_049);
});

Deno.test("a search below an ancestor sees what was moved there in Trilium", async () => {
  await using t = await notebook();
  const [from, to] = [await t.note("From"), await t.note("To")];
  const noteId = await t.trilium.note(from, "Walnut");
  const search = await indexed(await t.serve({ root: t.box }));
  await moveInTrilium(t, noteId, from, to);
  assert.equal((await search("walnut", { ancestorNoteId: to })).results[0].path, "To");
  assert.equal((await search("walnut", { ancestorNoteId: from })).total, 0);
});

Deno.test("our own writes show at once, though they change no date", async () => {
  await using t = await agedNotebook();
  const [folder, child, other] = t.notes.map((note) => note.noteId);
  const search = await indexed(t);
  await t.ok("set_attributes", { noteIds: [child], attributes: [{ name: "wood", value: "walnut" }] });
  assert.equal((await search("walnut")).total, 1);
  await t.ok("move_notes", { noteIds: [child], parentNoteId: folder });
  assert.equal((await search("walnut", { ancestorDepth: "eq3" })).total, 1);
  const attributes = [{ name: "archived", isInheritable: true }];
  const { fields } = await t.ok("set_attributes", { noteIds: [folder], attributes });
  assert.equal((await search("walnut")).total, 0);
  await t.ok("undo", { operationId: fields.operationId });
  assert.equal((await search("walnut")).total, 1);
  await t.ok("append_to_note", { noteId: other, content: "A walnut." });
  await t.ok("delete_note", { noteId: folder });
  assert.deepEqual(titlesOf(await search("walnut")), ["Note 2"]);
});

Deno.test("an edit that arrives with an old date is found by a sweep, at most once a minute", async () => {
  await using t = await agedNotebook();
  const search = await indexed(t);
  setContent(t.notes[0], "<p>walnut</p>");
  t.notes[0].utcDateModified = "2019-01-01 00:00:00.000Z";
  t.standIn.requests.length = 0;
  assert.equal((await search("walnut")).total, 0);
  assert.equal(t.standIn.requests.filter(isSweep).length, 0);

  using _clock = laterBy(61_000);
  assert.equal((await search("walnut")).total, 1);
  for (let again = 0; again < 3; again++) await search("filler");
  assert.equal(t.standIn.requests.filter(isSweep).length, 1);
  assert.equal(t.standIn.requests.filter(isContentRead).length, 1);
});

Deno.test("a bulk change waits for a sweep that is due", async () => {
  await using t = await agedNotebook();
  await t.note("Walnut");
  await indexed(t);
  setContent(t.notes[0], "<p>walnut</p>");
  t.notes[0].utcDateModified = "2019-01-01 00:00:00.000Z";
  using _clock = laterBy(61_000);
  await t.ok("set_attributes", { search: "walnut", attributes: [{ name: "wood" }] });
  assert.deepEqual(await t.owned(t.notes[0].noteId), ["wood"]);
});

Deno.test("dates in the future hide no later edit", async () => {
  await using t = await agedNotebook();
  for (const note of t.notes.slice(40)) note.utcDateModified = "2999-01-01 00:00:00.000Z";
  const search = await indexed(t);
  await t.put(t.notes[0].noteId, "<p>walnut</p>");
  assert.equal((await search("walnut")).total, 1);
});

Deno.test("among many hits, those hidden or deleted since are neither shown nor counted", async () => {
  await using t = await agedNotebook(600, "<p>walnut</p>");
  const folder = await t.note("Folder");
  seed(t, 50, () => ({ parentNoteId: folder, title: "Walnut" }));
  const search = await indexed(t);
  assert.equal((await search("walnut")).total, 650);
  await t.trilium.etapi("DELETE", `notes/${folder}`);
  const afterDeleting = await search("walnut");
  assert.deepEqual([afterDeleting.total, afterDeleting.results.length], [600, 10]);
  await t.trilium.label((await search("walnut", { offset: 599 })).results[0].noteId, "excludeFromLlm");
  using _clock = laterBy(31_000);
  assert.equal((await search("walnut")).total, 599);
});

Deno.test("deleting many folders at once takes all their notes out", async () => {
  await using t = await notebook({ standIn: true });
  const folders = seed(t, 20, () => ({ title: "Walnut folder" })).map((note) => note.noteId);
  seed(t, 60, (n) => ({ parentNoteId: folders[n % 20], content: "<p>oak</p>" }));
  const search = await indexed(t);
  for (const noteId of folders.slice(1)) await t.trilium.etapi("DELETE", `notes/${noteId}`);
  assert.equal((await search("walnut")).total, 1);
  t.trilium.standIn.requests.length = 0;
  assert.equal((await search("oak")).total, 3);
  assert.ok(t.trilium.standIn.requests.length < 10);
});

Deno.test("in a large collection, tasks and replacements come from the index and are current", async () => {
  await using t = await agedNotebook(1_050);
  const [synced, kept, archived, excluded, added] = t.notes;
  const addTask = ({ noteId }) => t.ok("append_to_note", { noteId, content: "- [ ] Oil the walnut" });
  for (const note of [kept, archived, excluded]) await addTask(note);
  await indexed(t);
  await t.trilium.label(archived.noteId, "archived");
  await t.trilium.label(excluded.noteId, "excludeFromLlm");
  await t.put(added.noteId, await t.content(kept.noteId));
  setContent(synced, "<p>walnut</p>");
  synced.utcDateModified = "2019-01-01 00:00:00.000Z";
  t.standIn.requests.length = 0;
  assert.deepEqual((await t.ok("list_tasks")).body.match(/Note \d+/g), ["Note 1", "Note 4"]);
  const { body } = await t.ok("replace_in_notes", { find: "walnut", replace: "oak" });
  assert.deepEqual(body.match(/Note \d+/g), ["Note 0", "Note 1", "Note 4"]);
  assert.ok(t.standIn.requests.filter(isContentRead).length < 10);
});

Deno.test("the index is built after the first search, gently, from visible notes, and then nothing is sent", async () => {
  await using t = await agedNotebook(400, "<p>walnut</p>");
  const [excluded, locked] = t.notes.map((note) => note.noteId);
  await t.trilium.label(excluded, "excludeFromLlm");
  await t.trilium.protect(locked);
  await t.trilium.unlock();
  await searcher(t, "Trilium")("#label");
  await pause();
  assert.equal(t.standIn.requests.filter(isSweep).length, 0);

  const gate = Promise.withResolvers();
  let [passed, waiting] = [0, 0];
  t.standIn.intercept = ({ url }) => url.endsWith("/content") && ++passed > 100 && ++waiting && gate.promise;
  const search = searcher(t, "index", { ancestorNoteId: t.box });
  const first = await search("walnut");
  assert.match(first.notice, new RegExp(`still being built: the text of ${first.total + 1} of 399 notes`));
  assert.ok(first.total > 0 && first.total < 398);
  assert.equal((await search("Note", { fastSearch: true })).total, 398);
  assert.ok(waiting <= 2);
  const change = t.ok("set_attributes", { search: "walnut", attributes: [{ name: "wood" }], dryRun: true });
  await pause();
  gate.resolve();
  assert.match((await change).text, /\b398\b/);
  assert.equal((await (await indexed(t))("walnut")).total, 398);
  assert.deepEqual(t.standIn.requests.filter(scansContent), []);
  const reads = t.standIn.requests.filter(isContentRead);
  assert.ok(!reads.some(({ path }) => path.includes(excluded) || path.includes(locked)));

  t.standIn.requests.length = 0;
  using _clock = laterBy(10 * 60_000);
  await pause();
  assert.deepEqual(t.standIn.requests, []);
});

Deno.test("with SEARCH_INDEX=off no note is read in the background", async () => {
  await using t = await notebook({ standIn: true, searchIndex: false });
  seed(t, 5, () => ({ content: "<p>filler</p>" }));
  assert.equal((await searcher(t, "Trilium")("walnut")).notice, undefined);
  await pause();
  assert.deepEqual(t.trilium.standIn.requests.filter((each) => isSweep(each) || isContentRead(each)), []);
});

Deno.test("a build that is cut off goes on later, and an unreadable note does not stop it", async () => {
  await using t = await agedNotebook(20, "<p>walnut</p>");
  let cutOff = true;
  t.standIn.intercept = ({ url }) => {
    if (url.endsWith(`${t.notes[3].noteId}/content`)) return Response.json({ code: "GENERIC" }, { status: 500 });
    if (cutOff && url.endsWith(`${t.notes[9].noteId}/content`)) return new Response("", { status: 502 });
  };
  await searcher(t)("absent");
  cutOff = false;
  const search = await indexed(t);
  assert.equal((await search("walnut", { offset: 19 })).total, 19);
  assert.equal(titlesOf(await search("note 3"))[0], "Note 3");
  t.standIn.intercept = undefined;
  using _clock = laterBy(61_000);
  await until(async () => (await search("walnut")).total === 20);
});
