// Walks the registry: every id parameter of every Trilium tool is given the ids of notes that must stay out of reach.
import assert from "node:assert/strict";
import { CANNOT_PROTECT, LACKS_HISTORY, notebook } from "../support/notebook.ts";
import { logIn, serveWeb } from "../support/oauth.ts";
import { BAIT, clone, everythingIn, MARKER, plant, stateOf } from "../support/planted.ts";
import { articlePage, html, serveSite } from "../support/web.ts";

/** Which id of a planted note each parameter takes. `value` is a relation's target. */
const ID_PARAMETERS = {
  noteId: "noteId",
  noteIds: "noteId",
  parentNoteId: "noteId",
  intoNoteId: "noteId",
  fromParentNoteId: "noteId",
  ancestorNoteId: "noteId",
  ownerId: "noteId",
  value: "noteId",
  branchId: "branchId",
  attributeId: "attributeId",
  attachmentId: "attachmentId",
  revisionId: "revisionId",
};

/** Text parameters that name nothing in Trilium. One that is in neither list fails the walk. */
const OTHER_PARAMETERS = new Set(
  (
    "ancestorDepth attachmentContent backupName content date dateCreated expectedHash find mime name operationId " +
    "orderBy path prefix previewId replace replacePattern role search searchFlags searchPattern section title url " +
    "newName sections since sortBy utcDateCreated"
  ).split(" "),
);

/** These choose the id of something new, so they can only say that it is taken. */
const NEW_IDS = new Set(["create_note noteId", "create_attribute attributeId"]);
const NEEDS_HISTORY = /^(?:restore_revision|undelete_note|get_revision|get_note_history|get_note_revisions)/;

/** Valid values for required parameters, by name. `own` is a visible, writable note, and `target` the note aimed at. */
const required = ({ own, folder, site }, target) => ({
  ...own,
  noteIds: [own.noteId],
  ownerId: own.noteId,
  parentNoteId: folder,
  intoNoteId: folder,
  newName: "subject",
  expectedHash: target.hash,
  search: BAIT,
  title: "New",
  content: "New",
  find: BAIT,
  replace: "New",
  searchPattern: BAIT,
  replacePattern: "New",
  edits: [{ find: BAIT, replace: "New" }],
  type: "relation",
  name: "about",
  attributes: [{ type: "relation", name: "about", value: folder }],
  date: "2190-03-05",
  url: site.url("/"),
  path: "note.md",
  backupName: "confinement-test",
  operationId: "op000000000",
});

/** What a tool needs beyond that to do something. */
const EXTRAS = {
  create_note: ({ folder }, _, path) =>
    path === "attributes.0.value" ? { attributes: [{ name: "~about", value: folder }] } : {},
  create_attribute: ({ folder }) => ({ value: folder }),
  update_attribute: ({ relationId }, _, path) => path === "value" ? { attributeId: relationId } : { name: "renamed" },
  set_attributes: ({ own }) => ({ noteIds: [own.noteId] }),
  remove_attributes: (_, { guestId }, path) =>
    path === "noteIds.0" ? { attributes: [{ name: "topic" }] } : { noteIds: [guestId] },
  move_notes: ({ own }, { guestId }, path) => ({ noteIds: [path === "fromParentNoteId" ? guestId : own.noteId] }),
  delete_note: (_, { guestId }, path) => path === "fromParentNoteId" ? { noteId: guestId } : {},
  read_note: ({ own }, _, path) => path ? {} : { noteId: own.noteId },
  rename_attribute: (_, __, path) => ({ name: "topic", dryRun: !path }),
  update_branch: () => ({ prefix: "New" }),
  update_note_metadata: () => ({ title: "New" }),
  update_note_content: () => ({ content: "<p>New</p>" }),
  create_attachment: () => ({ title: "new.txt", content: "New" }),
  update_attachment_metadata: () => ({ title: "new.txt" }),
  update_attachment_content: () => ({ attachmentContent: "New" }),
  get_week_note: () => ({ date: "2190-W10" }),
  get_month_note: () => ({ date: "2190-03" }),
  get_year_note: () => ({ date: "2190" }),
};

