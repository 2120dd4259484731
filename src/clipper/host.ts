import { hostAndPort, namedOnly, PUBLIC, reachOf } from "./allowed_hosts.ts";
import type { Assignment, Job, Order, Outcome, Report, Role } from "./messages.ts";

interface Running {
  worker: Worker;
  /** A message sent before the worker's module listens would be lost. */
  ready: Promise<void>;
  /** Its role and permissions, if another clip that needs the same may have it next. */
  kind: string | undefined;
  busy: boolean;
}

/**
 * Deno never frees some 70 KB of each worker that has opened a socket, so a fetching worker waits this long for the next
 * clip. It keeps nothing from one job to the next. An extracting worker, which runs third-party code, is never used again.
 */
const SPARE_MS = 10_000;

/** The launcher's side: starts each clip worker with its own permissions, and relays between it and the core. */
export function serveClipper(
  port: MessagePort,
  { entry, allowedHosts }: { entry: URL; allowedHosts: string[] },
): { close(): void } {
  const hostsFor: Record<Role, string[]> = { fetch: allowedHosts, named: namedOnly(allowedHosts), extract: [] };
  const running = new Map<number, Running>();

  const report = (id: number, outcome: Outcome): void =>
    port.postMessage({ worker: id, outcome } satisfies Report, "transfer" in outcome ? outcome.transfer : []);

  let spare: { running: Running; timer: ReturnType<typeof setTimeout> } | undefined;
  const takeSpare = (): Running | undefined => {
    const taken = spare;
    clearTimeout(taken?.timer);
    spare = undefined;
    return taken?.running;
  };
  const dropSpare = (): void => takeSpare()?.worker.terminate();

  const start = (id: number, role: Role, job: Job): Running => {
    const net = netPermission(hostsFor[role], job);
    const kind = role === "extract" ? undefined : JSON.stringify([role, net]);
    const reused = kind && spare?.running.kind === kind ? takeSpare() : undefined;
    const none = { env: false, read: false, write: false, run: false, ffi: false, sys: false, import: false };
    const worker = reused?.worker ??
      new Worker(entry, { type: "module", name: `clip-${role}`, deno: { permissions: { ...none, net } } });
    const { promise, resolve } = Promise.withResolvers<void>();
    const started: Running = { worker, ready: reused?.ready ?? promise, kind, busy: true };
    worker.onmessage = ({ data }: MessageEvent<Outcome | "ready">) => {
      if (data === "ready") return resolve();
      started.busy = false;
      report(id, data);
    };
    worker.onerror = (event) => {
      // Left alone, the error would end the launcher too.
      event.preventDefault();
      started.kind = undefined;
      report(id, { error: `The clipper stopped unexpectedly (${event.message.slice(0, 200)}).` });
    };
    running.set(id, started);
    return started;
  };

  const stop = (id: number): void => {
    const stopped = running.get(id);
    running.delete(id);
    if (!stopped?.kind || stopped.busy) return stopped?.worker.terminate();
    dropSpare();
    spare = { running: stopped, timer: setTimeout(dropSpare, SPARE_MS) };
  };

  port.onmessage = async ({ data: order }: MessageEvent<Order>) => {
    if ("stop" in order) return stop(order.worker);
    try {
      const assigned = running.get(order.worker) ?? start(order.worker, order.role, order.job);
      assigned.busy = true;
      await assigned.ready;
      assigned.worker.postMessage({ job: order.job, allowedHosts: hostsFor[order.role] } satisfies Assignment);
    } catch (error) {
      report(order.worker, { error: `The clipper could not start (${(error as Error).message}).` });
    }
  };

  return {
    close(): void {
      for (const id of running.keys()) stop(id);
      dropSpare();
      port.close();
    },
  };
}

/**
 * Deno cannot say "any public address", so under `public` the worker has the launcher's own reach. Asking for more than
 * the launcher has would throw, and its list cannot be read. So of an entry that is wider than the launcher's, the worker
 * gets the usual ports and the addresses of its first job, where the launcher has those.
 */
function netPermission(hosts: string[], { input }: Job): "inherit" | string[] {
  if (hosts.includes(PUBLIC)) return "inherit";
  const granted = (host: string): boolean => Deno.permissions.querySync({ name: "net", host }).state === "granted";
  const urls = ("urls" in input ? input.urls : [input.url]).flatMap((url) => URL.parse(url) ?? []);
  return hosts.flatMap((host) => {
    if (granted(host)) return [host];
    const asked = urls.filter((url) => reachOf(url, [host]) !== "none").map(hostAndPort);
    return [...asked, ...(/:\d+$/.test(host) ? [] : [`${host}:80`, `${host}:443`])].filter(granted);
  });
}
