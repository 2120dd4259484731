import { ENV_PERMISSION, OPTIONAL_VARIABLES, PROXY_VARIABLES, VARIABLES } from "../config/table.ts";
import { UserError } from "../lib/errors.ts";
import type { Settings } from "../lib/settings.ts";
import { portOf } from "../sandbox/allowed_hosts.ts";
import { granted } from "../sandbox/worker.ts";

/** Reads our variables, removes the proxy ones, and gives up access to the environment for good. */
export function takeEnvironment(): Record<string, string | undefined> {
  // A setting that cannot be read could be the one that confines the assistant.
  const unreadable = [...VARIABLES, ...PROXY_VARIABLES].find((variable) => !granted({ name: "env", variable }));
  if (unreadable) {
    throw new UserError(`Deno does not allow reading ${unreadable}. Use --allow-env, or --allow-env=${ENV_PERMISSION}`);
  }
  const readable = [...VARIABLES, ...OPTIONAL_VARIABLES.filter((variable) => granted({ name: "env", variable }))];
  const environment = Object.fromEntries(readable.map((name) => [name, Deno.env.get(name)]));
  for (const name of PROXY_VARIABLES) Deno.env.delete(name);
  Deno.permissions.revokeSync({ name: "env" });
  return environment;
}

export function formatAddress({ host, port }: { host: string; port: number }): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Each `host:port` that the server worker needs, with the setting that asks for it. */
export function addressesOf({ trilium, silverbullet, http }: Settings): Map<string, string> {
  const addresses = new Map<string, string>();
  for (const [backend, setting] of [[trilium, "TRILIUM_URL"], [silverbullet, "SB_URL"]] as const) {
    if (!backend) continue;
    const url = new URL(backend.url);
    addresses.set(`${url.hostname}:${portOf(url)}`, setting);
  }
  if (http) addresses.set(formatAddress(http), "HOST and PORT");
  return addresses;
}

export interface ServerPermissions {
  net: string[];
  read: string[];
  write: string[];
}

/** What the server worker, which holds the tokens, may reach. Throws if the launcher itself lacks an address. */
export function serverPermissions(settings: Settings): ServerPermissions {
  const addresses = addressesOf(settings);
  for (const [host, setting] of addresses) {
    if (granted({ name: "net", host })) continue;
    throw new UserError(`Deno does not allow ${host}, the address of ${setting}. Add it to --allow-net.`);
  }
  const read = [settings.filesDir, settings.state.dir].filter((path) => path !== undefined);
  return { net: [...addresses.keys()], read, write: read.filter((path) => granted({ name: "write", path })) };
}
