// #excludeFromLlm on a folder, not inheritable: what can be reached only through hidden notes is hidden too.
import assert from "node:assert/strict";
import { excludedIdsIn, exclusionOf } from "../../../src/trilium/access/exclusion.ts";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { BAIT, clone, everythingIn, MARKER, plant, stateOf } from "../../support/planted.ts";
import { seeded } from "../../support/random.ts";

const LABEL = "excludeFromLlm";
const isShown = async (t, noteId) => !(await t.call("get_note", { noteId })).isError;

for (const searchIndex of [true, false]) {
  Deno.test(`a note deep in the folder is hidden at once and everywhere, with SEARCH_INDEX=${searchIndex}`, async () => {
    await using t = await notebook({ searchIndex });
    const [folder, open] = [await t.note("Folder"), await t.note("Open", `<p>${BAIT}</p>`)];
    const secret = await plant(t, await t.trilium.note(folder, `${MARKER} between`));
    const { noteId, attachmentId, attributeId, branchId, revisionId } = secret;
    await t.put(noteId, `${await t.content(noteId)}<p><a href="#root/${open}">link</a></p>`);
    const ancestorNoteId = t.box;
    const searches = [BAIT, `note.text *=* ${BAIT}`].map((search) => ["search_notes", { search, ancestorNoteId }]);
    const reads = [
      ...searches,
      ["get_note", { noteId }],
      ["read_note", { noteId }],
      ["read_note", { noteId: open }],
      ["get_tree", { noteId: t.box, depth: 4 }],
      ["list_tasks", { ancestorNoteId }],
      ["get_attachment_content", { attachmentId }],
      ["get_attribute", { attributeId }],
      ["get_branch", { branchId }],
      ["export_note", { noteId }],
      ...LACKS_HISTORY ? [] : [["get_note_history", { ancestorNoteId }], ["get_revision_content", { revisionId }]],
    ];
    for (const [name, args] of reads) assert.ok(everythingIn(await t.ok(name, args)).includes(MARKER), name);
    await t.trilium.label(folder, LABEL);
    for (const [name, args] of reads) assert.ok(!everythingIn(await t.call(name, args)).includes(MARKER), name);
    for (const search of searches) assert.equal((await t.ok(...search)).json.total, 1);

    const before = await stateOf(t, noteId);
    for (
      const [name, args] of [
        ["append_to_note", { noteId, content: "x" }],
        ["create_note", { parentNoteId: noteId, title: "New" }],
        ["create_branch", { noteId, parentNoteId: open }],
        ["move_notes", { noteIds: [noteId], parentNoteId: open }],
        ["create_attribute", { noteId: open, type: "relation", name: "template", value: noteId }],
        ["delete_note", { noteId }],
      ]
    ) await t.fails(name, args, /There is no note/);
    assert.deepEqual(await stateOf(t, noteId), before);
  });
}

Deno.test("a clone elsewhere or =false shows a note; a share or a false from further up does not", async () => {
  await using t = await notebook();
  await t.trilium.label(t.box, LABEL, "false", true);
  const [folder, open] = [await t.note("Folder"), await t.note("Open")];
  await t.trilium.label(folder, LABEL);
  const [plain, shared, cloned, exempt] = await Promise.all(
    ["A", "B", "C", "D"].map((title) => t.trilium.note(folder, title)),
  );
  await clone(t, shared, "_share");
  await clone(t, cloned, open);
  await t.trilium.label(exempt, LABEL, "false");
  const [belowCloned, belowExempt] = [await t.trilium.note(cloned, "E"), await t.trilium.note(exempt, "F")];
  const shown = [];
  for (const id of [plain, shared, cloned, exempt, belowCloned, belowExempt]) if (await isShown(t, id)) shown.push(id);
  assert.deepEqual(shown, [cloned, exempt, belowCloned, belowExempt]);
});

Deno.test("bare ids of the folder's notes are left out, and so are their titles in a path", async () => {
  await using t = await notebook();
  const [folder, open] = [await t.note("Folder"), await t.note("Open")];
  await t.trilium.label(folder, LABEL);
  const inner = await t.trilium.note(folder, MARKER);
  await t.trilium.label(inner, "topic", MARKER, true);
  await t.trilium.relation(open, "sees", inner);
  const exempt = await t.trilium.note(inner, "Exempt");
  await t.trilium.label(exempt, LABEL, "false");
  for (const noteId of [open, exempt]) {
    for (const name of ["get_note", "read_note"]) {
      assert.doesNotMatch((await t.ok(name, { noteId })).text, new RegExp(`${MARKER}|${inner}|${folder}`));
    }
  }
});

Deno.test("reads, searches and the rule on a stored tree agree on random trees", async () => {
  await using t = await notebook({ standIn: true });
  const { next: random } = seeded(13);
  const ids = [t.box];
  const pick = () => ids[Math.floor(random() * ids.length)];
  for (let count = 0; count < 90; count++) {
    const [parentId, otherId, chance] = [pick(), pick(), random()];
    const noteId = await t.trilium.note(parentId, BAIT);
    if (random() < 0.2 && otherId !== parentId) await clone(t, noteId, otherId);
    if (chance < 0.2) await t.trilium.label(noteId, LABEL, chance < 0.13 ? "" : "false", random() < 0.3);
    ids.push(noteId);
  }
  const notes = await Promise.all(ids.map(t.meta));
  const excluded = excludedIdsIn(
    new Map(notes.map((note) => [note.noteId, { ...note, exclusion: exclusionOf(note) }])),
  );
  assert.ok(notes.some((note) => excluded.has(note.noteId) && exclusionOf(note) === undefined));
  for (const noteId of ids) assert.equal(await isShown(t, noteId), !excluded.has(noteId));
  for (const search of [BAIT, `note.title = ${BAIT}`]) {
    assert.equal((await t.ok("search_notes", { search })).json.total, ids.length - 1 - excluded.size, search);
  }
});

Deno.test("a folder's new label stops even a run of quick reads at once", async () => {
  await using t = await notebook();
  const folder = await t.note("Folder");
  const noteId = await t.trilium.note(await t.trilium.note(folder, "Inner"), "Note");
  for (let count = 0; count < 40; count++) assert.ok(await isShown(t, noteId));
  await t.trilium.label(folder, LABEL);
  assert.ok(!await isShown(t, noteId));
});
