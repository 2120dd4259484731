import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connectHttp, connectOver, environment, spawnHttp, tempDir, triliumEnv, until } from "../../support/process.ts";
import { openSilverBullet } from "../../support/silverbullet/mod.ts";
import { openTrilium } from "../../support/trilium/backend.ts";

export async function connectStdio({ command: [command, ...args], env: own, cwd }, env) {
  const transport = new StdioClientTransport({ command, args, cwd, env: environment({ ...own, ...env }) });
  return { ...await connectOver(transport), pid: transport.pid };
}

/** Creates, finds, edits and reads a note, which loads the converters and the index too. */
export async function workInNotes(mcp, trilium) {
  const parentNoteId = await trilium.sandbox();
  const content = "Sow the **quokkaberry** in May.";
  const created = await mcp.ok("create_note", { parentNoteId, title: "Beds", content });
  const noteId = created.json.note?.noteId ?? created.json.noteId;
  assert.match((await mcp.ok("search_notes", { search: "quokkaberry" })).text, new RegExp(noteId));
  await mcp.ok("edit_note", { noteId, edits: [{ find: "May", replace: "June" }] });
  assert.equal((await mcp.ok("read_note", { noteId })).body.trim(), "Sow the **quokkaberry** in June.");
  assert.equal(await trilium.content(noteId), "<p>Sow the <strong>quokkaberry</strong> in June.</p>");
  return noteId;
}

export async function standIn() {
  const trilium = await openTrilium({ standIn: true });
  return Object.assign(trilium, { [Symbol.asyncDispose]: () => trilium.close() });
}

export const WRITABLE = { UPDATING_DISABLED: "false" };

export function mainJobCases(test) {
  test("works in notes over stdio", async (program) => {
    await using trilium = await standIn();
    await using mcp = await connectStdio(program, triliumEnv(trilium, WRITABLE));
    const noteId = await workInNotes(mcp, trilium);
    await mcp.ok("search_and_replace_note", {
      noteId,
      expectedHash: (await mcp.ok("get_note", { noteId })).json.contentHash,
      searchPattern: "J(un)e",
      replacePattern: "July",
      useRegex: true,
    });
    assert.match(await trilium.content(noteId), /in July/);
  });

  test("works in notes over HTTP, with no token or note text in the log", async (program) => {
    await using trilium = await standIn();
    await using server = await spawnHttp(program, { env: triliumEnv(trilium, { ...WRITABLE, MCP_CLIENT_ID: "desk" }) });
    await using mcp = await connectHttp(server.url);
    const noteId = await workInNotes(mcp, trilium);
    await mcp.fails("edit_note", { noteId, edits: [{ find: "quokkaberry jam", replace: "" }] }, /quokkaberry/);
    assert.equal(server.output.stderr, `trilium-mcp: Serving MCP on ${server.url} for desk\n`);
    assert.equal(server.output.stdout, "");
  });

  test("only reads under default settings", async (program) => {
    await using trilium = await standIn();
    await using mcp = await connectStdio(program, triliumEnv(trilium));
    assert.deepEqual((await mcp.tools()).filter((tool) => !tool.annotations.readOnlyHint), []);
    await mcp.fails("create_note", { parentNoteId: "root", title: "x", content: "" }, /UPDATING_DISABLED/);
  });

  test("starts while Trilium is down, and a call says so", async (program) => {
    const trilium = await standIn();
    await trilium.close();
    await using mcp = await connectStdio(program, triliumEnv(trilium));
    await mcp.fails("get_note", { noteId: "root" }, /Cannot reach Trilium.*TRILIUM_URL/);
  });

  test("serves SilverBullet with sb-mcp's short flags", async (program) => {
    await using space = await openSilverBullet();
    await space.put("e2e/Plan.md", "Paint the shed");
    const flags = ["--backend", "silverbullet", "-u", space.url, "-t", space.token, "-p", "e2e"];
    await using mcp = await connectStdio({ ...program, command: [...program.command, ...flags] });
    assert.match((await mcp.ok("sb_read_page", { page: "Plan" })).text, /Paint the shed/);
  });

  test("uploads from FILES_DIR, and from nowhere else", async (program) => {
    await using trilium = await standIn();
    using outer = tempDir();
    const folder = join(outer.path, "files");
    await Deno.mkdir(folder);
    await Deno.writeTextFile(join(folder, "in.txt"), "inside");
    await Deno.writeTextFile(join(outer.path, "out.txt"), "outside");
    await using mcp = await connectStdio(program, triliumEnv(trilium, { ...WRITABLE, FILES_DIR: folder }));
    const upload = { ownerId: await trilium.sandbox(), title: "in.txt", mime: "text/plain" };
    await mcp.ok("create_attachment", { ...upload, path: "in.txt" });
    await mcp.fails("create_attachment", { ...upload, path: "../out.txt" }, /FILES_DIR/);
    const attachments = await trilium.etapi("GET", `notes/${upload.ownerId}/attachments`);
    assert.equal(attachments.length, 1);
    assert.equal(await trilium.etapi("GET", `attachments/${attachments[0].attachmentId}/content`), "inside");
  });

  test("clips a page from loopback", async (program) => {
    const paragraph = `<p>${"Tomatoes want sun, water and patience, in that order. ".repeat(12)}</p>`;
    const html = `<title>Growing tomatoes</title><nav>Menu</nav><article>${paragraph.repeat(3)}</article>`;
    await using site = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response(html, { headers: { "content-type": "text/html" } }),
    );
    const host = `127.0.0.1:${site.addr.port}`;
    await using trilium = await standIn();
    await using mcp = await connectStdio(program, triliumEnv(trilium, { ...WRITABLE, CLIP_ALLOWED_HOSTS: host }));
    const parentNoteId = await trilium.sandbox();
    await mcp.ok("clip_url", { url: `http://${host}/tomatoes`, parentNoteId });
    const [noteId] = (await trilium.etapi("GET", `notes/${parentNoteId}`)).childNoteIds;
    assert.equal((await trilium.etapi("GET", `notes/${noteId}`)).title, "Growing tomatoes");
    assert.match(await trilium.content(noteId), /Tomatoes want sun/);
    // Only the server worker is left. A thread that ends meanwhile has no name to read.
    const threads = `/proc/${mcp.pid}/task`;
    const nameOf = (id) => Deno.readTextFile(`${threads}/${id}/comm`).catch(() => "");
    const workers = async () =>
      (await Promise.all(readdirSync(threads).map(nameOf))).filter((name) => /^worker/.test(name));
    if (Deno.build.os === "linux") await until(async () => (await workers()).length === 1);
  });
}
