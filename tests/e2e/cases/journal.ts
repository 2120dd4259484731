import assert from "node:assert/strict";
import { join } from "node:path";
import { run, tempDir, triliumEnv } from "../../support/process.ts";
import { openSilverBullet } from "../../support/silverbullet/mod.ts";
import { connectStdio, standIn, WRITABLE } from "./main_job.ts";

const idOf = ({ text }) => /op\d{9}/.exec(text)[0];

async function succeeds(program, env, ...args) {
  const { code, stdout, stderr } = await run(program, { args, env });
  assert.equal(code, 0, stderr);
  return stdout;
}

async function fails(program, env, args, pattern) {
  const { code, stdout, stderr } = await run(program, { args, env });
  assert.deepEqual([code, stdout], [1, ""]);
  assert.match(stderr, pattern);
}

export function journalCases(test) {
  test("log shows, and undo takes back, what a server that has ended did", async (program) => {
    await using trilium = await standIn();
    await using space = await openSilverBullet();
    using state = tempDir();
    // The owner's own settings need no switch.
    const env = triliumEnv(trilium, { MCP_STATE_DIR: state.path, SB_URL: space.url, SB_AUTH_TOKEN: space.token });
    const parentNoteId = await trilium.sandbox();
    const page = "Paint \x1b[2Jthe \x9b1mshed \u202enow";
    await space.put("log/Plan.md", page);
    let noteId, edit, deletion;
    {
      await using mcp = await connectStdio(program, { ...env, ...WRITABLE, DELETING_DISABLED: "false" });
      const created = await mcp.ok("create_note", { parentNoteId, title: "Beds\x9b2J", content: "Sow in May." });
      noteId = created.json.note.noteId;
      edit = idOf(await mcp.ok("edit_note", { noteId, edits: [{ find: "May", replace: "June" }] }));
      deletion = idOf(await mcp.ok("sb_delete_page", { page: "log/Plan" }));
    }

    const list = await succeeds(program, env, "log", "yesterday");
    assert.match(list, new RegExp(`^${deletion} [^]*^${edit} .* edit_note\\n  Beds.*${noteId}[^]*create_note`, "m"));
    assert.match(await succeeds(program, env, "log", edit), /^ +- ?Sow in May\.\n +\+ ?Sow in June\.$/m);
    const diff = await succeeds(program, env, "log", deletion);
    assert.match(diff, /Paint .*shed/);
    assert.doesNotMatch(list + diff, /[^\P{Cc}\n]|\u202e/u);

    assert.match(await succeeds(program, env, "undo", edit.toUpperCase()), new RegExp(`^Undone: .*${noteId}`));
    assert.equal(await trilium.content(noteId), "<p>Sow in May.</p>");
    await fails(program, env, ["undo", edit], /was undone already/);
    await succeeds(program, env, "undo", deletion);
    const restored = await fetch(`${space.url}/.fs/log/Plan.md`, {
      headers: { authorization: `Bearer ${space.token}`, "x-sync-mode": "true" },
    });
    assert.equal(await restored.text(), page);
    assert.match(
      await succeeds(program, env, "log"),
      new RegExp(`the owner \\| undo of ${edit}[^]*edit_note \\| undone`),
    );
    await fails(program, env, ["log", "op1"], /no operation "op1".*`trilium-mcp log` gives/);
  });

  test("log and undo say why there is no journal", async (program) => {
    using state = tempDir();
    const env = triliumEnv({ url: "http://127.0.0.1:1", token: "unused" }, { MCP_STATE_DIR: state.path });
    assert.match(await succeeds(program, env, "log"), /^No change is recorded in .*MCP_STATE_DIR/);
    await fails(program, { ...env, MCP_STATE_DIR: "none" }, ["log"], /MCP_STATE_DIR is none.*in memory/);
    await fails(program, env, ["undo"], /needs the id/);
    await fails(program, env, ["undo", "op1", "--read-only"], /--read-only forbids/);
    assert.deepEqual([...Deno.readDirSync(state.path)], []);

    // Only root can make a file for another user.
    if (Deno.uid() !== 0) return;
    Deno.writeTextFileSync(join(state.path, "journal.db"), "");
    Deno.chownSync(join(state.path, "journal.db"), 65532, 65532);
    await fails(program, env, ["log"], /another user's/);
    assert.deepEqual([...Deno.readDirSync(state.path)].map(({ name }) => name), ["journal.db"]);
  });
}
