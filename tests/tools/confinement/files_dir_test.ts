import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { connectStdio, WRITABLE } from "../../e2e/cases/main_job.ts";
import { connect, UPDATE } from "../../support/client.ts";
import { notebook, scratchFolder } from "../../support/notebook.ts";
import { MARKER, plant } from "../../support/planted.ts";
import { SOURCE, triliumEnv } from "../../support/process.ts";
import { readZip } from "../../support/trilium/zip.ts";

const SERVERS = {
  "in this process": (t, filesDir) => connect({ trilium: t.trilium, rights: UPDATE, filesDir }),
  "under the worker's permissions": (t, FILES_DIR) =>
    connectStdio(SOURCE, triliumEnv(t.trilium, { ...WRITABLE, FILES_DIR })),
};

for (const [where, serve] of Object.entries(SERVERS)) {
  // Making a symbolic link needs a privilege on Windows.
  Deno.test(`FILES_DIR cannot be left, ${where}`, { ignore: Deno.build.os === "windows" }, async () => {
    await using t = await notebook();
    await using scratch = await scratchFolder();
    const [files, beside] = [join(scratch.path, "files"), join(scratch.path, "files-private")];
    const secret = join(beside, "secret.txt");
    await Deno.mkdir(join(files, "sub"), { recursive: true });
    await Deno.mkdir(beside);
    await Deno.writeTextFile(secret, MARKER);
    await Deno.writeTextFile(join(files, "sub", "..mine.txt"), "mine");
    await Deno.symlink(secret, join(files, "link.txt"));
    await Deno.symlink(beside, join(files, "door"));
    await using mcp = await serve(t, files);

    const { attachmentId } = await plant(t, t.box, "own");
    const code = await t.note("Code", "", { type: "code", mime: "text/plain" });
    const uploads = {
      create_note: { parentNoteId: t.box, title: "New", noteType: "file" },
      create_attachment: { ownerId: code },
      update_note_content: { noteId: code },
      update_attachment_content: { attachmentId },
    };
    const taking = (await mcp.tools()).filter(({ inputSchema }) => inputSchema.properties?.path);
    const all = { ...uploads, import_files: { parentNoteId: t.box }, export_note: { noteId: code } };
    assert.deepEqual(taking.map(({ name }) => name).sort(), Object.keys(all).sort());
    for (const [name, args] of Object.entries(all)) {
      for (
        const path of [secret, "../files-private/secret.txt", "sub/../../files-private/secret.txt", "../none", ".."]
      ) {
        await mcp.fails(name, { ...args, path }, /outside FILES_DIR/);
      }
      for (const path of ["link.txt", "door/secret.txt", join(files, "door", "none")]) {
        await mcp.fails(name, { ...args, path }, /symbolic link/);
      }
      if (!(name in uploads)) continue;
      await mcp.fails(name, { ...args, path: "door/../files-private/secret.txt" }, /no such file/);
      await mcp.fails(name, { ...args, path: "sub" }, /not a file/);
      for (const path of ["sub/..mine.txt", join(files, "sub", "..mine.txt")]) await mcp.ok(name, { ...args, path });
    }
    assert.equal(await t.content(code), "mine");

    await Deno.writeTextFile(join(files, "Note.md"), "![](door/secret.png) ![](../files-private/secret.png)");
    await Deno.writeTextFile(join(beside, "secret.png"), MARKER);
    const { fields, body } = await mcp.ok("import_files", { parentNoteId: t.box, path: "." });
    assert.deepEqual([fields.notes, fields.files, fields.attachedPictures], ["1", "0", "0"]);
    assert.match(body, /door: a symbolic link\n- link.txt: a symbolic link/);
    await Deno.remove(join(beside, "secret.png"));

    const large = await t.note("../Large", new Uint8Array(randomBytes(5_500_000)), {
      type: "file",
      mime: "application/pdf",
    });
    await Deno.writeTextFile(join(files, "Large-export.zip"), "earlier");
    await Deno.symlink(join(beside, "new.zip"), join(files, "Large-export-2.zip"));
    const { path } = (await mcp.ok("export_note", { noteId: large })).json;
    assert.equal(path, join(files, "Large-export-3.zip"));
    assert.ok(readZip(await Deno.readFile(path)).has("!!!meta.json"));
    assert.equal(await Deno.readTextFile(join(files, "Large-export.zip")), "earlier");
    assert.deepEqual([...Deno.readDirSync(beside)].map(({ name }) => name), ["secret.txt"]);
  });
}

Deno.test("without FILES_DIR no path is read", async () => {
  await using t = await notebook();
  await using scratch = await scratchFolder();
  const path = join(scratch.path, "a.txt");
  await Deno.writeTextFile(path, MARKER);
  await t.fails("create_attachment", { ownerId: t.box, path }, /can set FILES_DIR/);
});
