import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { clone, everythingIn, MARKER, plant } from "../../support/planted.ts";
import { createNote } from "../../support/trilium/creation.ts";

const LABEL = "excludeFromLlm";
const isShown = async (t, noteId) => !(await t.call("get_note", { noteId })).isError;

Deno.test("the label hides its note and what lies only below it, and =false overrides it", async () => {
  await using t = await notebook();
  const [alone, family] = [await t.note(MARKER), await t.note(MARKER)];
  await t.trilium.label(alone, LABEL);
  await t.trilium.label(family, "EXCLUDEFROMLLM", "true", true);
  const [free, heir, exception] = [
    await t.trilium.note(alone, "Free"),
    await t.trilium.note(family, MARKER),
    await t.trilium.note(family, "Exception"),
  ];
  await t.trilium.label(exception, LABEL, "false");
  await t.trilium.label(free, LABEL, "false");
  const below = await t.trilium.note(exception, MARKER);
  const cloned = await t.note(MARKER);
  await clone(t, cloned, family);
  const shown = [];
  for (const id of [alone, family, free, heir, exception, below, cloned]) if (await isShown(t, id)) shown.push(id);
  assert.deepEqual(shown, [free, exception]);
  for (const noteId of [t.box, free, exception]) {
    for (const tool of ["read_note", "get_note", "get_tree"]) {
      const { text } = await t.ok(tool, { noteId });
      assert.doesNotMatch(text, new RegExp([MARKER, alone, family, heir, below, cloned].join("|")));
    }
  }
});

Deno.test("a title or content is hidden from the moment that the owner adds the label", async () => {
  await using t = await notebook();
  const secret = await plant(t, t.box);
  await t.put(secret.noteId, `${await t.content(secret.noteId)}<p><a href="#root/${t.box}">up</a></p>`);
  const child = await t.trilium.note(secret.noteId, "Child");
  await t.trilium.label(child, LABEL, "false");
  const calls = [
    ["get_note", { noteId: secret.noteId }],
    ["read_note", { noteId: t.box }],
    ["read_note", { noteId: child }],
    ["get_tree", { noteId: t.box }],
    ["list_tasks", { ancestorNoteId: t.box }],
    ["search_notes", { search: "quillwort", ancestorNoteId: t.box }],
    ["get_attachment_content", { attachmentId: secret.attachmentId }],
    ["export_note", { noteId: t.box }],
    ...LACKS_HISTORY ? [] : [["get_note_history", { ancestorNoteId: t.box }]],
  ];
  for (const [name, args] of calls) assert.ok(everythingIn(await t.ok(name, args)).includes(MARKER), name);
  await t.trilium.label(secret.noteId, LABEL);
  for (const [name, args] of calls) assert.ok(!everythingIn(await t.call(name, args)).includes(MARKER), name);
});

Deno.test("the assistant can add the label, but not remove or override it", async () => {
  await using t = await notebook();
  const [noteId, template] = [await t.note("Open"), await t.note("Template")];
  const attributeId = await t.trilium.label(template, LABEL, "false", true);
  const plain = await t.trilium.label(noteId, "plain", "false");
  for (const name of [LABEL, "EXCLUDEFROMLLM", `child:${LABEL}`]) {
    for (const value of ["false", " False "]) {
      await t.fails("create_attribute", { noteId, type: "label", name, value, isInheritable: true }, /Only the owner/);
    }
    await t.fails("update_attribute", { attributeId: plain, name }, /Only the owner/);
  }
  await t.fails("delete_attribute", { attributeId }, /Only the owner/);
  await t.fails("update_attribute", { attributeId, name: "other" }, /Only the owner/);
  await t.fails("remove_attributes", { noteIds: [template], attributes: [{ name: LABEL }] }, /Only the owner/);
  await t.fails("create_attribute", { noteId, type: "relation", name: "inherit", value: template }, /Only the owner/);
  assert.deepEqual([await t.owned(noteId), await t.owned(template)], [["plain=false"], [`${LABEL}=false`]]);

  const { fields } = await t.ok("set_attributes", { noteIds: [noteId], attributes: [{ name: LABEL }] });
  assert.deepEqual([fields.operationId, await isShown(t, noteId)], [undefined, false]);
});

Deno.test("a subtree that holds a hidden note is not deleted, moved, cloned, copied or exported", async () => {
  await using t = await notebook();
  const [top, other] = [await t.note("Top"), await t.note("Other")];
  const middle = await t.trilium.note(top, "Middle");
  await t.trilium.label(middle, "archived");
  const secret = await t.trilium.note(middle, MARKER);
  await t.trilium.label(secret, LABEL);
  const calls = [
    ["delete_note", { noteId: top }],
    ["delete_branch", { branchId: `${t.box}_${top}` }],
    ["move_notes", { noteIds: [top], parentNoteId: other }],
    ["create_branch", { noteId: top, parentNoteId: other }],
    ["create_attribute", { noteId: other, type: "relation", name: "template", value: top }],
    ["create_attribute", { noteId: other, type: "relation", name: "dateTemplate", value: top }],
    ["export_note", { noteId: top }],
  ];
  for (const [name, args] of calls) {
    const { text } = await t.fails(name, args, /cannot be/);
    assert.doesNotMatch(text, new RegExp(`${secret}|${MARKER}|exclude|hidden`, "i"));
  }
  assert.deepEqual([(await t.meta(top)).parentNoteIds, (await t.meta(other)).childNoteIds], [[t.box], []]);
  assert.ok(await t.exists(secret));
  await t.ok("append_to_note", { noteId: top, content: "The note above it stays editable." });
});

