import { connectClipper } from "../../src/clipper/client.ts";
import { connectSandbox } from "../../src/sandbox/client.ts";
import { serveSandbox } from "../../src/sandbox/host.ts";

const JOB_MAIN = new URL("../../src/job_main.ts", import.meta.url);

/** The clipper with its real workers, but without a Trilium: `using clipper = openClipper([site.host])`. */
export function openClipper(allowedHosts, { timeoutMs = 30_000, entry = JOB_MAIN } = {}) {
  const { port1, port2 } = new MessageChannel();
  const host = serveSandbox(port1, { entry, allowedHosts });
  const clipper = connectClipper(connectSandbox(port2), allowedHosts, timeoutMs);
  return {
    clip: (url, signal = new AbortController().signal) => clipper.clip(url, signal),
    namedImages: (urls) => clipper.namedImages(urls, new AbortController().signal),
    [Symbol.dispose]() {
      host.close();
      port2.close();
    },
  };
}
