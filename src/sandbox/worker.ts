// The one way to start a worker. It runs one of the program's entry files, in a role.
import { UserError } from "../lib/errors.ts";
import { type Handler, handleRequests, type Port, type Send, sendRequests } from "./channel.ts";

export type Role = "server" | "doctor" | "history" | "online-job" | "offline-job";

/** The files that the launcher, the workers with the tokens, and the jobs' workers start from. */
export type Entries = Record<"main" | "server" | "jobs", URL>;

/** Whatever is not listed is denied. Deno refuses to give a worker more than its parent has. */
export interface WorkerPermissions {
  net?: "inherit" | string[];
  read?: string[];
  write?: string[];
}

export interface RunningWorker<Request, Response> {
  send: Send<Request, Response>;
  isRunning(): boolean;
  /** Fails the requests that are still waiting, with `reason`. It cannot interrupt synchronous code. */
  stop(reason?: string): void;
}

const NO_PERMISSIONS = { net: [], read: [], write: [], env: false, run: false, ffi: false, sys: false, import: false };

/** Checks a permission of this thread without prompting. */
export function granted(permission: Deno.PermissionDescriptor): boolean {
  return Deno.permissions.querySync(permission).state === "granted";
}

export function startWorker<Request, Response>(
  entry: URL,
  role: Role,
  permissions: WorkerPermissions,
): RunningWorker<Request, Response> {
  // A worker loads its modules with its parent's permissions.
  const source = new URL(".", entry);
  if (source.protocol === "file:" && !granted({ name: "read", path: source })) {
    throw new UserError(`Deno does not allow reading ${source}, which the workers start from. Add it to --allow-read.`);
  }
  const deno = { permissions: { ...NO_PERMISSIONS, ...permissions } };
  const worker = new Worker(entry, { type: "module", name: role, deno });
  // A message sent before the worker listens would be lost, so the worker's first message says that it is ready.
  const ready = new Promise((resolve) => worker.addEventListener("message", resolve, { once: true }));
  const send = sendRequests<Request, Response>(worker);

  const stopped = new AbortController();
  const stop = (reason: string = `the ${role} worker was stopped`): void => {
    stopped.abort(new UserError(reason));
    worker.terminate();
  };
  worker.onerror = (event) => {
    // Otherwise the error would end this thread too.
    event.preventDefault();
    stop(`the ${role} worker stopped unexpectedly (${event.message.slice(0, 200)})`);
  };
  return {
    send: (request, signal) => unlessAborted(ready.then(() => send(request, signal)), stopped.signal),
    isRunning: () => !stopped.signal.aborted,
    stop,
  };
}

/** The worker's side of `startWorker`. With `once`, the worker ends after its first response. */
export function serveParent<Request, Response>(handle: Handler<Request, Response>, { once = false } = {}): void {
  const parent = self as unknown as Port;
  // It closes itself because, in the bundle, `terminate` would leave its thread and 22 MB behind.
  handleRequests(parent, handle, once ? () => self.close() : undefined);
  parent.postMessage("ready", []);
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
