// The scripts here are comments, so that a server which runs one does nothing.
import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook } from "../../support/notebook.ts";
import { clone, plant, stateOf } from "../../support/planted.ts";

const NEEDS = /ALLOW_SCRIPTS=true/;
const BACKEND = "application/javascript;env=backend";
const code = (t, mime, parentId = t.box) => t.trilium.note(parentId, "Code", "/* old */", { type: "code", mime });
const relation = (noteId, name, value) => ({ noteId, type: "relation", name, value });

const LABELS = "run customRequestHandler customResourceProvider widget titleTemplate webViewSrc iconPack docName " +
  "docUrl shareRaw scriptInLauncherContent appCss appTheme runAtHour";
const RELATIONS = "runOnNoteCreation runOnNoteTitleChange runOnNoteChange runOnNoteContentChange runOnNoteDeletion " +
  "runOnBranchCreation runOnBranchChange runOnBranchDeletion runOnChildNoteCreation runOnAttributeCreation " +
  "runOnAttributeChange widget renderNote script searchScript shareJs shareHtml shareTemplate";

Deno.test("dangerous labels and relations are refused in any spelling, by every tool", async () => {
  await using t = await notebook();
  const [noteId, value] = [await t.note("Plain"), await t.note("Target")];
  const existing = {
    label: await t.trilium.label(noteId, "plain"),
    relation: await t.trilium.relation(noteId, "near", value),
  };
  for (const [type, names] of [["label", LABELS], ["relation", RELATIONS]]) {
    for (const plain of names.split(" ")) {
      for (const name of [plain, ` ${plain.toUpperCase()} `, `child:${plain}`, `Child:child:${plain}`]) {
        await t.fails("create_attribute", { noteId, type, name, value }, NEEDS);
      }
      await t.fails("update_attribute", { attributeId: existing[type], name: plain }, NEEDS);
      const attributes = [{ name: "harmless" }, { name: (type === "label" ? "#" : "~") + plain, value }];
      await t.fails("set_attributes", { noteIds: [noteId], attributes }, NEEDS);
    }
  }
  await t.fails("create_attribute", { noteId, type: "label", name: "child:wid get" }, /not an attribute name/);
  assert.deepEqual(await t.owned(noteId), [`near=${value}`, "plain"]);
});

Deno.test("a value cannot bring a script either", async () => {
  await using t = await notebook();
  const noteId = await t.note("Plain");
  const label = (name, value) => ({ noteId, type: "label", name, value });
  for (
    const [name, value] of [
      ["relation:a", "promoted, inverse=runOnNoteChange"],
      ["relation:a", "inverse=b,inverse=renderNote"],
      ["relation:a", "inverseRelation=wid-get"],
      ["action", '{"name":"executeScript","script":"/**/"}'],
      ["pageUrl", " JavaScript:void 0"],
    ]
  ) await t.fails("create_attribute", label(name, value), NEEDS);
  await t.fails("create_attribute", label("relation:a", "inverseOf=template"), /template/);
  await t.trilium.label(noteId, "relation:owners", "inverse=renderNote");
  await t.fails("create_attribute", relation(noteId, "owners", t.box), NEEDS);
  for (const [name, value] of [["action", "call Ann"], ["book", "JavaScript: a guide"], ["running", "5 km"]]) {
    await t.ok("create_attribute", label(name, value));
  }
});

Deno.test("a template that would bring a script is refused, and a plain one works", async () => {
  await using t = await notebook();
  // The owner's hook is inherited by the templates too, but adds nothing to a note that has it already.
  const hook = { ...relation(t.box, "runOnNoteTitleChange", await code(t, BACKEND)), isInheritable: true };
  await t.trilium.etapi("POST", "attributes", hook);
  const [noteId, labelled, chained, parent] = [
    await t.note("A"),
    await t.note("B"),
    await t.note("C"),
    await t.note("D"),
  ];
  await t.trilium.label(labelled, "widget");
  await t.trilium.relation(chained, "inherit", labelled);
  await code(t, BACKEND, await t.trilium.note(parent, "Middle"));
  for (const name of ["template", "Inherit", "child:template", "dateTemplate", "yearTemplate"]) {
    for (const template of [labelled, chained, parent, hook.value]) {
      await t.fails("create_attribute", relation(noteId, name, template), NEEDS);
    }
  }
  assert.deepEqual(await t.owned(noteId), []);
  await t.ok("create_attribute", relation(noteId, "template", await t.note("Plain", "<p>Agenda</p>")));
  assert.equal(await t.content(noteId), "<p>Agenda</p>");
});

Deno.test("a template cannot fill an empty note that would then be live", async () => {
  await using t = await notebook();
  const empty = await t.note("Page", "", { type: "code", mime: "text/plain" });
  await t.trilium.relation(await t.note("Render", "", { type: "render" }), "renderNote", empty);
  await t.fails("create_attribute", relation(empty, "template", await code(t, "text/html")), NEEDS);
  assert.equal(await t.content(empty), "");
});

