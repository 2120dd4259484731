import assert from "node:assert/strict";
import { connectSandbox } from "../../../src/sandbox/client.ts";
import { serveSandbox } from "../../../src/sandbox/host.ts";
import { JOBS } from "../../support/sample_jobs.ts";

function openSandbox() {
  const { port1, port2 } = new MessageChannel();
  const entry = new URL("../../support/sample_jobs.ts", import.meta.url);
  const host = serveSandbox(port1, { entry, allowedHosts: [] });
  const sandbox = connectSandbox(port2);
  return {
    run: (job, input, { ms = 600_000, signal = new AbortController().signal } = {}) =>
      sandbox.run(job, input, { signal, budget: { ms } }),
    [Symbol.dispose]() {
      host.close();
      port2.close();
    },
  };
}

Deno.test("bytes are moved to a job and back, but part of a buffer is copied", async () => {
  using sandbox = openSandbox();
  const whole = Uint8Array.of(1, 2, 3);
  const part = Uint8Array.of(1, 2, 3).subarray(1);
  assert.deepEqual([...(await sandbox.run(JOBS.reverse, { bytes: whole })).get("bytes")], [3, 2, 1]);
  assert.deepEqual([...(await sandbox.run(JOBS.reverse, { bytes: part })).get("bytes")], [3, 2]);
  assert.deepEqual([whole.length, [...part]], [0, [2, 3]]);
});

Deno.test("an endless loop ends at the time limit, before or after an await", async () => {
  using sandbox = openSandbox();
  for (const job of [JOBS.spin, JOBS.spinLater]) await assert.rejects(sandbox.run(job, 0, { ms: 50 }), /took longer/);
});

Deno.test("jobs wait for their turn, and a cancelled one gives its turn up", async () => {
  using sandbox = openSandbox();
  const cancelled = sandbox.run(JOBS.wait, 600_000, { signal: AbortSignal.timeout(100) });
  const others = Promise.all([sandbox.run(JOBS.wait, 200), sandbox.run(JOBS.wait, 0)]);
  await assert.rejects(cancelled, { name: "TimeoutError" });
  const [[, firstEnded], [secondStarted]] = await others;
  assert.ok(secondStarted >= firstEnded);
});

Deno.test("a job that is declared without network access does not run in a worker that has it", async () => {
  using sandbox = openSandbox();
  await assert.rejects(sandbox.run({ ...JOBS.wait, network: "allowed-hosts" }, 0), /has no job wait/);
});
