// A table of jobs for the sandbox's tests, and the entry that their workers start from.
import { defineJob } from "../../src/sandbox/job.ts";
import { runJobs } from "../../src/sandbox/runner.ts";

const job = (name, run) => defineJob({ name, network: "none", concurrency: 1, load: () => Promise.resolve(run) });

function spin() {
  while (true);
}

export const JOBS = {
  reverse: job("reverse", ({ bytes }) => new Map([["bytes", bytes.reverse()]])),
  spin: job("spin", spin),
  spinLater: job("spin-later", (_, { withTimeLimit }) => Promise.resolve().then(() => withTimeLimit(spin))),
  /** Waits `ms`, or until it is cancelled, and gives the times at which it started and ended. */
  wait: job("wait", async (ms, { signal }) => {
    const started = Date.now();
    await new Promise((resolve) => {
      setTimeout(resolve, ms);
      signal.addEventListener("abort", resolve);
    });
    return [started, Date.now()];
  }),
};

if (self.name?.endsWith("-job")) runJobs(self.name, Object.values(JOBS));
