import assert from "node:assert/strict";
import { notebook } from "../../support/notebook.ts";

const toolCall = { id: "t1", toolName: "get_note", input: { query: "Secret title" }, result: "Secret words" };
const messages = [
  { id: "m1", role: "user", content: "Which tea?" },
  { id: "m2", role: "assistant", type: "thinking", content: "Secret thoughts" },
  { id: "m3", role: "assistant", content: [{ type: "tool_call", toolCall }, { type: "text", content: "Sencha." }] },
  { id: "m4", role: "tool", content: "Secret result" },
];
const CHAT = { version: 1, messages, sources: [{ title: "Secret source" }] };

async function withChat() {
  const t = await notebook();
  const type = t.trilium.since("0.103.0") ? "llmChat" : "aiChat";
  return { ...t, noteId: await t.note("Chat", JSON.stringify(CHAT), { type, mime: "application/json" }) };
}

Deno.test("no tool shows what a chat's tools read", async () => {
  await using t = await withChat();
  const { noteId } = t;
  await t.ok("create_note_revision", { noteId });
  const reads = [["read_note", { noteId }], ["get_note", { noteId }], ["get_note_content", { noteId }]];
  if (t.trilium.since("0.102.0")) {
    const [{ revisionId }] = await t.trilium.etapi("GET", `notes/${noteId}/revisions`);
    reads.push(["get_revision_content", { revisionId }]);
  }
  for (const [tool, args] of reads) {
    const { text } = await t.ok(tool, args);
    assert.match(text, /Sencha/, tool);
    assert.doesNotMatch(text, /Secret/, tool);
  }
  assert.equal((await t.ok("get_note", { noteId, searchPattern: "Secret" })).json.count, 0);
  const search = async (word) => (await t.ok("search_notes", { search: `note.rawContent *=* ${word}` })).text;
  assert.ok((await search("Sencha")).includes(noteId));
  assert.ok(!(await search("Secret")).includes(noteId));
  await t.fails("export_note", { noteId: t.box }, /chat/);
  await t.fails("update_note_metadata", { noteId, noteType: "code" }, /stays a chat/);
});

Deno.test("a write to a chat keeps what was not shown, or is refused", async () => {
  await using t = await withChat();
  const { noteId } = t;
  const body = (await t.ok("get_note_content", { noteId })).json.content;
  const expected = (words) => JSON.parse(JSON.stringify(CHAT).replace("Which tea?", words));
  await t.ok("update_note_content", { noteId, content: body.replace("Which tea?", "Which leaf?") });
  assert.deepEqual(JSON.parse(await t.content(noteId)), expected("Which leaf?"));

  const replacing = { noteId, searchPattern: "leaf|Secret", replacePattern: "cup", expectedHash: await t.hash(noteId) };
  assert.equal((await t.ok("search_and_replace_note", replacing)).json.replacements, 1);
  for (const tool of ["update_note_content", "write_note"]) {
    for (const content of [body.replace("thinking", "message"), '{"messages":[]}']) {
      await t.fails(tool, { noteId, content, expectedHash: await t.hash(noteId) }, /would be lost/);
    }
  }
  assert.deepEqual(JSON.parse(await t.content(noteId)), expected("Which cup?"));
});
