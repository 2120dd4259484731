import { once } from "node:events";
import net from "node:net";
import tls from "node:tls";
import { UserError } from "../../lib/errors.ts";
import { hostAndPort, isWebUrl, portOf, PUBLIC, reachOf } from "../../sandbox/allowed_hosts.ts";
import { granted } from "../../sandbox/worker.ts";
import { isPublicAddress, NON_PUBLIC } from "./addresses.ts";

/**
 * Opens a connection that the list allows. `fetch` cannot be used: it resolves the name itself, so a name could pass a
 * check and then lead somewhere private. Here the check is on the very address that the socket is about to use.
 */
export async function connectTo(url: URL, allowedHosts: string[], signal: AbortSignal): Promise<net.Socket> {
  if (!isWebUrl(url)) throw new UserError(`only http and https are fetched, not ${url.protocol.slice(0, 20)}`);
  const target = hostAndPort(url);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const reach = reachOf(url, allowedHosts);
  if (reach === "none") throw new UserError(`${target} is not in CLIP_ALLOWED_HOSTS`);
  if (reach === "public" && net.isIP(host) && !isPublicAddress(host)) throw notPublic(target);
  // Asked first, because on a terminal Deno would stop and prompt.
  if (!granted({ name: "net", host: target })) {
    throw new UserError(
      `the server was started with an --allow-net list that lacks ${target}` +
        (allowedHosts.includes(PUBLIC)
          ? ". Add it there, or give --allow-net no list"
          : ", or is narrower than its entry in CLIP_ALLOWED_HOSTS. Put that entry there"),
    );
  }

  signal.throwIfAborted();
  let socket = net.connect({ host, port: portOf(url), blockList: reach === "public" ? NON_PUBLIC : undefined });
  try {
    await once(socket, "connect", { signal });
    // A second check before anything is sent, so that the guard does not rest on `blockList` alone.
    if (reach === "public" && !isPublicAddress(socket.remoteAddress ?? "")) throw notPublic(target);
    if (url.protocol === "http:") return socket;
    socket = tls.connect({ socket, host, servername: net.isIP(host) ? undefined : host });
    await once(socket, "secureConnect", { signal });
    return socket;
  } catch (error) {
    socket.on("error", () => {}).destroy();
    const causes: { code?: string }[] = error instanceof AggregateError ? error.errors : [error];
    throw causes.every((cause) => cause.code === "ERR_IP_BLOCKED") ? notPublic(target) : causes[0];
  }
}

function notPublic(target: string): UserError {
  return new UserError(`${target} is not a public address. To allow it, name it in CLIP_ALLOWED_HOSTS`);
}