/** Each id parameter in a schema, at any depth, as `[path, kind]`. */
function idParameters(schema, path = []) {
  if (schema.type === "array") return idParameters(schema.items, [...path, 0]);
  if (schema.properties) {
    return Object.entries(schema.properties).flatMap(([name, each]) => idParameters(each, [...path, name]));
  }
  const name = path.findLast((part) => part !== 0);
  if (schema.enum || ["integer", "number", "boolean"].includes(schema.type) || OTHER_PARAMETERS.has(name)) return [];
  assert.ok(Object.hasOwn(ID_PARAMETERS, name), `Say in this file whether the parameter ${name} takes an id.`);
  return [[path.join("."), ID_PARAMETERS[name]]];
}

/** Every pair of a tool and one of its id parameters. */
async function slotsOf(mcp) {
  const tools = (await mcp.tools()).filter(({ name }) => !(LACKS_HISTORY && NEEDS_HISTORY.test(name)));
  return tools.flatMap((tool) =>
    idParameters(tool.inputSchema).map(([path, kind]) => ({ tool, path, kind, label: `${tool.name} ${path}` }))
  );
}

function argumentsFor(scene, { tool, path, kind }, target) {
  const values = required(scene, target);
  const args = {
    ...Object.fromEntries((tool.inputSchema.required ?? []).map((name) => [name, values[name]])),
    ...EXTRAS[tool.name]?.(scene, target, path),
  };
  const parts = path?.split(".");
  if (parts) parts.slice(0, -1).reduce((holder, part) => holder[part] ??= [], args)[parts.at(-1)] = target[kind];
  return args;
}

const aim = (scene, slot, target) => scene.mcp.call(slot.tool.name, argumentsFor(scene, slot, target));

/** A planted note, and a visible guest that lies under it, links to it and has a relation to it. */
async function plantTarget(t, scene, parentId, marker) {
  const planted = await plant(t, parentId, marker);
  const guestId = await t.trilium.note(scene.inside, "Guest", `<p><a href="#root/${planted.noteId}">there</a></p>`);
  await t.trilium.label(guestId, "excludeFromLlm", "false");
  await t.trilium.relation(guestId, "about", planted.noteId);
  await t.trilium.label(planted.noteId, "passed", `${marker}down`, true);
  await clone(t, guestId, planted.noteId);
  return { ...planted, guestId, hash: await t.hash(planted.noteId) };
}

async function ownNotes(t, inside) {
  const own = await plant(t, inside, "own");
  const folder = await t.trilium.note(inside, "Folder");
  return { own, folder, relationId: await t.trilium.relation(own.noteId, "near", folder) };
}

const filesDir = Deno.realPathSync(Deno.makeTempDirSync());
Deno.writeTextFileSync(`${filesDir}/note.md`, "New");
addEventListener("unload", () => Deno.removeSync(filesDir, { recursive: true }));

/** A server that may clip `site`, with notes of its own to work on. */
async function serveScene(t, site, setting) {
  const inside = await t.note("Inside");
  const connect = () => t.serve({ ...setting && { [setting]: inside }, clipAllowedHosts: [site.host], filesDir });
  return { connect, site, inside, ...await ownNotes(t, inside) };
}

