// The source, served from a URL as JSR would. There the `unstable` list of deno.json does not count.
import { join } from "node:path";
import { ROOT } from "../../scripts/deno.ts";
import { fileCases } from "./cases/files.ts";

const FLAGS = ["--no-config", "--no-prompt", "--unstable-worker-options", "--unstable-no-legacy-abort"];
const PERMISSIONS = ["--allow-net=127.0.0.1", "--allow-read", "--allow-env"];

fileCases((name, check) =>
  Deno.test(`from a URL: ${name}`, async () => {
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      async ({ url }) => new Response(await Deno.readTextFile(join(ROOT, new URL(url).pathname))),
    );
    const source = `http://127.0.0.1:${server.addr.port}`;
    const entry = [`--import-map=${source}/deno.json`, `${source}/src/main.ts`];
    await check({ command: [Deno.execPath(), "run", "--quiet", ...FLAGS, ...PERMISSIONS, ...entry] });
  })
);
