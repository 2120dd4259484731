import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";
import { logIn, serveWeb } from "../support/oauth.ts";

Deno.test("over HTTP a large note is converted off the server's thread, with the same results", async () => {
  await using t = await notebook();
  await using site = await serveWeb({ trilium: t.trilium });
  await using mcp = await logIn(site, { consent: { access: "write" } });
  const html = `<h2>Tea</h2><p>Sencha is <strong>mild</strong>.</p>${`<p>${"word ".repeat(2_000)}end</p>`.repeat(31)}`;
  const noteId = await t.note("Large", html);
  await mcp.ok("read_note", { noteId: await t.note("Small", "<p>Tea</p>") });
  assert.deepEqual(site.jobs, []);

  const edit = (find) => ["edit_note", { noteId, edits: [{ find, replace: "sweet" }] }];
  for (const call of [["read_note", { noteId }], edit("no such words")]) {
    assert.equal((await mcp.call(...call)).text, (await t.call(...call)).text);
  }
  assert.match((await mcp.ok(...edit("mild"))).body, /^\+.*\*\*sweet\*\*/m);
  assert.equal(await t.content(noteId), html.replace("mild", "sweet"));
  // The view, the two edits, and the diff.
  assert.deepEqual(site.jobs, Array(4).fill("convert-note"));

  await t.put(noteId, `${"<blockquote>".repeat(600)}${html}`);
  assert.equal((await mcp.ok("read_note", { noteId })).text, (await t.ok("read_note", { noteId })).text);
});
