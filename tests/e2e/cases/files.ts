import assert from "node:assert/strict";
import { docx, paragraph, pdf } from "../../support/documents.ts";
import { picture, seen } from "../../support/pictures.ts";
import { triliumEnv } from "../../support/process.ts";
import { connectStdio, standIn } from "./main_job.ts";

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
}
