import { UserError } from "../lib/errors.ts";
import type { Assignment, Outcome } from "./messages.ts";

interface WorkerScope {
  onmessage(event: MessageEvent<Assignment>): void;
  postMessage(message: Outcome | "ready", transfer?: ArrayBuffer[]): void;
}

/** Serves the launcher's jobs. Only the worker without any permission ever loads third-party code. */
export function runClipWorker(name: string): void {
  const scope = self as unknown as WorkerScope;
  scope.onmessage = async ({ data }) => {
    const outcome = await perform(name, data).catch((error: Error): Outcome => ({
      error: error instanceof UserError
        ? error.message
        : `The page could not be read (${String(error).slice(0, 200)}).`,
    }));
    scope.postMessage(outcome, "transfer" in outcome ? outcome.transfer : []);
    // It has one job. In the bundle, the launcher's `terminate` would leave its thread and 22 MB behind.
    if (name === "clip-extract") self.close();
  };
  scope.postMessage("ready");
}

async function perform(workerName: string, { job, allowedHosts }: Assignment): Promise<Outcome> {
  if (job.name === "article") {
    if (workerName !== "clip-extract") throw new Error(`${workerName} has network access and must not parse`);
    const { extractWithin } = await import("./extract/article.ts");
    return { output: extractWithin(job.input.html, job.input.url, job.timeoutMs), transfer: [] };
  }
  const rules = { allowedHosts, signal: AbortSignal.timeout(job.timeoutMs) };
  if (job.name === "page") {
    const { fetchPage } = await import("./fetch/page.ts");
    const page = await fetchPage(new URL(job.input.url), rules);
    return { output: page, transfer: "bytes" in page ? [page.bytes.buffer] : [] };
  }
  const { fetchImages } = await import("./fetch/images.ts");
  const fetched = await fetchImages(job.input.urls, { ...rules, referrer: job.input.referrer });
  return { output: fetched, transfer: [...fetched.images.values()].map((image) => image.bytes.buffer) };
}
