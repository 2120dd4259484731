import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook, PNG } from "../../support/notebook.ts";
import { clone, confine, everythingIn, MARKER, plant } from "../../support/planted.ts";

const hides = (result, ...secrets) => {
  for (const secret of [MARKER, ...secrets]) assert.ok(!everythingIn(result).includes(secret), result.text);
};

Deno.test("root, as an argument or a default, is the configured root", async () => {
  await using t = await notebook();
  const { mcp, inside } = await confine(t);
  const { note } = (await mcp.ok("get_note", { noteId: "root" })).json;
  assert.deepEqual([note.noteId, note.parentNoteIds, note.parentBranchIds], [inside, [], []]);
  const { noteId } = (await mcp.ok("create_note", { parentNoteId: "root", title: "New" })).json.note;
  assert.deepEqual((await t.meta(noteId)).parentNoteIds, [inside]);
  await mcp.ok("create_attribute", { noteId, type: "relation", name: "up", value: "root" });
  assert.deepEqual(await t.owned(noteId), [`up=${inside}`]);
  assert.equal((await mcp.ok("get_branch", { branchId: `root_${noteId}` })).json.parentNoteId, inside);
  const tree = await mcp.ok("get_tree", { depth: 5 });
  assert.match(tree.text, new RegExp(noteId));
  hides(tree, t.box);
  hides(await mcp.ok("read_note", { noteId }), "Sandbox");

  await mcp.fails("get_branch", { branchId: `${t.box}_${inside}` }, /no branch/);
  for (const id of ["_hidden", "_share", "_options"]) await mcp.fails("get_note", { noteId: id }, /no note/);
  await mcp.fails("delete_note", { noteId: "root" }, /stays where it is/);
  assert.ok(await t.exists(inside));
});

Deno.test("a TRILIUM_ROOT that names no note shows nothing", async () => {
  await using t = await notebook({ root: "noSuchNote" });
  await t.fails("get_tree", {}, /TRILIUM_ROOT/);
  await t.fails("search_notes", { search: "Sandbox" }, /TRILIUM_ROOT/);
  await t.fails("get_note", { noteId: t.box }, /no note/);
});

Deno.test("a TRILIUM_ROOT in an excluded folder shows nothing, and the message names the cause", async () => {
  await using t = await notebook();
  const folder = await t.note("Private");
  const root = await t.trilium.note(folder, "Diary");
  await t.trilium.label(folder, "excludeFromLlm");
  const mcp = await t.serve({ root });
  await mcp.fails("get_tree", {}, /TRILIUM_ROOT .*#excludeFromLlm/);
});

Deno.test("a note shows no parent, relation, inherited attribute or backlink from outside", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t);
  const noteId = await t.trilium.note(inside, "Shown", "<p>text</p>");
  await clone(t, noteId, outside);
  await t.trilium.label(outside, "passed", MARKER, true);
  await t.trilium.label(inside, "kept", "yes", true);
  const relationId = await t.trilium.relation(noteId, "about", outside);
  const template = await t.trilium.note(outside, MARKER);
  await t.trilium.label(template, "lent", MARKER);
  await t.trilium.relation(noteId, "template", template);

  // An outside note that links here, and inherits from an inside one that does too.
  const link = `<p><a href="#root/${noteId}">link</a></p>`;
  const friend = await t.trilium.note(inside, "Friend", link);
  await t.trilium.relation(await t.trilium.note(outside, MARKER, link), "inherit", friend);

  const { note } = (await mcp.ok("get_note", { noteId })).json;
  assert.deepEqual([note.parentNoteIds, note.attributes.map(({ name }) => name)], [[inside], ["kept"]]);
  const read = await mcp.ok("read_note", { noteId });
  assert.equal(read.fields.backlinks, `Friend (${friend})`);
  hides(read, outside, template);
  hides(await mcp.ok("export_note", { noteId: inside, exportFormat: "html" }), outside, template);
  hides(await mcp.ok("update_note_metadata", { noteId, title: "Renamed" }), outside, template);
  await mcp.fails("get_attribute", { attributeId: relationId }, /no attribute/);
  await mcp.fails("delete_attribute", { attributeId: relationId }, /no attribute/);
  await mcp.ok("set_attributes", { noteIds: [noteId], mode: "set", attributes: [{ name: "~about", value: friend }] });
  assert.deepEqual(await t.owned(noteId), [`about=${outside}`, `about=${friend}`, `template=${template}`].sort());
});

