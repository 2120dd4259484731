import vm from "node:vm";
import { UserError } from "../lib/errors.ts";
import { type Job, type JobAssignment, TIMED_OUT } from "./job.ts";
import { serveParent } from "./worker.ts";

/** The main function of a job's worker. An offline worker has parsed untrusted bytes, so it is never used twice. */
export function runJobs(role: "online-job" | "offline-job", jobs: Job<never, unknown>[]): void {
  const offline = role === "offline-job";
  serveParent(async ({ name, input, timeoutMs, allowedHosts }: JobAssignment, cancelled) => {
    const job = jobs.find((job) => job.name === name && (job.network === "none") === offline);
    if (!job) throw new Error(`The ${role} worker has no job ${name}`);
    const run = await job.load();
    const deadline = performance.now() + timeoutMs;
    const withTimeLimit = <T>(work: () => T): T => runUntil(deadline, work);
    const signal = AbortSignal.any([cancelled, AbortSignal.timeout(timeoutMs)]);
    const start = (): unknown => run(input as never, { signal, allowedHosts, withTimeLimit });
    return await (offline ? withTimeLimit(start) : start());
  }, { once: offline });
}

/** A `node:vm` timeout is the only thing that interrupts a running loop or regular expression. */
function runUntil<T>(deadline: number, work: () => T): T {
  try {
    return vm.runInNewContext("work()", { work }, { timeout: Math.max(1, Math.ceil(deadline - performance.now())) });
  } catch (error) {
    throw (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new UserError(TIMED_OUT) : error;
  }
}
