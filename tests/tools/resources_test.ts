import assert from "node:assert/strict";
import { READ_ONLY } from "../support/client.ts";
import { CANNOT_PROTECT, notebook, PNG } from "../support/notebook.ts";
import { BAIT, MARKER, plant } from "../support/planted.ts";

const TEMPLATE = "trilium://note/{noteId}";
const uriOf = (value) => TEMPLATE.replace("{noteId}", encodeURIComponent(value));
const read = async ({ client }, value) => (await client.readResource({ uri: uriOf(value) })).contents;
const list = async ({ client }) => (await client.listResources()).resources;
const complete = async ({ client }, value) =>
  (await client.complete({ ref: { type: "ref/resource", uri: TEMPLATE }, argument: { name: "noteId", value } }))
    .completion;
const promptsOf = async ({ client }) =>
  client.getServerCapabilities().prompts ? (await client.listPrompts()).prompts.map(({ name }) => name) : [];

Deno.test("part of a title completes to a value that reads as the note", async () => {
  await using t = await notebook();
  const mcp = await t.serve({ root: t.box });
  const noteId = await t.note('Grüner Tee / "綠茶" #1', "<h2>Water</h2><p><strong>70</strong> °C</p>");
  await t.note("Coffee", "<p>Not grüner Tee</p>");
  for (const typed of ["grün", " TEE  grüner", "Gru\u0308ner", '"綠茶" #', "Grüner-Tee"]) {
    assert.deepEqual((await complete(mcp, typed)).values, [`Grüner-Tee-綠茶-1-${noteId}`], typed);
  }
  assert.deepEqual((await complete(mcp, 'x" OR note.title != "')).values, []);
  for (const value of [noteId, `Grüner-Tee-綠茶-1-${noteId}`]) {
    const [{ text, mimeType }] = await read(mcp, value);
    assert.equal(mimeType, "text/markdown");
    assert.ok(text.startsWith(`noteId: ${noteId}\n`) && text.includes("## Water\n\n**70** °C"), text);
    assert.match((await mcp.ok("read_note", { noteId: uriOf(value) })).body, /Water/);
  }
  await assert.rejects(read(mcp, "noSuchNote00"), /noSuchNote00/);
  await assert.rejects(mcp.client.readResource({ uri: "trilium://attachment/a" }), /trilium:\/\/note\//);
});

Deno.test("the list is short, and begins with the note that changed last", async () => {
  await using t = await notebook();
  const mcp = await t.serve({ root: t.box });
  const ids = [];
  for (let number = 0; number < 25; number++) ids.push(await t.note(`Tea ${number}`));
  await new Promise((resolve) => setTimeout(resolve, 5));
  await t.put(ids[3], "<p>Changed</p>");
  const resources = await list(mcp);
  assert.deepEqual([resources.length, resources[0].uri, resources[0].name], [20, uriOf(ids[3]), "Tea 3"]);
  const { values, total, hasMore } = await complete(mcp, "tea");
  assert.deepEqual([values.length, total, hasMore], [20, 25, true]);
  assert.equal((await complete(mcp, "")).values[0], `Tea-3-${ids[3]}`);
});

Deno.test("an image note's resource holds its picture", async () => {
  await using t = await notebook();
  const noteId = await t.note("Pot", "", { type: "image", mime: "image/png" });
  await t.put(noteId, PNG);
  const [, { blob, mimeType }] = await read(t, noteId);
  assert.deepEqual([mimeType, Uint8Array.fromBase64(blob)], ["image/png", PNG]);
});

Deno.test("hidden notes show in no resource, list or completion, and a narrow grant sees only its own", async () => {
  await using t = await notebook();
  const [inside, elsewhere] = [await t.note("Inside"), await t.note("Elsewhere")];
  const shown = await plant(t, inside, "plain");
  const [excluded, outside] = [await plant(t, inside), await plant(t, elsewhere)];
  await t.trilium.label(excluded.noteId, "excludeFromLlm");
  const hidden = [excluded, await plant(t, excluded.noteId)];
  if (!CANNOT_PROTECT) {
    hidden.push(await plant(t, inside));
    await t.trilium.protect(hidden.at(-1).noteId);
  }
  const wide = await t.withGrant({ trilium: { root: t.box, writeRoot: t.box } });
  const narrow = await t.withGrant({ trilium: { root: inside, writeRoot: inside, ...READ_ONLY } });
  for (const [mcp, own, others] of [[wide, [outside, shown], hidden], [narrow, [shown], [...hidden, outside]]]) {
    const completion = await complete(mcp, BAIT);
    assert.deepEqual(completion.values.map((value) => value.split("-").at(-1)), own.map(({ noteId }) => noteId));
    assert.equal(completion.total, own.length);
    const offered = JSON.stringify([await list(mcp), await complete(mcp, ""), await read(mcp, inside)]);
    assert.ok(offered.includes(shown.noteId));
    for (const { noteId } of others) {
      assert.ok(!offered.includes(noteId));
      await assert.rejects(read(mcp, noteId), (error) => !JSON.stringify([error.message, error]).includes(MARKER));
    }
  }
  assert.deepEqual(await complete(narrow, MARKER), { values: [], total: 0, hasMore: false });
});

Deno.test("resources and prompts are offered only with their tools", async () => {
  await using t = await notebook();
  const noteId = await t.note("Tea");
  const all = ["weekly_review", "triage_inbox", "save_conversation"];
  assert.deepEqual(await promptsOf(await t.withGrant({ tools: "compact" })), all);
  const reader = await t.withGrant({ trilium: READ_ONLY });
  assert.deepEqual(await promptsOf(reader), ["weekly_review"]);
  await assert.rejects(reader.client.getPrompt({ name: "triage_inbox" }), /only weekly_review/);

  const withoutSearch = await t.withGrant({ tools: ["read_note"] });
  assert.deepEqual([await promptsOf(withoutSearch), await list(withoutSearch)], [[], []]);
  assert.deepEqual((await complete(withoutSearch, "Tea")).values, []);
  assert.match((await read(withoutSearch, noteId))[0].text, /title: Tea/);
  const withoutReading = await t.withGrant({ tools: ["search_notes"] });
  assert.deepEqual(Object.keys(withoutReading.client.getServerCapabilities()), ["tools"]);
});

Deno.test("a prompt goes when any tool that it names does", async () => {
  await using t = await notebook();
  const tools = (await t.tools()).map(({ name }) => name);
  for (const name of await promptsOf(t)) {
    const { text } = (await t.client.getPrompt({ name })).messages[0].content;
    for (const tool of new Set(text.match(/\b[a-z]+(_[a-z]+)+\b/g))) {
      const mcp = await t.withGrant({ tools: tools.filter((other) => other !== tool) });
      assert.ok(tools.includes(tool) && !(await promptsOf(mcp)).includes(name), `${name}: ${tool}`);
    }
  }
});
