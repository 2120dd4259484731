// The programs that are measured, and one small client for them all. The SDK's client would take processor time from
// the server that it measures.
import { join } from "node:path";
import { BINARY_FLAGS, bundle } from "../scripts/bundle.ts";
import { environment, SOURCE, tempDir, triliumEnv } from "../tests/support/process.ts";

export const PEER = "triliumnext-mcp@0.3.17";
const CALL_TIMEOUT_MS = 120_000;

const ours = (name, command) => ({
  name,
  command,
  envFor: (trilium) => triliumEnv(trilium, { UPDATING_DISABLED: "false", DELETING_DISABLED: "false" }),
});

/** `source` is the command behind `deno task start`, and `bundle` is what a binary embeds. */
export async function ourPrograms(folder) {
  return {
    source: ours("Source", SOURCE.command),
    bundle: ours("Bundle", [Deno.execPath(), "run", ...BINARY_FLAGS, await bundle(join(folder, "bundle"))]),
  };
}

/** Installed beforehand, so that npx is not counted against it. */
export async function installPeer(folder) {
  const args = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", PEER];
  const { success } = await new Deno.Command("npm", { args, stderr: "inherit" }).output();
  if (!success) throw new Error(`npm could not install ${PEER}.`);
  return {
    name: "Peer",
    command: ["node", join(folder, "node_modules", "triliumnext-mcp", "build", "index.js")],
    envFor: ({ url, token }) => ({ TRILIUM_API_URL: `${url}/etapi`, TRILIUM_API_TOKEN: token, NO_PROXY: "*" }),
  };
}

/** Spawns a program on stdio and lists its tools, as a client does. `readyMs` is how long that took. */
export async function start({ command: [executable, ...args] }, env) {
  const cwd = tempDir();
  const options = { args, env: environment(env), clearEnv: true, cwd: cwd.path };
  const spawnedAt = performance.now();
  const child = new Deno.Command(executable, { ...options, stdin: "piped", stdout: "piped", stderr: "piped" }).spawn();
  const log = new Response(child.stderr).text();
  const input = child.stdin.getWriter();
  const send = (message) =>
    input.write(new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`));

  const waiting = new Map();
  let ended = false;
  const reading = (async () => {
    let rest = "";
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) waiting.get(message.id)?.(message);
    }
    ended = true;
    for (const settle of waiting.values()) settle({ error: { message: `The program has ended: ${await log}` } });
  })();

  let lastId = 0;
  async function request(method, params) {
    const id = ++lastId;
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, CALL_TIMEOUT_MS, { error: { message: "No answer in time." } });
    waiting.set(id, resolve);
    await send({ id, method, params });
    const { result, error } = await promise;
    clearTimeout(timer);
    waiting.delete(id);
    if (error || result.isError) {
      throw new Error(`${params?.name ?? method}: ${error?.message ?? result.content[0].text}`);
    }
    return result;
  }

  const clientInfo = { name: "bench", version: "0" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  await send({ method: "notifications/initialized" });
  await request("tools/list");
  const megabytes = (field) =>
    Deno.readTextFileSync(`/proc/${child.pid}/status`).match(`${field}:\\s*(\\d+)`)[1] / 1024;
  return {
    readyMs: performance.now() - spawnedAt,
    /** The result's text. Throws if the tool failed. */
    call: async (name, args) => (await request("tools/call", { name, arguments: args })).content[0].text,
    residentMb: () => megabytes("VmRSS"),
    peakMb: () => megabytes("VmHWM"),
    async [Symbol.asyncDispose]() {
      if (!ended) child.kill("SIGKILL");
      await Promise.all([child.status, reading, log, input.close().catch(() => {})]);
      cwd[Symbol.dispose]();
    },
  };
}
