import { KNOWN_CLIENT_HOSTS } from "../lib/known_clients.ts";
import { hostAndPort, namedOnly, PUBLIC, reachOf } from "./allowed_hosts.ts";
import { handleRequests } from "./channel.ts";
import { type JobAssignment, type JobRequest, type Network, TIMED_OUT } from "./job.ts";
import { granted, type RunningWorker, startWorker } from "./worker.ts";

type JobWorker = RunningWorker<JobAssignment, unknown>;

/** A job keeps its own time limit. A worker that is still silent this much later is stopped. */
const GRACE_MS = 10_000;
/** Deno leaks about 70 KB for each worker that has opened a socket, so the last online worker waits for another job. */
const IDLE_MS = 10_000;

type HostOptions = { entry: URL; allowedHosts: string[] };

/** The launcher's side: runs each job that the server worker asks for in a worker with only that job's permissions. */
export function serveSandbox(port: MessagePort, { entry, allowedHosts }: HostOptions): { close(): void } {
  const hostsFor: Record<Network, string[]> = {
    "none": [],
    "allowed-hosts": allowedHosts,
    "named-hosts": namedOnly(allowedHosts),
    "known-clients": KNOWN_CLIENT_HOSTS,
  };
  const busy = new Set<JobWorker>();
  let idle: { worker: JobWorker; net: string; timer: ReturnType<typeof setTimeout> } | undefined;

  function takeIdle(): JobWorker | undefined {
    const taken = idle;
    idle = undefined;
    clearTimeout(taken?.timer);
    return taken?.worker;
  }

  function keepIdle(worker: JobWorker, net: string): void {
    takeIdle()?.stop();
    idle = { worker, net, timer: setTimeout(() => takeIdle()?.stop(), IDLE_MS) };
  }

  handleRequests(port, async (request: JobRequest, signal) => {
    const hosts = hostsFor[request.network];
    const net = netPermission(hosts, request.urls);
    const online = request.network !== "none";
    const worker: JobWorker = online && idle?.net === JSON.stringify(net)
      ? takeIdle()!
      : startWorker(entry, online ? "online-job" : "offline-job", { net });
    const timer = setTimeout(() => worker.stop(TIMED_OUT), request.timeoutMs + GRACE_MS);
    busy.add(worker);
    try {
      return await worker.send({ ...request, allowedHosts: hosts }, signal);
    } finally {
      clearTimeout(timer);
      busy.delete(worker);
      // An offline worker ends by itself.
      if (online && worker.isRunning()) keepIdle(worker, JSON.stringify(net));
    }
  });
  port.start();

  return {
    close(): void {
      for (const worker of [...busy, takeIdle()]) worker?.stop();
      port.close();
    },
  };
}

/**
 * Deno cannot express "any public address", so under `public` the worker inherits the launcher's permission. Asking for
 * more than the launcher has would throw, and its list cannot be read. So an entry that the launcher lacks is narrowed
 * to the job's own addresses and ports 80 and 443, as far as the launcher has those.
 */
function netPermission(hosts: string[], addresses: string[]): "inherit" | string[] {
  if (hosts.includes(PUBLIC)) return "inherit";
  const isGranted = (host: string): boolean => granted({ name: "net", host });
  const urls = addresses.flatMap((address) => URL.parse(address) ?? []);
  return hosts.flatMap((host) => {
    if (isGranted(host)) return [host];
    const requested = urls.filter((url) => reachOf(url, [host]) !== "none").map(hostAndPort);
    const usualPorts = /:\d+$/.test(host) ? [] : [`${host}:80`, `${host}:443`];
    return [...requested, ...usualPorts].filter(isGranted);
  });
}
