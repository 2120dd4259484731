import assert from "node:assert/strict";
import { TOOLS } from "../../src/tools/mod.ts";
import { ALL_RIGHTS, connect, READ_ONLY, UPDATE } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";
import { REFERENCE_FILE, toolReference } from "../../scripts/reference.ts";

/** Listing tools sends no request. */
const unused = { url: "http://127.0.0.1:1", token: "t" };
const words = (text) => text.split(/\s+/).sort();

async function listed(options) {
  await using mcp = await connect({ trilium: unused, ...options });
  return await mcp.tools();
}

const names = async (options) => (await listed(options)).map(({ name }) => name).sort();

const READERS = `check_links list_changes
  get_application_information search_notes get_note get_note_content export_note get_note_attachments
  get_note_history get_note_revisions get_inbox_note get_day_note get_week_note get_month_note get_year_note get_branch
  get_attribute get_attachment get_attachment_content get_revision get_revision_content read_note get_tree list_tasks`;
const WRITERS = `split_note rename_attribute import_files
  create_note update_note_metadata update_note_content create_note_revision undelete_note create_branch
  update_branch refresh_note_order create_attribute update_attribute create_attachment update_attachment_metadata
  update_attachment_content create_backup clip_url search_and_replace_note edit_note write_note append_to_note
  append_to_journal move_notes set_attributes replace_in_notes restore_revision undo`;
const DELETERS = "merge_notes delete_note delete_branch delete_attribute delete_attachment remove_attributes";

Deno.test("the switches decide which tools are listed", async () => {
  assert.deepEqual(await names({}), words(READERS));
  assert.deepEqual(await names({ rights: UPDATE }), words(`${READERS} ${WRITERS}`));
  assert.deepEqual(await names({ rights: ALL_RIGHTS }), words(`${READERS} ${WRITERS} ${DELETERS}`));
});

Deno.test("TOOLS narrows the list, and never widens what the switches allow", async () => {
  assert.deepEqual(
    await names({ rights: ALL_RIGHTS, tools: "compact" }),
    words(`read_note get_tree list_tasks edit_note write_note append_to_note append_to_journal move_notes set_attributes
      remove_attributes replace_in_notes restore_revision undo search_notes create_note update_note_metadata
      get_note_revisions create_attachment get_attachment_content clip_url delete_note
      check_links merge_notes split_note rename_attribute import_files export_note list_changes`),
  );
  assert.deepEqual(await names({ tools: ["get_note", "delete_note"] }), ["get_note"]);
});

Deno.test("a tool that is not listed cannot be called, and the refusal names the setting", async () => {
  await using reader = await connect({ trilium: unused, tools: "compact" });
  await reader.fails("create_note", { parentNoteId: "root", title: "x" }, /UPDATING_DISABLED=false/);
  await reader.fails("get_note", { noteId: "root" }, /TOOLS/);
  await using writer = await connect({ trilium: unused, rights: UPDATE });
  await writer.fails("delete_note", { noteId: "abcd" }, /DELETING_DISABLED=false/);
});

Deno.test("no description sends the model to a tool that is not listed", async () => {
  for (const options of [{}, { rights: UPDATE, tools: "compact" }, { silverbullet: unused }]) {
    const tools = await listed(options);
    const named = tools.flatMap(({ description }) => description.match(/\b[a-z]+(?:_[a-z]+)+\b/g) ?? []);
    assert.deepEqual(named.filter((name) => !tools.some((tool) => tool.name === name)), []);
  }
});

Deno.test("annotations follow the declared access", async () => {
  assert.ok((await listed({})).every(({ annotations }) => annotations.readOnlyHint && !annotations.openWorldHint));
  const hints = Object.fromEntries((await listed({ rights: ALL_RIGHTS })).map((tool) => [tool.name, tool.annotations]));
  assert.deepEqual(hints.get_note, { readOnlyHint: true, openWorldHint: false });
  assert.deepEqual(hints.get_day_note, { readOnlyHint: false, destructiveHint: false, openWorldHint: false });
  assert.deepEqual(hints.clip_url, { readOnlyHint: false, destructiveHint: false, openWorldHint: true });
  for (const name of [...words(DELETERS), "write_note", "create_backup"]) assert.ok(hints[name].destructiveHint, name);
});

function assertFlat(schema, where) {
  const allowed = ["type", "description", "enum", "default", "items", "properties", "required"];
  assert.deepEqual(Object.keys(schema).filter((key) => !allowed.includes(key)), [], where);
  assert.ok(["object", "array", "string", "integer", "boolean"].includes(schema.type), where);
  if (schema.enum) assert.equal(schema.type, "string", where);
  if (schema.type === "array") assertFlat(schema.items, where);
  for (const [name, property] of Object.entries(schema.properties ?? {})) {
    assert.match(name, /^[a-z][a-zA-Z]*$/, where);
    assert.ok(!("default" in property && schema.required?.includes(name)), `${where}.${name}`);
    assertFlat(property, `${where}.${name}`);
  }
}

Deno.test("schemas and texts keep to what every client accepts", async () => {
  await using mcp = await connect({ trilium: unused, silverbullet: unused, rights: ALL_RIGHTS });
  const tools = await mcp.tools();
  assert.equal(tools.length, TOOLS.length);
  for (const { name, description, inputSchema } of tools) {
    assert.ok(description.length < 1_000, name);
    assertFlat(inputSchema, name);
  }
  assert.match(mcp.client.getInstructions(), /search_notes.*#label.*edit_note.*sb_search/s);
  assert.ok(new TextEncoder().encode(mcp.client.getInstructions()).length < 2_000);
});

Deno.test("under default settings no tool sends a request that can change Trilium", async () => {
  await using t = await notebook({ standIn: true, rights: READ_ONLY });
  const noteId = await t.note("T", "<p>text</p>");
  const values = { branchId: `${t.box}_${noteId}`, search: "text" };
  const { requests } = t.trilium.standIn;
  const before = requests.length;
  for (const { name, inputSchema } of await listed({ rights: ALL_RIGHTS })) {
    for (const date of ["2031-01-01", "2031-W01", "2031-01", "2031"]) {
      const args = (inputSchema.required ?? []).map((key) => [key, key === "date" ? date : values[key] ?? noteId]);
      await t.call(name, Object.fromEntries(args));
    }
  }
  const sent = requests.slice(before);
  assert.ok(sent.length > 50);
  assert.deepEqual(sent.filter(({ method, path }) => method !== "GET" || /^\/etapi\/(calendar|inbox)/.test(path)), []);
});

Deno.test("docs/tools.md is current (deno task docs rewrites it)", async () => {
  assert.equal(await Deno.readTextFile(REFERENCE_FILE), toolReference());
});
