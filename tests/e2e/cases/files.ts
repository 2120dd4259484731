import assert from "node:assert/strict";
import { docx, paragraph, pdf } from "../../support/documents.ts";
import { picture, seen } from "../../support/pictures.ts";
import { tempDir, triliumEnv } from "../../support/process.ts";
import { connectStdio, standIn, WRITABLE } from "./main_job.ts";

export function fileCases(test) {
  test("reads documents and pictures in workers that have no permission", async (program) => {
    await using trilium = await standIn();
    await using mcp = await connectStdio(program, triliumEnv(trilium));
    const read = async (bytes, args) => {
      const noteId = await trilium.note("root", "File", bytes, { type: "file", mime: "application/octet-stream" });
      return await mcp.ok("read_note", { noteId, ...args });
    };
    const page = await read(pdf([["Quince"]]), { page: 1 });
    assert.deepEqual([page.body, seen(page.content[1]).height], ["[page 1]\nQuince", 2000]);
    assert.equal((await read(docx(paragraph("Plum")))).body, "Plum");
    assert.equal((await read(Uint8Array.fromHex("fffe4b00e40073006500"))).body, "Käse");
    assert.equal(seen((await read(picture(4000, 2, () => [255, 0, 0]))).content[1]).width, 2000);
  });

  test("computes a formula, and imports a file with front matter", async (program) => {
    await using trilium = await standIn();
    using files = tempDir();
    Deno.writeTextFileSync(`${files.path}/Tea.md`, "---\nyear: 2026\n---\nAssam");
    await using mcp = await connectStdio(program, triliumEnv(trilium, { ...WRITABLE, FILES_DIR: files.path }));
    const sheet = { parentNoteId: "root", title: "Sheet", noteType: "spreadsheet", content: "| 6 | =A1*7 |" };
    assert.match(await trilium.content((await mcp.ok("create_note", sheet)).json.note.noteId), /"v":42/);
    const { noteId } = (await mcp.ok("import_files", { parentNoteId: "root", path: "Tea.md" })).fields;
    assert.match((await mcp.ok("read_note", { noteId })).text, /#year=2026[^]*Assam/);
  });
}
