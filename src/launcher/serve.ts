import { log } from "../lib/log.ts";
import type { Settings } from "../lib/settings.ts";
import type { ServerStart } from "../mcp/worker.ts";
import { serveSandbox } from "../sandbox/host.ts";
import { type Entries, startWorker } from "../sandbox/worker.ts";
import { serverPermissions } from "./permissions.ts";

/** Runs the server worker until it ends, and resolves to the exit code. */
export async function serve(settings: Settings, entries: Entries): Promise<number> {
  const permissions = serverPermissions(settings);
  const server = startWorker<ServerStart, number>(entries.server, "server", permissions);
  const { port1, port2 } = new MessageChannel();
  serveSandbox(port1, { entry: entries.jobs, allowedHosts: settings.clipAllowedHosts });

  // A second signal does not force an exit: wrappers such as npx repeat the signal that the terminal has sent.
  const stop = new AbortController();
  for (const signal of ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"] as const) {
    Deno.addSignalListener(signal, () => stop.abort());
  }
  if (permissions.write.length < permissions.read.length) {
    log("Deno does not allow writing to FILES_DIR, so exports cannot be saved. Add it to --allow-write.");
  }
  return await server.send({ settings, sandboxPort: port2 }, stop.signal);
}
