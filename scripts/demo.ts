// deno task demo [flags]: the real server, on HTTP, in front of a stand-in for Trilium that holds sample notes.
import { print } from "../src/cli/output.ts";
import { SOURCE, spawn } from "../tests/support/process.ts";
import { openTrilium } from "../tests/support/trilium/backend.ts";
import { addSampleNotes } from "../tests/support/trilium/samples.ts";

const trilium = await openTrilium({ standIn: true });
const titles = Object.keys(await addSampleNotes(trilium));
const server = spawn(SOURCE, {
  args: ["--http", "--no-auth", ...Deno.args],
  env: { TRILIUM_URL: trilium.url, TRILIUM_TOKEN: trilium.token, UPDATING_DISABLED: "false" },
  cwd: Deno.cwd(),
});
for (const signal of ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"]) {
  Deno.addSignalListener(signal, () => server.signal("SIGTERM"));
}

const [url] = await server.waitFor(() => /http:\S+\/mcp/.exec(server.output.stderr)).catch(() => []);
if (url) {
  const search = { name: "search_notes", arguments: { search: "sourdough" } };
  print(`trilium-mcp is running on a stand-in for Trilium, not on a real one.
It holds ${titles.length} sample notes in memory. Changing them is allowed, and nothing is saved.

MCP endpoint (no token): ${url}

Connect Claude Code:
  claude mcp add --transport http trilium-demo ${url}

Or call a tool yourself:
  curl ${url} -H 'content-type: application/json' -H 'accept: application/json, text/event-stream' \\
    -d '${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: search })}'

For a client that starts the server itself, the stand-in is at:
  TRILIUM_URL=${trilium.url}
  TRILIUM_TOKEN=${trilium.token}

Ctrl+C stops it.`);
}
const { code, stdout, stderr } = await server.exited;
if (!url || code !== 0) print((stdout + stderr).trim());
await server[Symbol.asyncDispose]();
Deno.exit(code);