/** Each way in which a note's content can be live. */
async function liveNotes(t) {
  const [script, page, style, heir] = [
    await code(t, BACKEND),
    await code(t, "text/html"),
    await code(t, "text/css"),
    await code(t, "text/plain"),
  ];
  const render = await t.note("Render", "", { type: "render" });
  await t.trilium.relation(render, "renderNote", page);
  await t.trilium.label(style, "appCss");
  await t.trilium.relation(heir, "inherit", style);
  const module = await t.trilium.note(script, "lib.js", "/* old */", { type: "file", mime: "application/javascript" });
  return { script, page, style, heir, module, frontend: await code(t, "application/javascript;env=frontend"), render };
}

Deno.test("live scripts, pages and styles can be read but not edited", async () => {
  await using t = await notebook();
  const { render: _, ...live } = await liveNotes(t);
  for (const noteId of Object.values(live)) {
    const before = await stateOf(t, noteId);
    const expectedHash = (await t.ok("get_note", { noteId })).json.contentHash;
    for (
      const [name, args] of [
        ["update_note_content", { content: "/* new */" }],
        ["write_note", { content: "/* new */", expectedHash }],
        ["append_to_note", { content: "/* new */" }],
        ["edit_note", { edits: [{ find: "old", replace: "new" }] }],
        ["search_and_replace_note", { searchPattern: "old", replacePattern: "new", expectedHash }],
        ["update_note_metadata", { title: "New" }],
        ["update_note_metadata", { mime: "text/markdown" }],
      ]
    ) await t.fails(name, { noteId, ...args }, NEEDS);
    assert.deepEqual(await stateOf(t, noteId), before);
  }
});

Deno.test("an ordinary code note is writable, and cannot be made live", async () => {
  await using t = await notebook();
  const { script, style } = await liveNotes(t);
  const fresh = (mime, parentNoteId = t.box) => ({
    parentNoteId,
    title: "New",
    noteType: "code",
    mime,
    content: "/**/",
  });
  for (const mime of ["text/x-python", "application/javascript", "text/html", "text/css"]) {
    const { noteId } = (await t.ok("create_note", fresh(mime))).json.note;
    await t.ok("update_note_content", { noteId, content: "<script>/**/</script>" });
    assert.equal(await t.content(noteId), "<script>/**/</script>");
    await t.fails("update_note_metadata", { noteId, mime: BACKEND }, NEEDS);
    await t.fails("update_note_metadata", { noteId, noteType: "text" }, NEEDS);
  }
  const styles = await t.note("Styles");
  await t.trilium.label(styles, "appCss", "", true);
  const makers = await t.note("Makers");
  await t.trilium.label(makers, "child:appCss");
  await t.fails("create_note", fresh("Application/JavaScript;ENV=backend"), NEEDS);
  await t.fails("create_note", fresh("text/css", makers), NEEDS);
  const noteId = await code(t, "application/javascript");
  for (const parentNoteId of [script, styles]) {
    await t.fails("create_note", fresh("application/javascript", parentNoteId), NEEDS);
    await t.fails("create_branch", { noteId, parentNoteId }, NEEDS);
    await t.fails("move_notes", { noteIds: [noteId], parentNoteId }, NEEDS);
  }
  await t.ok("create_note", { parentNoteId: script, title: "How it works", content: "Prose." });
  const shelf = await t.note("Shelf", "", { type: "book" });
  await t.ok("move_notes", { noteIds: [script, style], parentNoteId: shelf });
  assert.deepEqual((await t.meta(shelf)).childNoteIds, [script, style]);
});

Deno.test("a script cannot be switched off, edited and switched on again", async () => {
  await using t = await notebook();
  const { script, style, heir, module, render } = await liveNotes(t);
  for (const [noteId, name] of [[style, "#appCss"], [render, "~renderNote"], [heir, "~inherit"]]) {
    await t.fails("remove_attributes", { noteIds: [noteId], attributes: [{ name }] }, NEEDS);
  }
  const { operationId } = (await t.ok("move_notes", { noteIds: [module], parentNoteId: t.box })).fields;
  await t.ok("update_note_content", { noteId: module, content: "/* new */" });
  await t.fails("undo", { operationId }, NEEDS);
  assert.deepEqual((await t.meta(script)).childNoteIds, []);
});

Deno.test("nor by deleting what makes it live and bringing that back", { ignore: LACKS_HISTORY }, async () => {
  await using t = await notebook();
  const { script, page, style, heir, module, render, frontend } = await liveNotes(t);
  await clone(t, module, t.box);
  for (const [noteId, freed] of [[render, page], [script, module], [style, heir]]) {
    const { operationId, cannotBeUndone } = (await t.ok("delete_note", { noteId })).json;
    assert.equal(operationId, undefined);
    assert.match(cannotBeUndone, NEEDS);
    await t.ok("update_note_content", { noteId: freed, content: "/* new */" });
    await t.fails("undelete_note", { noteId }, NEEDS);
    assert.ok(!await t.exists(noteId));
  }
  // A script that took all its parts with it comes back as it was.
  await t.trilium.label(frontend, "widget");
  await t.ok("undo", { operationId: (await t.ok("delete_note", { noteId: frontend })).json.operationId });
  assert.deepEqual(await t.owned(frontend), ["widget"]);
});