Deno.test("the history holds only what lies inside", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t);
  const [kept, moved, gone] = [await plant(t, inside, "own"), await plant(t, inside), await plant(t, outside)];
  await clone(t, moved.noteId, outside);
  await t.trilium.etapi("DELETE", `branches/${moved.branchId}`);
  await t.trilium.etapi("DELETE", `notes/${gone.noteId}`);
  const history = await mcp.ok("get_note_history");
  assert.match(history.text, new RegExp(kept.noteId));
  hides(history, moved.noteId, gone.noteId);
  await mcp.fails("undelete_note", { noteId: gone.noteId }, /no deleted note/);
  assert.ok(!await t.exists(gone.noteId));
});

Deno.test("written HTML cannot pull in an outside attachment or note", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t);
  const secret = await plant(t, outside);
  const noteId = await t.trilium.note(inside, "Mine", "<p>text</p>");
  const forms = ({ attachmentId, noteId }) => [
    `<p><img src="api/attachments/${attachmentId}/image/a.png"></p>`,
    `<p><a href="#root/x?viewMode=attachments&amp;attachmentId=${attachmentId}">a</a></p>`,
    `<section class="include-note" data-note-id="${noteId}">&nbsp;</section>`,
    `<section data-note-id='&#${noteId.charCodeAt(0)};${noteId.slice(1)}' class="include-note"></section>`,
    `<p><img src="api/images/${noteId}/a.png"></p>`,
  ];
  const missing = forms({ attachmentId: `${secret.attachmentId}x`, noteId: `${secret.noteId}x` });
  for (const [index, content] of forms(secret).entries()) {
    const { text } = await mcp.fails("update_note_content", { noteId, content }, /There is no/);
    const other = await mcp.call("update_note_content", { noteId, content: missing[index] });
    assert.equal(other.text.replace(/(There is no \w+ \w+)x/, "$1"), text);
    await mcp.fails("create_note", { parentNoteId: inside, title: "New", content }, /There is no/);
    const code = await t.trilium.note(inside, "Code", content, { type: "code", mime: "text/plain" });
    await mcp.fails("update_note_metadata", { noteId: code, noteType: "text" }, /There is no/);
  }
  assert.equal(await t.content(noteId), "<p>text</p>");
  // Trilium finds references in text and comments too.
  const { attachmentId } = secret;
  const content = `<p>href="x?attachmentId=${attachmentId}"</p><!-- src="api/attachments/${attachmentId}/image -->`;
  await mcp.ok("update_note_content", { noteId, content });
  assert.deepEqual(await t.attachments(noteId), []);
});

Deno.test("inside attachments and notes can be referred to, and the owner's outside includes stay", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t);
  const include = (id) => `<section class="include-note" data-note-id="${id}">&nbsp;</section>`;
  const noteId = await t.trilium.note(inside, "Mine", `<p>text</p>${include(outside)}`);
  const image = { ownerId: inside, title: "dot.png", content: PNG.toBase64(), encoding: "base64" };
  const { attachmentId } = (await mcp.ok("create_attachment", image)).json;
  const added = `${include(inside)}<p><img src="api/attachments/${attachmentId}/image/dot.png"></p>`;
  await mcp.ok("update_note_content", { noteId, content: `<p>new</p>${include(outside)}${added}` });
  assert.deepEqual((await t.attachments(noteId)).map(({ title }) => title), ["dot.png"]);
  const sample = '<img src="api/attachments/ID/image/a.png" data-note-id="ID"> <a href="/app#root/ID">';
  await mcp.ok("append_to_note", { noteId, content: `\`\`\`html\n${sample}\n\`\`\`` });
  assert.ok((await mcp.ok("read_note", { noteId })).body.includes(sample));
});

