// Jobs whose size must either be provided for or refused at the start.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { notebook } from "../support/notebook.ts";

Deno.test("a bulk change that the journal could not hold is refused before its first write", async () => {
  await using t = await notebook({ standIn: true, searchIndex: false });
  // Each note grows to 9 MB, and one operation may take 128 MB of a journal in memory.
  for (let index = 0; index < 16; index++) {
    await t.note(`N${index}`, "tea\n".repeat(90), { type: "code", mime: "text/plain" });
  }
  const { requests } = t.trilium.standIn;
  requests.length = 0;
  const args = { find: "tea", replace: "x".repeat(100_000), ancestorNoteId: t.box };
  const { previewId } = (await t.ok("replace_in_notes", args)).fields;
  await t.fails("replace_in_notes", { ...args, previewId }, /smaller steps.*Nothing was changed/);
  assert.deepEqual(requests.filter(({ method }) => method !== "GET"), []);
});

Deno.test("an export gets more time than TIMEOUT_MS, by its number of notes", async () => {
  await using t = await notebook({ standIn: true, timeoutMs: 2_000 });
  for (let index = 0; index < 100; index++) await t.note(`N${index}`);
  t.trilium.standIn.intercept = ({ url }) => url.includes("/export") ? delay(2_200) : undefined;
  const { content } = await t.ok("export_note", { noteId: t.box });
  assert.ok(content.some(({ type }) => type === "resource"));
});