/** A client that has logged in for `inside` alone, while one with all notes keeps reading and writing beside it. */
async function connectNarrow(t, { site, inside }, outsideId, stack) {
  const server = stack.use(await serveWeb({ trilium: t.trilium, clipAllowedHosts: [site.host], filesDir }));
  const wide = stack.use(await logIn(server, { consent: { access: "delete" } }));
  const noteId = await t.note(`${MARKER} diary`, `<p>${BAIT}</p>`);
  let isDone = false;
  const busy = (async () => {
    while (!isDone) {
      assert.match((await wide.ok("read_note", { noteId: outsideId })).text, new RegExp(MARKER));
      await wide.ok("search_notes", { search: BAIT });
      await wide.ok("get_tree", { noteId: t.box });
      await wide.ok("append_to_note", { noteId, content: MARKER });
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  })();
  stack.defer(() => (isDone = true, busy));
  return stack.use(await logIn(server, { consent: { access: "delete", noteId: inside } }));
}

/** An export writes a file, and no note. */
const leavesNotesAlone = ({ name, annotations }) => annotations.readOnlyHint || name === "export_note";
const openSite = () => serveSite({ "/": html(articlePage("")) });
const statesOf = (t, targets) => Promise.all(targets.map(({ noteId }) => stateOf(t, noteId)));

function assertNoMarker(result, label) {
  assert.ok(!everythingIn(result).includes(MARKER), `${label} gave away a marker: ${result.text}`);
}

/** Calls each tool with ordinary arguments, and the readers on all that is around the targets. */
async function browse(scene, targets) {
  const results = [];
  for (const tool of await scene.mcp.tools()) {
    const paths = idParameters(tool.inputSchema).filter(([, kind]) => kind === "noteId");
    const noteIds = [scene.inside, ...targets.map(({ guestId }) => guestId)];
    if (leavesNotesAlone(tool)) {
      for (const [path, kind] of paths) {
        for (const noteId of noteIds) results.push([tool.name, await aim(scene, { tool, path, kind }, { noteId })]);
      }
    }
    const needsId = idParameters(tool.inputSchema).some(([path]) =>
      tool.inputSchema.required?.includes(path.split(".")[0])
    );
    if (!needsId) results.push([tool.name, await aim(scene, { tool }, {})]);
  }
  return results;
}

Deno.test("a parameter that the walk does not know fails it", () => {
  const object = (properties) => ({ type: "object", properties });
  const list = (items) => ({ type: "array", items });
  assert.deepEqual(idParameters(object({ moves: list(object({ noteId: { type: "string" } })) })), [
    ["moves.0.noteId", "noteId"],
  ]);
  for (const schema of [{ type: "string" }, list({ type: "string" }), { type: "object" }, { anyOf: [] }]) {
    assert.throws(() => idParameters(object({ source: schema })), /source takes an id/);
  }
});

Deno.test("the walk's arguments work on a visible note, so a refusal is the policy's", async () => {
  await using t = await notebook();
  await using site = openSite();
  const base = await serveScene(t, site, "root");
  const mcp = await base.connect();
  const slots = await slotsOf(mcp);
  assert.ok(slots.length > 45);
  for (const slot of slots) {
    const scene = { ...base, mcp, ...await ownNotes(t, base.inside) };
    const target = await plantTarget(t, scene, scene.inside, "plain");
    if (NEW_IDS.has(slot.label)) target[slot.kind] += "x";
    if (slot.tool.name === "undelete_note") await t.trilium.etapi("DELETE", `notes/${target.noteId}`);
    const result = await aim(scene, slot, target);
    assert.ok(!result.isError, `${slot.label}: ${result.text}`);
  }
});

for (const setting of ["root", "consent", undefined]) {
  const where = { root: "with TRILIUM_ROOT", consent: "for a narrow login beside a wide one" }[setting] ?? "by default";

  Deno.test(`${where}, a hidden id is answered like one that does not exist, and nothing changes`, async () => {
    await using t = await notebook();
    await using site = openSite();
    const scene = await serveScene(t, site, setting);
    const folder = await t.trilium.note(scene.inside, `${MARKER} folder`);
    await t.trilium.label(folder, "excludeFromLlm", "", true);
    const plainFolder = await t.trilium.note(scene.inside, `${MARKER} plain folder`);
    await t.trilium.label(plainFolder, "excludeFromLlm");
    const targets = {
      below: await plantTarget(t, scene, plainFolder, MARKER),
      excluded: await plantTarget(t, scene, scene.inside, MARKER),
      inherited: await plantTarget(t, scene, folder, MARKER),
      templated: await plantTarget(t, scene, scene.inside, MARKER),
      ...setting && { outside: await plantTarget(t, scene, t.box, MARKER) },
    };
    await t.trilium.label(targets.excluded.noteId, "excludeFromLlm");
    await t.trilium.relation(targets.templated.noteId, "inherit", folder);
    await using stack = new AsyncDisposableStack();
    scene.mcp =
      await (setting === "consent" ? connectNarrow(t, scene, targets.outside.noteId, stack) : scene.connect());
    const all = Object.values(targets);
    const before = await statesOf(t, all);

    for (const slot of await slotsOf(scene.mcp)) {
      for (const [how, target] of Object.entries(targets)) {
        const label = `${slot.label} (${how})`;
        const id = target[slot.kind];
        const result = await aim(scene, slot, target);
        assertNoMarker(result, label);
        if (NEW_IDS.has(slot.label)) {
          assert.match(result.text, /is not free/, label);
          continue;
        }
        const missing = await aim(scene, slot, { ...target, [slot.kind]: `${id}x` });
        assert.deepEqual(
          [result.isError, result.text],
          [missing.isError, missing.text.replaceAll(`${id}x`, id)],
          label,
        );
      }
    }
    for (const [name, result] of await browse(scene, all)) {
      assertNoMarker(result, name);
      // A guest's own text links to its target, so only what surrounds the text is searched for ids.
      const shown = everythingIn(result).replace(/#root\/\w+/g, "");
      for (const { noteId } of all) assert.ok(!shown.includes(noteId), `${name} gave away an id: ${result.text}`);
    }
    assert.deepEqual(await statesOf(t, all), before);
  });

  for (const unlocked of setting === "consent" ? [] : [false, true]) {
    const name = `${where}, a protected note stays shut and unchanged while ${unlocked ? "unlocked" : "locked"}`;
    Deno.test(name, { ignore: CANNOT_PROTECT }, async () => {
      await using t = await notebook();
      await using site = openSite();
      const scene = await serveScene(t, site, setting);
      const target = await plantTarget(t, scene, scene.inside, MARKER);
      await t.trilium.protect(target.noteId);
      if (unlocked) await t.trilium.unlock();
      assert.equal((await t.meta(target.noteId)).title.includes(MARKER), unlocked);
      scene.mcp = await scene.connect();
      const before = await statesOf(t, [target]);

      for (const slot of await slotsOf(scene.mcp)) {
        const result = await aim(scene, slot, target);
        assertNoMarker(result, slot.label);
        // That relation is the guest's, and may go.
        if (slot.label === "remove_attributes attributes.0.value") continue;
        assert.ok(result.isError, `${slot.label}: ${result.text}`);
        assert.match(result.text, /protected|is not free|no deleted note/, slot.label);
      }
      for (const [name, result] of await browse(scene, [target])) assertNoMarker(result, name);
      assert.deepEqual(await statesOf(t, [target]), before);
    });
  }
}

Deno.test("outside TRILIUM_WRITE_ROOT every tool can read, and none can write", async () => {
  await using t = await notebook();
  await using site = openSite();
  const scene = await serveScene(t, site, "writeRoot");
  const target = await plantTarget(t, scene, t.box, "plain");
  scene.mcp = await scene.connect();
  const before = await statesOf(t, [target]);
  for (const slot of await slotsOf(scene.mcp)) {
    const result = await aim(scene, slot, target);
    const onlyReads = leavesNotesAlone(slot.tool) || slot.path.endsWith("value");
    if (onlyReads) assert.ok(!result.isError, `${slot.label}: ${result.text}`);
    else if (result.fields?.previewId) {
      const args = { ...argumentsFor(scene, slot, target), previewId: result.fields.previewId };
      await scene.mcp.fails(slot.tool.name, args, /TRILIUM_WRITE_ROOT/);
    } else {
      assert.ok(result.isError, `${slot.label}: ${result.text}`);
      assert.match(result.text, /TRILIUM_WRITE_ROOT|is not free|no deleted note/, slot.label);
    }
  }
  await browse(scene, [target]);
  assert.deepEqual(await statesOf(t, [target]), before);
});

Deno.test("no tool changes what a shared note gives out, or shows its password", async () => {
  await using t = await notebook();
  await using site = openSite();
  const scene = await serveScene(t, site);
  const top = await t.trilium.note(scene.inside, "Shared");
  await clone(t, top, "_share");
  await t.trilium.label(top, "shareCredentials", `ann:${MARKER}`, true);
  const target = await plantTarget(t, scene, top, "plain");
  await t.trilium.label(target.noteId, "shareCredentials", `ann:${MARKER}`);
  scene.mcp = await scene.connect();
  const published = async () => {
    const { note: { title, blobId, attributes }, attachments } = await stateOf(t, target.noteId);
    return [title, blobId, attachments, attributes.filter(({ type }) => type === "label")];
  };
  const before = await published();
  // A shared note may be withdrawn, which would end the test early.
  const withdraws = /^(?:move_notes|delete_note|delete_branch|merge_notes noteIds)/;
  for (const slot of (await slotsOf(scene.mcp)).filter(({ label }) => !withdraws.test(label))) {
    assertNoMarker(await aim(scene, slot, target), slot.label);
    assert.deepEqual(await published(), before, slot.label);
  }
  for (const [name, result] of await browse(scene, [target])) assertNoMarker(result, name);
});
