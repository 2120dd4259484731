// The HTTP interface under clients that stall, upload much at once, or read and edit a large note.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { MB } from "../src/lib/limits.ts";
import { connectHttp, HTTP_TOKEN, spawnHttp, toolCall } from "../tests/support/process.ts";
import { richText } from "./large_notes.ts";
import { atMost, delay, table, timed } from "./measure.ts";

export async function http({ notebook, source }) {
  const row = table("HTTP", "Clients", "Over after, s", "Slowest `/health`, ms", "Peak MB [600]");
  await using large = await notebook.scratch(richText(5 * MB));
  await using owner = await notebook.scratch();

  async function measure(name, load) {
    await using server = await spawnHttp(source, { env: source.envFor(notebook) });
    await using mcp = await connectHttp(server.url);
    let [isOver, slowest] = [false, 0];
    const ms = timed(() => load(mcp, new URL(server.url))).finally(() => isOver = true);
    for (; !isOver; await delay(20)) {
      slowest = Math.max(slowest, await timed(async () => (await fetch(new URL("/health", server.url))).text()));
    }
    const peakKb = /VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${server.pid}/status`))[1];
    row(name, await ms / 1000, slowest, atMost(600, peakKb / 1024));
  }

  await measure("300 declare 30 MB and stall, 200 of them without a token", (_, { port, hostname }) => {
    const stall = (token) =>
      new Promise((resolve) => {
        const head = `POST /mcp HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${30 * MB}`;
        connect(port, hostname).on("close", resolve).on("error", () => {}).resume().write(`${head}\r\n\r\n{`);
      });
    return Promise.all(Array.from({ length: 300 }, (_, index) => stall(index < 100 ? HTTP_TOKEN : "wrong")));
  });
  // Encoded beforehand, or this process would hold up its own requests to /health.
  const upload = { ownerId: owner.noteId, title: "a.bin", encoding: "base64", content: "AAEC".repeat(8 * MB) };
  const body = new Blob([JSON.stringify(toolCall(1, "create_attachment", upload))], { type: "application/json" });
  await measure("12 send 32 MB at once", (_, url) =>
    Promise.all(Array.from({ length: 12 }, async () => {
      const response = await fetch(url, { method: "POST", body, headers: { authorization: `Bearer ${HTTP_TOKEN}` } });
      assert.match(await response.text(), /attachmentId|busy with other large requests/);
    })));
  await measure("One reads a note of 5 MB", (mcp) => mcp.ok("read_note", { noteId: large.noteId }));
  await measure("One edits it", (mcp) => {
    return mcp.ok("edit_note", { noteId: large.noteId, edits: [{ find: "kettle whistles", replace: "kettle sings" }] });
  });
}
