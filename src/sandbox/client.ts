import pLimit, { type LimitFunction } from "p-limit";
import { sendRequests } from "./channel.ts";
import type { Job, JobRequest } from "./job.ts";
import { unlessAborted } from "./worker.ts";

export interface RunOptions {
  signal: AbortSignal;
  /** The time limit. A job subtracts the time it ran, but not the time it waited, so several jobs can share one. */
  budget: { ms: number };
  /** For a job with network access: the addresses that it starts from. */
  urls?: string[];
}

export interface Sandbox {
  /** Byte arrays in `input` are moved to the worker. Fails with a `UserError` whose message is a clause. */
  run<Input, Output>(job: Job<Input, Output>, input: Input, options: RunOptions): Promise<Output>;
}

/** The server worker's side. It asks the launcher, because a worker cannot grant permissions that it lacks itself. */
export function connectSandbox(port: MessagePort): Sandbox {
  const send = sendRequests<JobRequest, unknown>(port);
  port.start();
  const queues = new Map<string, LimitFunction>();

  return {
    run<Input, Output>(job: Job<Input, Output>, input: Input, { signal, budget, urls = [] }: RunOptions) {
      const { name, network, concurrency } = job;
      if (!queues.has(name)) queues.set(name, pLimit(concurrency));
      const output = queues.get(name)!(async () => {
        signal.throwIfAborted();
        const started = performance.now();
        const output = await send({ name, network, input, urls, timeoutMs: Math.max(1, budget.ms) }, signal);
        budget.ms -= Math.round(performance.now() - started);
        return output as Output;
      });
      // A cancelled job releases its caller at once, but counts against `concurrency` until it has really ended.
      return unlessAborted(output, signal);
    },
  };
}
