import { log } from "../lib/log.ts";
import type { Settings } from "../lib/settings.ts";
import type { FromCore, ToCore } from "../mcp/worker.ts";
import { corePermissions, startWorker } from "./permissions.ts";

/** Runs the server in its worker until it ends, and resolves to the exit code. */
export async function serve(settings: Settings, entry: URL): Promise<number> {
  const permissions = corePermissions(settings);
  const core = startWorker(entry, "core", permissions);
  // A message sent before the worker's module listens would be lost.
  const ready = Promise.withResolvers<void>();
  const post = (message: ToCore, transfer: Transferable[] = []): void => {
    ready.promise.then(() => core.postMessage(message, transfer));
  };
  const { port1, port2 } = new MessageChannel();
  post({ settings, clipper: port2 }, [port2]);

  const ended = Promise.withResolvers<number>();
  core.onmessage = ({ data }: MessageEvent<FromCore>) =>
    data === "ready" ? ready.resolve() : ended.resolve(data.exitCode);
  core.onerror = (event) => {
    event.preventDefault();
    log(`The server could not run: ${event.message}`);
    ended.resolve(1);
  };
  // A repeated signal does not hurry the end: wrappers pass on a signal that the terminal has sent already.
  for (const signal of ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"] as const) {
    Deno.addSignalListener(signal, () => post("stop"));
  }
  if (permissions.write.length < permissions.read.length) {
    log("Deno does not allow writing to FILES_DIR, so exports cannot be saved. Add it to --allow-write.");
  }

  const { serveClipper } = await import("../clipper/host.ts");
  serveClipper(port1, { entry, allowedHosts: settings.clipAllowedHosts });
  return await ended.promise;
}
