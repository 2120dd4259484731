import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../../scripts/deno.ts";
import { hold, run, SOURCE, spawn, spawnHttp, triliumEnv } from "../support/process.ts";
import { standIn, WRITABLE } from "./cases/main_job.ts";

/** Outside the lock file, all of which Deno downloads before the server's first start. */
const outsider = (module) => ({ command: [Deno.execPath(), "run", "-q", "--no-config", "--no-lock", "-A", module] });

/** The 1.x client does not tell which revision it has negotiated. */
const CLIENTS = {
  "the 1.x client": { major: 1 },
  "the 2.x client pinned to 2025": { major: 2, mode: "legacy", revision: "2025-11-25" },
  "the 2.x client pinned to 2026": { major: 2, mode: { pin: "2026-07-28" }, revision: "2026-07-28" },
  "the 2.x client that probes": { major: 2, mode: "auto", revision: "2026-07-28" },
};

for (const [name, { major, mode, revision }] of Object.entries(CLIENTS)) {
  for (const transport of ["stdio", "HTTP"]) {
    Deno.test(`${name} lists, reads a resource, writes with progress and cancels over ${transport}`, async () => {
      await using trilium = await standIn();
      const noteIds = await Promise.all(["a", "b", "c"].map((title) => trilium.note("root", title)));
      const shownId = await trilium.note("root", "Oolong", "<p>Rolled</p>");
      const hiddenId = await trilium.note("root", "Oolong secret", "<p>secret</p>");
      await trilium.label(hiddenId, "excludeFromLlm");
      const held = hold(trilium.standIn, ({ url }) => url.includes("heldNote"));
      const env = triliumEnv(trilium, WRITABLE);
      await using server = transport === "HTTP" ? await spawnHttp(SOURCE, { args: ["--no-auth"], env }) : undefined;
      const [command, ...args] = SOURCE.command;
      const stdio = { command, args, env: { ...env, DENO_DIR: Deno.env.get("DENO_DIR") } };
      await using client = spawn(outsider(join(ROOT, "tests/e2e/fixtures/sdk_client.ts")), {
        args: [JSON.stringify({ major, mode, noteIds, hiddenId, url: server?.url, stdio })],
      });
      await client.waitFor(() => held.arrived);
      await client.write("cancel");
      await client.waitFor(() => held.closed);
      await client.closeInput();

      const { code, stdout, stderr } = await client.exited;
      assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
      const seen = JSON.parse(stdout);
      assert.equal(seen.revision, revision);
      assert.match(seen.instructions, /Trilium/);
      assert.ok(seen.tools.includes("edit_note"));
      assert.equal(seen.prompts.length, 3);
      assert.match(seen.prompt, /list_tasks/);
      assert.ok(seen.resources.some(({ uri }) => uri === `trilium://note/${shownId}`));
      assert.deepEqual(seen.completed, [`Oolong-${shownId}`]);
      assert.match(seen.read[0], /^Rolled$/m);
      assert.doesNotMatch(stdout, /secret/);
      assert.deepEqual([...new Set(seen.progress.map(({ total }) => total))], [3]);
      assert.equal((await trilium.etapi("GET", `notes/${noteIds[2]}`)).attributes[0].name, "done");
    });
  }
}

// The suite's other scenarios need its fixture tools, resources and prompts.
const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": ["server-stateless", "http-header-validation", "tools-list", "dns-rebinding-protection"],
};
/** The checks that call the fixture tool `test_missing_capability`. */
const NEED_A_FIXTURE = ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"];

Deno.test("passes the conformance scenarios for a server of tools", async (t) => {
  await using trilium = await standIn();
  await using server = await spawnHttp(SOURCE, { args: ["--no-auth"], env: triliumEnv(trilium) });
  const suite = outsider("npm:@modelcontextprotocol/conformance@0.2.0-alpha.12");
  for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      await t.step(`${revision} ${scenario}`, async () => {
        const { stdout, stderr } = await run(suite, {
          args: ["server", "--url", server.url, "--scenario", scenario, "--spec-version", revision],
        });
        const expected = scenario === "server-stateless" ? NEED_A_FIXTURE : [];
        assert.match(stdout, new RegExp(`Passed: [1-9]\\d*/\\d+, ${expected.length} failed`), stdout + stderr);
        for (const check of expected) assert.match(stdout, new RegExp(`${check}.*FAILURE`));
      });
    }
  }
});