Deno.test("no kind of template brings an outside note in", async () => {
  await using t = await notebook();
  const { mcp, inside, outside } = await confine(t);
  const secret = await plant(t, outside);
  const noteId = await t.trilium.note(inside, "Empty");
  for (const name of ["template", "inherit", "child:template", "dateTemplate"]) {
    await mcp.fails("create_attribute", { noteId, type: "relation", name, value: secret.noteId }, /no note/);
  }
  // The copy of an empty child would be filled from that child's own template.
  const template = await t.trilium.note(inside, "Template");
  const child = await t.trilium.note(template, "Child", "<p>text</p>");
  await t.trilium.relation(child, "template", secret.noteId);
  await mcp.ok("update_note_content", { noteId: child, content: "" });
  const use = { noteId, type: "relation", name: "template", value: template };
  hides(await mcp.fails("create_attribute", use, /cannot be used as a template/), secret.noteId);
  assert.deepEqual([await t.owned(noteId), (await t.meta(noteId)).childNoteIds], [[], []]);
});

for (const setting of ["root", "writeRoot"]) {
  Deno.test(`deleting leaves the clones that lie outside the ${setting}`, async () => {
    await using t = await notebook();
    const { mcp, inside, outside } = await confine(t, setting);
    const folder = await t.trilium.note(inside, "Folder");
    const notes = [];
    for (const parent of [inside, inside, folder]) notes.push(await t.trilium.note(parent, "Clone"));
    for (const noteId of notes) await clone(t, noteId, outside);
    const { operationId } = (await mcp.ok("delete_note", { noteId: notes[0] })).json;
    await mcp.ok("delete_branch", { branchId: `${inside}_${notes[1]}` });
    await mcp.ok("delete_note", { noteId: folder });
    assert.deepEqual([(await t.meta(outside)).childNoteIds, (await t.meta(inside)).childNoteIds], [notes, []]);
    await mcp.ok("undo", { operationId });
    assert.deepEqual((await t.meta(notes[0])).parentNoteIds.sort(), [inside, outside].sort());
  });

  Deno.test(`undo leaves a note alone that has left the ${setting}`, async () => {
    await using t = await notebook();
    const { mcp, inside, outside } = await confine(t, setting);
    const { noteId, attachmentId, branchId } = await plant(t, inside, "own");
    const operations = [];
    for (
      const [name, args] of Object.entries({
        append_to_note: { noteId, content: "More" },
        update_note_metadata: { noteId, title: "Renamed" },
        create_attribute: { noteId, type: "label", name: "new" },
        update_attachment_content: { attachmentId, attachmentContent: "new" },
        create_note: { parentNoteId: noteId, title: "Child" },
      })
    ) operations.unshift((await mcp.ok(name, args)).fields.operationId);
    await clone(t, noteId, outside);
    await t.trilium.etapi("DELETE", `branches/${branchId}`);
    const before = [await t.meta(noteId), await t.attachments(noteId)];
    for (const operationId of operations) {
      await mcp.fails("undo", { operationId }, /no note|no operation|TRILIUM_WRITE_ROOT/);
    }
    assert.deepEqual([await t.meta(noteId), await t.attachments(noteId)], before);
  });

  Deno.test(`nothing is undeleted into a place outside the ${setting}`, { ignore: LACKS_HISTORY }, async () => {
    await using t = await notebook();
    const { mcp, inside, outside } = await confine(t, setting);
    const folder = await t.trilium.note(inside, "Folder");
    const [cloned, child] = [await t.trilium.note(inside, "Clone"), await t.trilium.note(folder, "Child")];
    await clone(t, cloned, outside);
    await t.trilium.etapi("DELETE", `notes/${cloned}`);
    await mcp.fails("undelete_note", { noteId: cloned }, /cannot be undeleted/);

    const { operationId } = (await mcp.ok("delete_note", { noteId: child })).json;
    await clone(t, folder, outside);
    await t.trilium.etapi("DELETE", `branches/${inside}_${folder}`);
    await mcp.fails("undo", { operationId }, /no note|no operation|TRILIUM_WRITE_ROOT/);
    await mcp.fails("undelete_note", { noteId: child }, /no deleted note/);
    assert.deepEqual([await t.exists(cloned), await t.exists(child)], [false, false]);
  });
}
