// A server and its MCP client as a process that can be killed. Each line on stdin is a call, with how far the clock is
// ahead by now; each line on stdout is its result. The shipped entry point has no way to set its clock.
import { createInterface } from "node:readline";
import { connect } from "../support/client.ts";

let aheadMs = 0;
for (const clock of [Date, performance]) {
  const now = clock.now.bind(clock);
  clock.now = () => now() + aheadMs;
}

{
  await using mcp = await connect(JSON.parse(Deno.args[0]));
  for await (const line of createInterface({ input: process.stdin })) {
    const call = JSON.parse(line);
    aheadMs = call.aheadMs;
    const { isError, text, fields, body } = await mcp.call(call.tool, call.args, { timeout: 600_000 });
    process.stdout.write(`${JSON.stringify({ isError, text, fields, body })}\n`);
  }
}
Deno.exit();
