import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { decodeText } from "../../../src/lib/decode.ts";

Deno.test("text reads the same in each encoding that it is saved in", async () => {
  const text = "name,city\nJosé,São Paulo\nZoë,Köln\n";
  const wide = Buffer.from(`\ufeff${text}`, "utf16le");
  const saved = [text, `\ufeff${text}`].map((each) => Buffer.from(each));
  for (const bytes of [...saved, Buffer.from(text, "latin1"), wide, wide.subarray(2), Buffer.from(wide).swap16()]) {
    assert.equal(await decodeText(bytes), text);
  }
  assert.equal(await decodeText(Uint8Array.fromHex("d0d5c3fb2cb3c7cad00ad5c5c8fd2cb1b1bea9")), "姓名,城市\n张三,北京");
  assert.ok((await decodeText(Buffer.from(`${"a,b\n".repeat(90_000)}naïve`))).endsWith("naïve"));
});

Deno.test("a declared charset counts before detection, and a BOM before both", async () => {
  assert.equal(await decodeText(Uint8Array.of(0xe9), "windows-1251"), "й");
  assert.equal(await decodeText(Buffer.from("\ufeffé"), "windows-1251"), "é");
  assert.equal(await decodeText(Buffer.from("é"), "no-such-charset"), "é");
});
