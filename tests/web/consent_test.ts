// What a consent lets a client do, under the server's settings of the moment.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { standIn } from "../e2e/cases/main_job.ts";
import { READ_ONLY, UPDATE } from "../support/client.ts";
import { notebook } from "../support/notebook.ts";
import { authorizePath, logIn, newTokens, postToken, register, rpc, serveWeb, Visitor } from "../support/oauth.ts";
import { hold, tempDir, until } from "../support/process.ts";
import { startSilverBullet } from "../support/silverbullet/mod.ts";

const BY_CONSENT = /is switched off: the owner has not allowed that for this connection[^=]*$/;
const namesOf = async (mcp) => (await mcp.tools()).map(({ name }) => name);

Deno.test("a connection reads unless the owner chose more, and a refusal names the consent", async () => {
  await using t = await notebook();
  using files = tempDir();
  await using site = await serveWeb({ trilium: t.trilium, filesDir: files.path });
  const noteId = await t.note("Tea", "<p>Sencha</p>");
  await using reader = await logIn(site, { metadata: { scope: "write delete" } });
  await using writer = await logIn(site, { consent: { access: "write" } });
  await using deleter = await logIn(site, { consent: { access: "delete" } });

  assert.deepEqual((await reader.tools()).filter(({ annotations }) => !annotations.readOnlyHint), []);
  assert.doesNotMatch(reader.client.getInstructions(), /UPDATING_DISABLED/);
  await reader.fails("append_to_note", { noteId, content: "Assam" }, BY_CONSENT);
  await writer.ok("append_to_note", { noteId, content: "Assam" });
  await writer.fails("delete_note", { noteId }, BY_CONSENT);
  assert.equal(await t.content(noteId), "<p>Sencha</p><p>Assam</p>");
  await deleter.ok("delete_note", { noteId });
  assert.equal(await t.exists(noteId), false);
});

Deno.test("the server's settings are the ceiling, at the consent and ever after", async () => {
  await using t = await notebook();
  using state = tempDir();
  const start = (rights) =>
    serveWeb({ trilium: t.trilium, stateDir: state.path, rights, http: { publicUrl: "https://mcp.example" } });
  const offered = async (site, { access_token }) =>
    (await rpc(site, access_token)).result.tools.map(({ name }) => name)
      .filter((name) => ["read_note", "edit_note", "delete_note"].includes(name)).sort().join();
  await using first = await start(UPDATE);
  const [writer, greedy] = [await newTokens(first, { access: "write" }), await newTokens(first, { access: "delete" })];
  await using lowered = await start(READ_ONLY);
  assert.equal(await offered(lowered, writer), "read_note");
  const refusal = await rpc(lowered, writer.access_token, "tools/call", { name: "edit_note" });
  assert.match(refusal.result.content[0].text, /UPDATING_DISABLED=false/);
  await using raised = await start({ update: true, delete: true });
  for (const tokens of [writer, greedy]) assert.equal(await offered(raised, tokens), "edit_note,read_note");
});

Deno.test("a subtree gets no SilverBullet, files, scripts, sharing or backups, and cannot undo another's change", async () => {
  await using t = await notebook();
  await using silverbullet = startSilverBullet();
  using files = tempDir();
  Deno.writeTextFileSync(`${files.path}/export.txt`, "diary");
  const allowed = { allowScripts: true, allowSharing: true, filesDir: files.path };
  await using site = await serveWeb({ trilium: t.trilium, silverbullet, ...allowed });
  const title = `Garden ${t.box}`;
  const [noteId, outside] = [await t.note(title, "<p>Beds</p>"), await t.note("Diary", "<p>Mine</p>")];
  await using wide = await logIn(site, { consent: { access: "write" } });
  await using narrow = await logIn(site, { consent: { access: "write", subtree: ` ${title.toUpperCase()} ` } });

  assert.ok((await namesOf(wide)).includes("sb_read_page"));
  assert.deepEqual((await namesOf(narrow)).filter((name) => name.startsWith("sb_")), []);
  await narrow.fails("create_backup", { backupName: "now" }, /switched off.*this connection/);
  const upload = { ownerId: noteId, title: "a.txt", path: "export.txt" };
  await narrow.fails("create_attachment", upload, /has not allowed that for this connection/);
  await wide.ok("create_attachment", upload);
  for (const name of ["run", "shareAlias"]) {
    await narrow.fails("set_attributes", { noteIds: [noteId], attributes: [{ name, value: "x" }] }, /this connection/);
  }
  await narrow.fails("read_note", { noteId: outside }, /There is no note/);
  const { operationId } = (await wide.ok("append_to_note", { noteId: outside, content: "More" })).fields;
  await narrow.fails("undo", { operationId }, /./);
  assert.equal(await t.content(outside), "<p>Mine</p><p>More</p>");
});

