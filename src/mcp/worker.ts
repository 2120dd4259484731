import { UserError } from "../lib/errors.ts";
import { framesOf, log } from "../lib/log.ts";
import type { Settings } from "../lib/settings.ts";
import { connectSandbox } from "../sandbox/client.ts";
import { serveParent } from "../sandbox/worker.ts";
import { createApp } from "../tools/app.ts";
import { serveStdio } from "./stdio.ts";

export interface ServerStart {
  settings: Settings;
  /** Leads to the launcher, which runs sandboxed jobs. */
  sandboxPort: MessagePort;
}

/** The server worker, which holds the tokens and speaks MCP. It serves until cancelled, and answers with the exit code. */
export function runServer(): void {
  serveParent(async (start: ServerStart, signal) => {
    try {
      await serve(start, new Promise((resolve) => signal.addEventListener("abort", () => resolve())));
      return 0;
    } catch (error) {
      log(error instanceof UserError ? error.message : `The server could not run: ${error}`);
      return 1;
    }
  });
  // A fault in background work must not cut a running write short.
  self.addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    log(`Background work failed with ${describe(event.reason)}`);
  });
}

async function serve({ settings, sandboxPort }: ServerStart, stop: Promise<void>): Promise<void> {
  const sandbox = connectSandbox(sandboxPort);
  const app = createApp(settings, sandbox);
  if (settings.http) await (await import("./http.ts")).serveHttp({ app, settings, sandbox }, stop);
  else await serveStdio(app, stop);
}

function describe(error: unknown): string {
  return error instanceof Error ? `${error.name} ${framesOf(error)[0]}` : typeof error;
}
