import assert from "node:assert/strict";
import { LineReader } from "../../../src/mcp/stdio_lines.ts";
import { seeded } from "../../support/random.ts";

Deno.test("lines come out whole wherever the chunks are cut, and a long one does not harm the next", () => {
  const random = seeded(2);
  const encode = (text) => new TextEncoder().encode(text);
  for (let round = 0; round < 200; round++) {
    const lines = random.many(1, 6, () => random.many(0, 400, () => random.pick(["a", "é", "語", "🌱"])).join(""));
    const bytes = encode(lines.join("\n"));
    const reader = new LineReader(800);
    const seen = [];
    for (let at = 0; at < bytes.length;) seen.push(...reader.read(bytes.subarray(at, at += random.int(1, 90))));
    seen.push(reader.end());
    const kept = (line) => encode(line).length > 800 ? { head: line.slice(0, 256), tail: line.slice(-256) } : line;
    assert.deepEqual(seen, lines.map(kept));
  }
});
