import { setTimeout as delay } from "node:timers/promises";
import type { App } from "../tools/app.ts";

/** How long the last answers may take to reach a client, which may have stopped reading. */
const FLUSH_TIMEOUT_MS = 2_000;

/** Lets the running writes finish, then calls `flush`, which ends the other calls and delivers the last answers. */
export async function shutDown(app: App, flush: () => Promise<void>): Promise<void> {
  await app.close();
  // One turn of the event loop, in which the SDK hands the results of those writes to the transport.
  await delay(0);
  await Promise.race([flush(), delay(FLUSH_TIMEOUT_MS, undefined, { ref: false })]);
}