Deno.test("a subtree is checked against the server's roots and hidden notes at every request", async () => {
  await using t = await notebook();
  const [visible, archive] = [await t.note("Visible"), await t.note("Archive")];
  const writable = await t.trilium.note(visible, "Writable");
  const [noteId, other] = [await t.trilium.note(writable, "Garden"), await t.trilium.note(visible, "Other")];
  await using site = await serveWeb({ trilium: { ...t.trilium, root: visible, writeRoot: writable } });
  await using mcp = await logIn(site, { consent: { access: "write", noteId } });
  await using above = await logIn(site, { consent: { access: "write", noteId: visible } });
  const append = (id) => ["append_to_note", { noteId: id, content: "x" }];
  await above.ok(...append(noteId));
  await above.fails(...append(other), /TRILIUM_WRITE_ROOT/);
  await mcp.ok(...append(noteId));

  const move = async (from, parentNoteId) => {
    await t.trilium.etapi("POST", "branches", { noteId, parentNoteId });
    await t.trilium.etapi("DELETE", `branches/${from}_${noteId}`);
  };
  const status = async () => (await rpc(site, mcp.saved.tokens.access_token)).status;
  await move(writable, other);
  await mcp.fails(...append(noteId), /switched off/);
  await mcp.ok("read_note", { noteId });
  await move(other, archive);
  assert.equal(await status(), 403);
  await move(archive, writable);
  assert.equal(await status(), 200);
  await t.trilium.label(noteId, "excludeFromLlm");
  assert.equal(await status(), 403);
  const { text } = await new Visitor(site).openAsOwner("/clients");
  assert.match(text, /Nothing for now/);
  assert.doesNotMatch(text, /Garden/);
});

Deno.test("a connection gets nothing of another notebook behind the same server", async () => {
  using state = tempDir();
  await using mine = await notebook({ standIn: true });
  const options = { stateDir: state.path, http: { publicUrl: "https://mcp.example" } };
  await using before = await serveWeb({ trilium: mine.trilium, ...options });
  const { access_token } = await newTokens(before);
  await using theirs = await notebook({ standIn: true });
  await using after = await serveWeb({ trilium: theirs.trilium, ...options });
  assert.match((await rpc(after, access_token)).error.message, /another notebook/);
  assert.equal((await rpc(before, access_token)).status, 200);
});

Deno.test("a title that is not clear is asked about, and never widens to all notes", async () => {
  await using t = await notebook();
  await using site = await serveWeb({ trilium: { ...t.trilium, root: t.box } });
  const [home, work] = [await t.note("Home"), await t.note("Work")];
  const title = `Tom's "plans" <b>#1</b>`;
  const [, atWork] = [await t.trilium.note(home, title), await t.trilium.note(work, title)];
  await t.trilium.label(await t.trilium.note(home, "Hidden plans"), "excludeFromLlm");
  const owner = new Visitor(site);
  const form = await owner.openAsOwner(authorizePath((await register(site)).client_id));
  const allow = (page, fields) => owner.submit(page, { decision: "allow", ...fields });

  assert.match((await allow(form, { subtree: "Hidden plans" })).text, /No note .* has "Hidden plans" in its title/);
  assert.equal((await allow(form, { noteId: "noSuchNote00" })).status, 422);
  for (const subtree of ["plans", title]) {
    const asked = await allow(form, { subtree });
    const choices = [...asked.document.querySelectorAll("[name=noteId]")].map((input) => input.parentNode.textContent);
    assert.deepEqual(choices.sort(), [`${title}In Home`, `${title}In Work`]);
    assert.equal((await allow(asked, {})).status, 422);
    assert.equal((await allow(asked, { noteId: atWork })).status, 303);
  }
  await using mcp = await logIn(site, { consent: { subtree: `http://localhost:8080/#root/${t.box}/${work}` } });
  await mcp.ok("read_note", { noteId: atWork });
  await mcp.fails("read_note", { noteId: home }, /There is no note/);
});

Deno.test("revoking a connection ends the call that it is making", async () => {
  await using t = await notebook({ standIn: true });
  await using site = await serveWeb({ trilium: t.trilium });
  await using mcp = await logIn(site);
  const noteId = await t.note("Tea", "<p>Sencha</p>");
  const held = hold(t.trilium.standIn, ({ url }) => url.includes(noteId));
  const rejected = assert.rejects(mcp.call("read_note", { noteId }), /revoked/);
  await until(() => held.arrived);
  const owner = new Visitor(site);
  await owner.submit(await owner.openAsOwner("/clients"));
  await rejected;
  held.release();
});

