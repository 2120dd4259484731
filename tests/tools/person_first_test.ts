// A note that someone else has just saved is left alone until it falls quiet. Our own writes cause no wait.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { clockAhead } from "../support/clock.ts";
import { notebook, scratchFolder } from "../support/notebook.ts";

/** Far longer than a call may wait, so that a call which waits at all ends with BUSY. */
const NEVER_QUIET = 3_600_000;
/** Makes a save count as an edit, and not as part of the note's creation. */
const pastCreation = () => delay(350);

async function oldNote(t, content) {
  using _earlier = clockAhead(-60_000);
  return await t.note("T", content);
}

/** Moves the clock that waits are measured by until the end of the scope. */
function skippableTime() {
  const now = performance.now.bind(performance);
  let skipped = 0;
  performance.now = () => now() + skipped;
  return { skip: (ms) => skipped += ms, [Symbol.dispose]: () => delete performance.now };
}

Deno.test("an append waits until a person has stopped typing, and keeps all their words", async () => {
  await using t = await notebook({ standIn: true, quietMs: 3_000 });
  const noteId = await oldNote(t, "<p>a</p>");
  let [typed, lastSave, ourWrite] = ["a", 0, 0];
  const save = async () => {
    lastSave = Date.now();
    await t.put(noteId, `<p>${typed += "b"}</p>`);
  };
  await save();
  t.trilium.standIn.intercept = ({ url }) => void (url.endsWith("/revision") && (ourWrite ||= Date.now()));
  const append = t.ok("append_to_note", { noteId, content: "ours" });
  for (let count = 0; count < 3; count++) await delay(400).then(save);
  await append;
  assert.equal(await t.content(noteId), "<p>abbbb</p><p>ours</p>");
  assert.ok(ourWrite - lastSave >= 2_400);
});

Deno.test("calls give up with BUSY after 15 s, all together, also after we have renamed the note", async () => {
  await using t = await notebook({ standIn: true, quietMs: NEVER_QUIET });
  const noteId = await oldNote(t, "<p>a</p>");
  await t.put(noteId, "<p>theirs</p>");
  await t.ok("update_note_metadata", { noteId, title: "Renamed" });
  const edits = [{ find: "theirs", replace: "ours" }];
  await t.ok("edit_note", { noteId, edits, dryRun: true });
  await t.fails("edit_note", { noteId, edits, expectedHash: "0".repeat(20) }, /^CONFLICT/);

  using time = skippableTime();
  const calls = [1, 2, 3].map(() => t.fails("edit_note", { noteId, edits }, /^BUSY:.*Nothing was changed/));
  await delay(500);
  const { requests } = t.trilium.standIn;
  time.skip(15_000);
  requests.length = 0;
  await Promise.all(calls);
  assert.ok(requests.length < 30, "the queued calls went on polling");
  assert.equal(await t.content(noteId), "<p>theirs</p>");
});

Deno.test("a write that had to wait says so when the editor then saves over it", async () => {
  await using t = await notebook({ standIn: true, quietMs: 2_000 });
  const noteId = await oldNote(t, "<p>a</p>");
  await t.put(noteId, "<p>ab</p>");
  let save;
  t.trilium.standIn.intercept = ({ method }) => {
    if (method === "PUT") save ??= delay(300).then(() => t.put(noteId, "<p>abc</p>"));
  };
  assert.match((await t.ok("append_to_note", { noteId, content: "ours" })).fields.notice, /perhaps without it/);
  await save;
});

Deno.test("a save that is dated in the future holds a write up only until it has stood for a while", async () => {
  await using t = await notebook({ standIn: true, quietMs: 600 });
  const noteId = await oldNote(t, "<p>a</p>");
  {
    using _later = clockAhead(600_000);
    await t.put(noteId, "<p>theirs</p>");
  }
  await t.ok("append_to_note", { noteId, content: "ours" });
  assert.equal(await t.content(noteId), "<p>theirs</p><p>ours</p>");
});

Deno.test("neither a creation nor a write of another of our processes causes a wait", async () => {
  await using folder = await scratchFolder();
  const settings = { quietMs: NEVER_QUIET, stateDir: folder.path };
  await using t = await notebook(settings);
  const other = await t.serve(settings);
  const append = (noteId) => other.ok("append_to_note", { noteId, content: "more" });
  const fields = { parentNoteId: t.box, title: "Theirs", type: "text", content: "<p>a</p>" };
  await append((await t.trilium.etapi("POST", "create-note", fields)).note.noteId);

  const template = await t.note("Template", "<p>form</p>");
  const { noteId } = (await t.ok("create_note", { parentNoteId: t.box, title: "Ours" })).json.note;
  const writes = [
    ["set_attributes", { noteIds: [noteId], attributes: [{ type: "relation", name: "template", value: template }] }],
    ["append_to_note", { noteId, content: `[box](#root/${t.box})` }],
    ["update_note_metadata", { noteId, title: "Renamed" }],
    ["create_attachment", { ownerId: noteId, title: "a.txt", content: "file" }],
    ["create_note_revision", { noteId }],
    ["move_notes", { noteIds: [noteId], parentNoteId: template }],
  ];
  await pastCreation();
  for (const [tool, args] of writes) {
    await t.ok(tool, args);
    await t.ok("undo", { operationId: (await append(noteId)).fields.operationId });
    await append(noteId);
  }
  assert.equal((await t.content(noteId)).match(/more/g).length, writes.length);
});
