import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { connect, UPDATE } from "../support/client.ts";
import { storyStage } from "../support/journal_story.ts";
import { notebook, scratchFolder } from "../support/notebook.ts";
import { startSilverBullet } from "../support/silverbullet/mod.ts";
import { snapshot } from "../support/snapshot.ts";

const FIXTURE = new URL("../fixtures/journal-1/journal.db", import.meta.url);

Deno.test("a journal of format 1 lists, shows and undoes every kind of change", async () => {
  await using today = await scratchFolder();
  await using stored = await scratchFolder();
  await using stage = await storyStage();
  const { t, sb, steps } = stage;
  const state = async () => [await snapshot(t), await sb.get("Page.md"), await sb.get("Gone.md")];
  const before = await state();
  // The back ends become what they were when the fixture was written. Only their identities differ.
  await stage.play(await stage.serve(today.path));
  await Deno.writeFile(join(stored.path, "journal.db"), await Deno.readFile(FIXTURE));
  {
    using played = new DatabaseSync(join(today.path, "journal.db"));
    using fixture = new DatabaseSync(join(stored.path, "journal.db"));
    assert.equal(fixture.prepare("PRAGMA user_version").get().user_version, 1);
    for (const { backend, notebook } of played.prepare("SELECT DISTINCT backend, notebook FROM operations").all()) {
      fixture.prepare("UPDATE operations SET notebook = ?, expires = ? WHERE backend = ?")
        .run(notebook, Date.now() + 86_400_000, backend);
    }
  }

  const server = await stage.serve(stored.path);
  const listed = [...(await server.ok("list_changes")).body.matchAll(/^(op\d+) \| .* \| test \| (\w+)/gm)];
  assert.deepEqual(listed.map(([, , tool]) => tool), steps.map(([tool]) => tool).reverse());
  assert.match((await server.ok("list_changes", { operationId: listed.at(-1)[1] })).body, /-.*quince[^]*\+.*plums/);
  for (const [, operationId, tool] of listed) {
    if (tool === "create_note_revision") await server.fails("undo", { operationId }, /cannot be undone/);
    else await server.ok("undo", { operationId });
  }
  assert.deepEqual(await state(), before);
});

Deno.test("a space's operations outlast a new token, also those stored under an id made of the old one", async () => {
  await using folder = await scratchFolder();
  await using sb = startSilverBullet();
  await sb.seed({ Page: "Tea" });
  async function callOnce(name, args) {
    const silverbullet = { url: sb.url, token: sb.server.token };
    await using mcp = await connect({ silverbullet, rights: UPDATE, stateDir: folder.path });
    return await mcp.ok(name, args);
  }
  const { operationId } = (await callOnce("sb_append_to_page", { page: "Page", content: "Milk" })).fields;
  {
    const headers = { authorization: `Bearer ${sb.token}` };
    const { spaceFolderPath } = await (await fetch(`${sb.url}/.config`, { headers })).json();
    const formerId = createHash("sha256").update(JSON.stringify([sb.url, sb.token, spaceFolderPath])).digest("hex");
    using database = new DatabaseSync(join(folder.path, "journal.db"));
    database.prepare("UPDATE operations SET notebook = ?").run(formerId.slice(0, 20));
  }
  assert.ok((await callOnce("list_changes")).text.includes(operationId));
  sb.server.token = "a-new-token";
  await callOnce("undo", { operationId });
  sb.server.token = sb.token;
  assert.equal(await sb.get("Page.md"), "Tea");
});

Deno.test("a journal of a newer format is left untouched, and stops writes but not reads", async () => {
  await using folder = await scratchFolder();
  const path = join(folder.path, "journal.db");
  await Deno.writeFile(path, await Deno.readFile(FIXTURE));
  {
    using database = new DatabaseSync(path);
    database.exec("PRAGMA user_version = 999");
  }
  const bytes = await Deno.readFile(path);
  {
    await using t = await notebook({ stateDir: folder.path });
    const noteId = await t.note("Plan", "<p>Tea</p>");
    await t.fails("append_to_note", { noteId, content: "Milk" }, /format 999, from a newer/);
    assert.equal((await t.ok("read_note", { noteId })).body.trim(), "Tea");
  }
  assert.deepEqual(await Deno.readFile(path), bytes);
});
