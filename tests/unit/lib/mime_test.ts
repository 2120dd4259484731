import assert from "node:assert/strict";
import { mimeOfFile } from "../../../src/lib/mime.ts";

Deno.test("the first name with a known extension decides the type", async () => {
  assert.equal(await mimeOfFile(undefined, "scan.unknown", "Photo.JPG ", "a.png"), "image/jpeg");
  assert.equal(await mimeOfFile("notes.md"), "text/markdown");
  assert.match(await mimeOfFile("letter.docx"), /wordprocessingml/);
});

Deno.test("source code is not taken for video, nor a bare word for an extension", async () => {
  for (const name of ["main.ts", "lib.rs", "json", "a.constructor"]) assert.equal(await mimeOfFile(name), undefined);
});
