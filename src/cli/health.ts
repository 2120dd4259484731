import { listenAddressFrom } from "../config/settings.ts";
import type { Sources } from "../config/sources.ts";
import { UserError } from "../lib/errors.ts";
import { formatAddress } from "../launcher/permissions.ts";
import { granted } from "../sandbox/worker.ts";
import { print } from "./output.ts";

const WILDCARDS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** A container's health check, for an image that has no shell and no curl. */
export async function health(sources: Sources): Promise<void> {
  const { host, port } = listenAddressFrom(sources);
  const address = formatAddress({ host: WILDCARDS[host] ?? host, port });
  if (!granted({ name: "net", host: address })) {
    throw new UserError(`Deno does not allow ${address}. Add it to --allow-net.`);
  }
  const answer = await fetch(`http://${address}/health`, { redirect: "error", signal: AbortSignal.timeout(4_000) })
    .then((response) => response.json()).catch(() => undefined);
  if (answer?.status !== "ok") throw new UserError(`No server answers on http://${address}/health.`);
  print("ok");
}
