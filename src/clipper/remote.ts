import { UserError } from "../lib/errors.ts";
import type { Job, Jobs, Order, Outcome, Report, Role } from "./messages.ts";

/** A worker keeps its own time limit. This much longer, it is taken for lost. */
const GRACE_MS = 10_000;

export interface RemoteWorker extends Disposable {
  run<Name extends keyof Jobs>(
    name: Name,
    input: Jobs[Name]["input"],
    timeoutMs: number,
  ): Promise<Jobs[Name]["output"]>;
}

/** Settles as `work` does, or rejects as soon as `signal` aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Gives the core handles on workers that the launcher owns. */
export function remoteWorkers(port: MessagePort): (role: Role) => RemoteWorker {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  port.onmessage = ({ data }: MessageEvent<Report>) => waiting.get(data.worker)?.(data.outcome);
  const send = (order: Order): void => port.postMessage(order);
  let lastId = 0;

  return (role) => {
    const worker = ++lastId;
    return {
      async run(name, input, timeoutMs) {
        const { promise, resolve } = Promise.withResolvers<Outcome>();
        const timer = setTimeout(resolve, timeoutMs + GRACE_MS, { error: "The clipper did not answer in time." });
        waiting.set(worker, resolve);
        send({ worker, role, job: { name, input, timeoutMs } as Job });
        const outcome = await promise;
        clearTimeout(timer);
        waiting.delete(worker);
        if ("error" in outcome) throw new UserError(outcome.error);
        return outcome.output as Jobs[typeof name]["output"];
      },
      [Symbol.dispose](): void {
        waiting.get(worker)?.({ error: "The clip was stopped." });
        send({ worker, stop: true });
      },
    };
  };
}
