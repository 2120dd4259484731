import { connectClipper } from "../clipper/client.ts";
import { UserError } from "../lib/errors.ts";
import { framesOf, log } from "../lib/log.ts";
import type { Settings } from "../lib/settings.ts";
import { createApp } from "../tools/app.ts";

interface Start {
  settings: Settings;
  clipper: MessagePort;
}

export type ToCore = Start | "stop";

export type FromCore = "ready" | { exitCode: number };

/** The worker that holds the tokens and speaks MCP. */
export function runCore(): void {
  const scope = self as unknown as Worker;
  const stop = Promise.withResolvers<void>();
  scope.onmessage = async ({ data }: MessageEvent<ToCore>) => {
    if (data === "stop") return stop.resolve();
    const exitCode = await serve(data, stop.promise).then(() => 0, (error) => {
      log(error instanceof UserError ? error.message : `The server could not run: ${error}`);
      return 1;
    });
    scope.postMessage({ exitCode } satisfies FromCore);
  };
  // A fault in background work must not cut a running write short.
  self.addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    log(`Background work failed with ${describe(event.reason)}`);
  });
  scope.postMessage("ready" satisfies FromCore);
}

async function serve({ settings, clipper }: Start, stop: Promise<void>): Promise<void> {
  const app = createApp(settings, connectClipper(clipper, settings.clipAllowedHosts, settings.trilium?.timeoutMs));
  if (settings.http) await (await import("./http.ts")).serveHttp(app, settings.http, stop);
  else await (await import("./stdio.ts")).serveStdio(app, stop);
}

function describe(error: unknown): string {
  return error instanceof Error ? `${error.name} ${framesOf(error)[0]}` : typeof error;
}
