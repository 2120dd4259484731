// Starts the real program as a process, in any of the forms it ships in.
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { BROAD_FLAGS } from "../../scripts/bundle.ts";
import { ROOT } from "../../scripts/deno.ts";
import { VARIABLES } from "../../src/config/table.ts";
import { helpersFor } from "./client.ts";

export const MAIN = join(ROOT, "src", "main.ts");
export const HTTP_TOKEN = "http+token/of=the+tests";
const PATIENCE_MS = 60_000;

/** Keeps the programs that tests start out of the developer's own state folder. */
const MCP_STATE_DIR = Deno.realPathSync(Deno.makeTempDirSync());
addEventListener("unload", () => Deno.removeSync(MCP_STATE_DIR, { recursive: true }));

/** A form of the program: `command`, and optionally the `env` and `cwd` it runs with. */
export const SOURCE = { command: [Deno.execPath(), "run", ...BROAD_FLAGS, MAIN] };

/** This process's environment without the developer's own settings, plus `env`. */
export function environment(env = {}) {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => !VARIABLES.includes(name));
  return { ...Object.fromEntries(inherited), NO_COLOR: "1", MCP_STATE_DIR, ...env };
}

export function triliumEnv({ url, token }, others = {}) {
  // Not the default: a test must never reach a public address.
  return { TRILIUM_URL: url, TRILIUM_TOKEN: token, CLIP_ALLOWED_HOSTS: "127.0.0.1:1", ...others };
}

export function tempDir() {
  const path = Deno.realPathSync(Deno.makeTempDirSync());
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Resolves to the first truthy value of `look`. */
export async function until(look, describe = () => String(look)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline;) {
    const value = await look();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  throw new Error(`Waited in vain for: ${describe()}`);
}

/** Starts in an empty folder unless `cwd` is given. Dispose of it to be sure that it has ended. */
export function spawn(program, { args = [], env = {}, cwd = program.cwd } = {}) {
  const empty = tempDir();
  const child = new Deno.Command(program.command[0], {
    args: [...program.command.slice(1), ...args],
    env: environment({ ...program.env, ...env }),
    clearEnv: true,
    cwd: cwd ?? empty.path,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const input = child.stdin.getWriter();
  const output = { stdout: "", stderr: "" };
  const collected = Promise.all(["stdout", "stderr"].map(async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text;
  }));
  let ended = false;
  const exited = Promise.all([child.status, collected]).then(([{ code }]) => (ended = true, { code, ...output }));
  const waitFor = (look) =>
    until(() => {
      const value = look();
      if (!value && ended) throw new Error(`The program has ended: ${output.stderr}`);
      return value;
    }, () => `${look}\n${output.stderr}`);
  const messages = () => output.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line));

  return {
    pid: child.pid,
    output,
    exited,
    messages,
    waitFor,
    write: (text) => input.write(new TextEncoder().encode(text)),
    send(message) {
      return this.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    },
    answer: (id) => waitFor(() => messages().find((message) => message.id === id)),
    closeInput: () => input.close().catch(() => {}),
    signal: (name) => child.kill(name),
    async [Symbol.asyncDispose]() {
      await this.closeInput();
      if (!ended) child.kill("SIGKILL");
      await exited;
      empty[Symbol.dispose]();
    },
  };
}

/** Runs to its end with stdin closed, and gives `code`, `stdout` and `stderr`. */
export async function run(program, options) {
  await using process = spawn(program, options);
  await process.closeInput();
  return await process.exited;
}

export function toolCall(id, name, args) {
  return { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } };
}

/** The message as a client of the 2026 era sends it. */
export function modern(message, protocolVersion = "2026-07-28") {
  const _meta = {
    ...message.params?._meta,
    "io.modelcontextprotocol/protocolVersion": protocolVersion,
    "io.modelcontextprotocol/clientInfo": { name: "test", version: "0" },
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return { ...message, params: { ...message.params, _meta } };
}

/** The program on a free loopback port, with its `url`. */
export async function spawnHttp(program, { args = [], env, port = "0" }) {
  const token = args.includes("--no-auth") ? {} : { MCP_AUTH_TOKEN: HTTP_TOKEN };
  const process = spawn(program, { args: ["--http", "--port", port, ...args], env: { ...token, ...env } });
  const [url] = await process.waitFor(() => /http:\/\/127\.0\.0\.1:\d+\/mcp/.exec(process.output.stderr));
  return Object.assign(process, { url });
}

export async function connectOver(transport) {
  const client = new Client({ name: "test", version: "0" });
  await client.connect(transport);
  return { ...helpersFor(client), [Symbol.asyncDispose]: () => client.close() };
}

export function connectHttp(url) {
  const requestInit = { headers: { authorization: `Bearer ${HTTP_TOKEN}` } };
  return connectOver(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

/** Holds the stand-in's requests that match until `release`, and tells whether their sender gave up. */
export function hold(standIn, matches) {
  const released = Promise.withResolvers();
  const held = { arrived: false, closed: false, release: () => released.resolve() };
  standIn.intercept = (request) => {
    if (!matches(request)) return;
    request.signal.addEventListener("abort", () => held.closed = true);
    held.arrived = true;
    return released.promise;
  };
  return held;
}
