import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";

const CASES = [
  ["visible text", "<p>no no no</p>", "no no"],
  ["text across markup", "<p>no <strong>no</strong>&nbsp; no</p>", "no no"],
  ["a code block", "<pre><code>no no no</code></pre>", "no no"],
  ["the Markdown view", "<p>no</p><p>no</p><p>no</p>", "no\n\nno"],
  ["text found by ignoring markup", "<p>no</p><p>no</p><p>no</p>", "no no"],
  ["a code note", "no no no", "no no", { type: "code", mime: "text/plain" }],
  ["a Markdown note", "no no no", "no no", { type: "code", mime: "text/x-markdown" }],
  ["a JSON note", '["no no no"]', "no no", { type: "code", mime: "application/json" }],
  ["a Mermaid note", "graph TD; A[no no no]", "no no", { type: "mermaid", mime: "text/mermaid" }],
];

Deno.test("edit_note calls overlapping matches ambiguous, and with all replaces the first", async () => {
  await using t = await notebook();
  for (const [title, content, find, kind] of CASES) {
    const noteId = await t.note(title, content, kind);
    await t.fails("edit_note", { noteId, edits: [{ find, replace: "yes" }] }, /occurs 2 times/);
    assert.equal(await t.content(noteId), content);
    await t.ok("edit_note", { noteId, edits: [{ find, replace: "yes", all: true }] });
    assert.deepEqual((await t.content(noteId)).match(/yes|no/g), ["yes", "no"], title);
  }
});
