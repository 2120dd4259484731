import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../scripts/deno.ts";
import { run, SOURCE, spawnHttp, triliumEnv } from "../support/process.ts";
import { standIn } from "./cases/main_job.ts";

/** Outside the lock file, all of which Deno downloads before the server's first start. */
const outsider = (module) => ({ command: [Deno.execPath(), "run", "-q", "--no-config", "--no-lock", "-A", module] });

Deno.test("a client that probes for the 2026 protocol falls back, on both transports", async () => {
  await using trilium = await standIn();
  await using server = await spawnHttp(SOURCE, { args: ["--no-auth"], env: triliumEnv(trilium) });
  const [command, ...args] = SOURCE.command;
  const cache = Deno.env.has("DENO_DIR") ? { DENO_DIR: Deno.env.get("DENO_DIR") } : {};
  for (const target of [{ url: server.url }, { stdio: { command, args, env: triliumEnv(trilium, cache) } }]) {
    const client = outsider(join(ROOT, "tests/e2e/fixtures/newer_client.ts"));
    const { code, stdout, stderr } = await run(client, { args: [JSON.stringify(target)] });
    assert.equal(code, 0, stderr);
    assert.deepEqual(JSON.parse(stdout), { revision: "2025-11-25", noteId: "root" });
  }
});

// The suite's other scenarios need its fixture tools, or capabilities other than tools.
Deno.test("passes the conformance scenarios for a server of tools", async (t) => {
  await using trilium = await standIn();
  await using server = await spawnHttp(SOURCE, { args: ["--no-auth"], env: triliumEnv(trilium) });
  for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
    await t.step(scenario, async () => {
      const suite = outsider("npm:@modelcontextprotocol/conformance@0.1.16");
      const { code, stdout, stderr } = await run(suite, {
        args: ["server", "--url", server.url, "--scenario", scenario],
      });
      assert.equal(code, 0, stdout + stderr);
      assert.match(stdout, /Passed: ([1-9])\/\1, 0 failed/);
    });
  }
});
