import { createInterface } from "node:readline";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const ENTRY = fileURLToPath(new URL("server_process.ts", import.meta.url));

/** A server in a process of its own. After `stop` or `kill`, the next call starts a new one. */
export function serverProcess(settings, clock) {
  let running;
  function start() {
    const args = ["run", "--allow-all", "--no-check", ENTRY, JSON.stringify(settings)];
    const child = spawn(Deno.execPath(), args, { stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return { child, lines, closed: once(child, "close") };
  }
  async function end(how) {
    const ending = running;
    running = undefined;
    if (ending) how(ending.child);
    await ending?.closed;
  }
  const stop = () => end((child) => child.stdin.end());
  return {
    async call(tool, args) {
      const { child, lines, closed } = running ??= start();
      child.stdin.write(`${JSON.stringify({ tool, args, aheadMs: clock.aheadMs })}\n`);
      const { value } = await lines.next();
      if (value) return JSON.parse(value);
      const [code, signal] = await closed;
      if (signal !== "SIGKILL") throw new Error(`The server ended by itself during ${tool}, with code ${code}.`);
      return { isError: true, text: "Killed." };
    },
    stop,
    kill: () => end((child) => child.kill("SIGKILL")),
    [Symbol.asyncDispose]: stop,
  };
}
