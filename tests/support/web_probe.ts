// Stands in for a job worker's code, with none of its checks, and reports what the runtime alone lets it do.
import { once } from "node:events";
import net from "node:net";
import { serveParent } from "../../src/sandbox/worker.ts";

async function attempt(action) {
  try {
    await action();
    return "allowed";
  } catch (error) {
    return /NotCapable|Requires \w+ access/.test(`${error.name} ${error.message}`) ? "denied" : String(error);
  }
}

async function reach(url) {
  const { hostname, port } = new URL(url);
  return {
    fetch: await attempt(async () => await (await fetch(url)).bytes()),
    deno: await attempt(async () => (await Deno.connect({ hostname, port: Number(port) })).close()),
    node: await attempt(async () => {
      const socket = net.connect({ host: hostname, port: Number(port) });
      await once(socket, "connect");
      socket.destroy();
    }),
  };
}

serveParent(async ({ urls }) => {
  const state = (name) => Deno.permissions.querySync({ name }).state;
  const granted = ["env", "read", "write", "run", "ffi", "sys", "import"].filter((name) => state(name) === "granted");
  return { granted, net: await Promise.all(urls.map(reach)) };
});