Deno.test("a request that is waiting for Trilium when its connection is revoked does not begin", async () => {
  await using t = await notebook({ standIn: true });
  await using site = await serveWeb({ trilium: t.trilium });
  const noteId = await t.note("Tea", "<p>Sencha</p>");
  const { access_token, refresh } = await newTokens(site, { access: "write", noteId });
  const held = hold(t.trilium.standIn, ({ url }) => url.includes(noteId));
  const answer = rpc(site, access_token, "tools/call", { name: "append_to_note", arguments: { noteId, content: "x" } });
  await until(() => held.arrived);
  await postToken(site, { token: refresh.refresh_token, client_id: refresh.client_id });
  await delay(100);
  held.release();
  assert.deepEqual([(await answer).status, await t.content(noteId)], [401, "<p>Sencha</p>"]);
});

/** Starts servers with different settings, on one state folder and under one address. */
function restarter(stateDir) {
  return (options) => serveWeb({ stateDir, http: { publicUrl: "https://mcp.example" }, ...options });
}

async function succeeds(site, { access_token }, name, args) {
  const { result } = await rpc(site, access_token, "tools/call", { name, arguments: args });
  return result !== undefined && !result.isError;
}

Deno.test("a connection gains nothing from roots, back ends or settings that are widened later", async () => {
  await using t = await notebook();
  await using silverbullet = startSilverBullet();
  using state = tempDir();
  using files = tempDir();
  Deno.writeTextFileSync(`${files.path}/export.txt`, "diary");
  const start = restarter(state.path);
  const [work, diary] = [await t.note("Work"), await t.note("Diary")];
  const drafts = await t.trilium.note(work, "Drafts");
  await using rooted = await start({ trilium: { ...t.trilium, root: work, writeRoot: drafts } });
  await using plain = await start({ trilium: t.trilium });
  await using spaceOnly = await start({ silverbullet });
  const more = { silverbullet, allowScripts: true, allowSharing: true, filesDir: files.path };
  await using wide = await start({ trilium: t.trilium, ...more });
  const calls = {
    readWork: ["read_note", { noteId: work }],
    readDiary: ["read_note", { noteId: diary }],
    writeWork: ["append_to_note", { noteId: work, content: "x" }],
    writeDrafts: ["append_to_note", { noteId: drafts, content: "x" }],
    file: ["create_attachment", { ownerId: drafts, title: "a.txt", path: "export.txt" }],
    script: ["set_attributes", { noteIds: [drafts], attributes: [{ name: "run", value: "x" }] }],
    share: ["set_attributes", { noteIds: [drafts], attributes: [{ name: "shareAlias", value: "x" }] }],
    space: ["sb_list_pages", {}],
  };
  const allowed = async (consentedAt, usedAt) => {
    const [tokens, names] = [await newTokens(consentedAt, { access: "write" }), []];
    for (const [name, call] of Object.entries(calls)) if (await succeeds(usedAt, tokens, ...call)) names.push(name);
    return names;
  };
  assert.deepEqual(await allowed(rooted, wide), ["readWork", "writeDrafts"]);
  assert.deepEqual(await allowed(plain, wide), ["readWork", "readDiary", "writeWork", "writeDrafts"]);
  assert.deepEqual(await allowed(spaceOnly, wide), ["space"]);
  assert.deepEqual(await allowed(wide, rooted), ["readWork", "writeDrafts"]);
  await using elsewhere = await start({ trilium: { ...t.trilium, root: diary } });
  assert.deepEqual(await allowed(rooted, elsewhere), []);
  assert.deepEqual(await allowed(wide, wide), Object.keys(calls));
});

Deno.test("a connection to the subtree of Trilium's top note stays within a TRILIUM_ROOT that is set later", async () => {
  await using t = await notebook({ standIn: true });
  using state = tempDir();
  const start = restarter(state.path);
  const [work, diary] = [await t.note("Work"), await t.note("Diary")];
  await using before = await start({ trilium: t.trilium });
  const tokens = await newTokens(before, { noteId: "root" });
  await using after = await start({ trilium: { ...t.trilium, root: work } });
  const reads = (noteId) => succeeds(after, tokens, "read_note", { noteId });
  assert.deepEqual([await reads(work), await reads(diary)], [true, false]);
});

Deno.test("while Trilium is down nothing is allowed, and the owner still finds the clients", async () => {
  const trilium = await standIn();
  await trilium.close();
  await using site = await serveWeb({ trilium });
  const owner = new Visitor(site);
  const form = await owner.openAsOwner(authorizePath((await register(site)).client_id));
  assert.match((await owner.submit(form, { decision: "allow" })).text, /Trilium does not answer/);
  assert.ok((await owner.open("/")).document.querySelector("a[href='/clients']"));
});