Deno.test("undo and revisions do not put earlier bytes into a note where they would run", async () => {
  await using t = await notebook();
  const noteId = await t.note("Code", "<script>/**/</script>", { type: "code", mime: "text/plain" });
  const { operationId } = (await t.ok("update_note_content", { noteId, content: "plain" })).json;
  await t.ok("update_note_metadata", { noteId, noteType: "text" });
  await t.fails("undo", { operationId }, /changed since/);
  for (const { revisionId } of (await stateOf(t, noteId)).revisions) {
    await t.fails("restore_revision", { revisionId }, /type/);
  }
  assert.match(await t.content(noteId), /^<pre><code[^>]*>plain</);

  const style = await code(t, "text/css");
  const edit = (await t.ok("update_note_content", { noteId: style, content: "/* new */" })).json;
  await t.trilium.label(style, "appCss");
  await t.fails("undo", { operationId: edit.operationId }, NEEDS);
});

Deno.test("files that would run in Trilium's origin are refused, and plain ones are stored", async () => {
  await using t = await notebook();
  const { noteId: ownerId, attachmentId } = await plant(t, t.box, "own");
  const svg = (inner) => `<svg xmlns="http://www.w3.org/2000/svg">${inner}</svg>`;
  const content = svg("<script>/**/</script>");
  await t.fails("create_attachment", { ownerId, title: "a.svg", content }, NEEDS);
  await t.fails("create_attachment", { ownerId, title: "a", content, mime: "text/html", role: "image" }, NEEDS);
  await t.fails("create_note", { parentNoteId: t.box, title: "a.svg", noteType: "image", content }, NEEDS);
  await t.ok("update_attachment_content", { attachmentId, attachmentContent: content });
  await t.fails("update_attachment_metadata", { attachmentId, mime: "image/svg+xml" }, NEEDS);
  await t.ok("update_attachment_metadata", { attachmentId, mime: "text/html" });
  await t.fails("update_attachment_metadata", { attachmentId, role: "image" }, NEEDS);
  const drawing = (await t.ok("create_attachment", { ownerId, title: "b.svg", content: svg("<g/>") })).json;
  await t.fails("update_attachment_content", { attachmentId: drawing.attachmentId, attachmentContent: content }, NEEDS);
  const xhtml = await t.note("Page", content, { type: "file", mime: "application/xhtml+xml" });
  await t.fails("update_note_metadata", { noteId: xhtml, noteType: "image" }, NEEDS);
  const map = JSON.stringify({ nodeData: { dangerouslySetInnerHTML: "<b>" } });
  await t.fails("create_note", { parentNoteId: t.box, title: "Map", noteType: "mindMap", content: map }, NEEDS);
});

Deno.test("ALLOW_SCRIPTS allows all of it", async () => {
  await using t = await notebook({ allowScripts: true });
  const script = { parentNoteId: t.box, title: "Script", noteType: "code", mime: BACKEND, content: "/**/" };
  const { noteId } = (await t.ok("create_note", script)).json.note;
  await t.ok("update_note_content", { noteId, content: "/* new */" });
  await t.ok("create_attribute", { noteId, type: "label", name: "customRequestHandler", value: "never" });
  const content = '<p onclick="void 0">a</p><script>/**/</script>';
  const page = (await t.ok("create_note", { parentNoteId: t.box, title: "Page", content })).json.note.noteId;
  await t.ok("create_attribute", relation(page, "runOnNoteTitleChange", noteId));
  assert.deepEqual(
    [await t.content(noteId), await t.owned(noteId), await t.content(page), await t.owned(page)],
    ["/* new */", ["customRequestHandler=never"], content, [`runOnNoteTitleChange=${noteId}`]],
  );
});

Deno.test("a label that a template hands on is judged by the name that it will have", async () => {
  await using t = await notebook();
  for (const name of ["template:titleTemplate", "child:template:titleTemplate"]) {
    await t.fails("create_attribute", { noteId: t.box, type: "label", name, value: "x" }, NEEDS);
  }
  assert.deepEqual(await t.owned(t.box), []);
});

Deno.test("without the right to delete, revisions cannot be switched off", async () => {
  await using t = await notebook();
  const mcp = await t.serve({ rights: { update: true, delete: false } });
  const [noteId, template] = [await t.note("Kept", "<p>text</p>"), await t.note("Template")];
  await t.trilium.label(template, "disableVersioning");
  const attributeId = await t.trilium.label(noteId, "disableVersioning", "false");
  for (
    const [name, args] of [
      ["create_attribute", { noteId, type: "label", name: "DISABLEVERSIONING" }],
      ["create_attribute", { noteId, type: "relation", name: "template", value: template }],
      ["set_attributes", { noteIds: [t.box], attributes: [{ name: "child:disableVersioning" }] }],
      ["update_attribute", { attributeId, value: "" }],
    ]
  ) await mcp.fails(name, args, /DELETING_DISABLED=false/);
  assert.deepEqual(await t.owned(noteId), ["disableVersioning=false"]);
  await t.ok("update_attribute", { attributeId, value: "" });
});