Deno.test("deleting a template does not uncover the notes that it hides", async () => {
  await using t = await notebook();
  const [template, folder] = [await t.note("Template"), await t.note("Folder")];
  await t.trilium.label(template, LABEL, "false");
  await t.trilium.label(template, LABEL, "", true);
  await t.trilium.relation(folder, "inherit", template);
  const secret = await t.trilium.note(folder, MARKER);
  assert.deepEqual([await isShown(t, template), await isShown(t, secret)], [true, false]);
  await t.fails("delete_note", { noteId: template }, /cannot be/);
  await t.fails("remove_attributes", { noteIds: [folder], attributes: [{ name: "~inherit" }] }, /Only the owner/);
  assert.ok(!await isShown(t, secret));
});

Deno.test("a folder that is opened up inside a hidden tree can be worked in", async () => {
  await using t = await notebook();
  await t.trilium.label(t.box, LABEL, "", true);
  const open = await t.note("Open");
  await t.trilium.label(open, LABEL, "false", true);
  const create = async (title, content) =>
    (await t.ok("create_note", { parentNoteId: open, title, content })).json.note.noteId;
  const [template, noteId] = [await create("Template", "Agenda"), await create("Meeting")];
  await t.ok("create_attribute", { noteId, type: "relation", name: "template", value: template });
  assert.equal(await t.content(noteId), "<p>Agenda</p>");
  await t.ok("move_notes", { noteIds: [template], parentNoteId: await create("Templates") });
  await t.ok("delete_note", { noteId: template });
});

Deno.test("undo does not delete or move a note that the owner has hidden since", async () => {
  await using t = await notebook();
  const created = (await t.ok("create_note", { parentNoteId: t.box, title: "New" })).json;
  const [moving, folder] = [await t.note("Moving"), await t.note("Folder")];
  const moved = (await t.ok("move_notes", { noteIds: [moving], parentNoteId: folder })).fields;
  const secrets = [await t.trilium.note(created.note.noteId, MARKER), await t.trilium.note(moving, MARKER)];
  for (const id of secrets) await t.trilium.label(id, LABEL);
  for (const { operationId } of [created, moved]) await t.fails("undo", { operationId }, /since|cannot be/);
  assert.deepEqual([await t.exists(secrets[0]), (await t.meta(moving)).parentNoteIds], [true, [folder]]);
});

Deno.test("a hidden note stays hidden once it is deleted", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const { noteId, revisionId, attachmentId } = await plant(t, t.box);
  await t.trilium.label(noteId, LABEL);
  await t.trilium.etapi("DELETE", `notes/${noteId}`);
  assert.doesNotMatch((await t.ok("get_note_history", { ancestorNoteId: t.box })).text, new RegExp(MARKER));
  await t.fails("undelete_note", { noteId }, /no deleted note/);
  await t.fails("create_note", { parentNoteId: t.box, title: "Same id", noteId }, /not free/);
  await t.fails("get_revision_content", { revisionId }, /no revision/);
  await t.fails("get_attachment_content", { attachmentId }, /no attachment/);
  assert.ok(!await t.exists(noteId));
});

Deno.test("a deleted note's id, and with it its revisions, stays taken after it has left the recent history", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await t.note(MARKER);
  await t.trilium.etapi("DELETE", `notes/${noteId}`);
  await new Promise((resolve) => setTimeout(resolve, 5));
  for (let count = 0; count < 500; count++) {
    createNote(t.trilium.standIn.store, { parentNoteId: t.box, title: "Later", content: "" });
  }
  assert.ok(!(await t.trilium.etapi("GET", "notes/history")).some((row) => row.noteId === noteId));
  await t.fails("create_note", { parentNoteId: t.box, title: "Same id", noteId }, /not free/);
});

Deno.test("the label is honoured on an old Trilium", async () => {
  await using t = await notebook({ standIn: true, version: "0.63.7" });
  await t.trilium.label(t.box, LABEL);
  assert.ok(!await isShown(t, t.box));
});

Deno.test("get_note normally costs two requests, and one for each ancestor below the root", async () => {
  await using t = await notebook({ standIn: true });
  const [noteId, other] = [await t.note("Busy", "<p>text</p>"), await t.note("Other")];
  await t.trilium.label(t.box, "passed", "", true);
  await t.trilium.relation(noteId, "about", other);
  await t.trilium.label(await t.trilium.note(noteId, MARKER), LABEL);
  await t.trilium.note(noteId, "Child");
  await t.ok("get_note", { noteId: other });
  const { requests } = t.trilium.standIn;
  requests.length = 0;
  assert.equal((await t.ok("get_note", { noteId })).json.note.childNoteIds.length, 1);
  const paths = requests.map(({ path }) => path).filter((path) => path !== "/etapi/notes/root");
  assert.deepEqual(
    paths.sort(),
    [`/etapi/notes/${t.box}`, `/etapi/notes/${noteId}`, `/etapi/notes/${noteId}/content`].sort(),
  );
});
