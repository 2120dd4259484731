import assert from "node:assert/strict";
import { standIn } from "../e2e/cases/main_job.ts";
import { register, serveWeb, Visitor } from "../support/oauth.ts";
import { spawn } from "../support/process.ts";

const SUITE = "npm:@modelcontextprotocol/conformance@0.2.0-alpha.12";

Deno.test("the conformance suite's authorization scenarios pass", async () => {
  await using trilium = await standIn();
  await using site = await serveWeb({ trilium });
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const port = `${probe.addr.port}`;
  probe.close();
  const { client_id } = await register(site, { redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  await using suite = spawn({ command: [Deno.execPath(), "run", "--allow-all", "--no-config", SUITE] }, {
    args: [
      "authorization",
      `--url=${site.origin}`,
      `--client-id=${client_id}`,
      `--resource=${site.origin}/mcp`,
      "-p",
      port,
    ],
  });
  const [address] = await suite.waitFor(() => /http:\S+\/authorize\?\S+(?=\s)/.exec(suite.output.stdout));
  await (await fetch(await new Visitor(site).consent(address))).text();
  const { code, stdout, stderr } = await suite.exited;
  assert.equal(code, 0, stdout + stderr);
  assert.equal(stdout.match(/^✓ authorization-.* [1-9]\d* passed, 0 failed/gm)?.length, 2, stdout);
});
