import { dirname, join } from "node:path";
import config from "../deno.json" with { type: "json" };
import { BUNDLE_FLAGS, RUNTIME_FLAGS } from "../src/cli/program.ts";
import { ENV_PERMISSION } from "../src/config/table.ts";
import { deno } from "./deno.ts";

/** For a binary or a task, which cannot know the user's addresses. The launcher hands its workers narrower sets. */
export const BROAD_FLAGS = [
  ...RUNTIME_FLAGS,
  "--allow-net",
  "--allow-read",
  "--allow-write",
  `--allow-env=${ENV_PERMISSION}`,
];

/** For a binary and the npm package. */
export const BINARY_FLAGS = [...BUNDLE_FLAGS, ...BROAD_FLAGS];

const WORKER_ENTRIES = ["server_main", "job_main"];
export const SOURCE_ENTRIES = ["main", ...WORKER_ENTRIES].map((name) => `src/${name}.ts`);

const fileUrl = (path: string): string => new URL(path, import.meta.url).href;
const imports = { ...config.imports, [fileUrl("../src/sandbox/wasm.js")]: fileUrl("bundled_wasm.ts") };
const IMPORT_MAP = `data:application/json,${encodeURIComponent(JSON.stringify({ imports }))}`;

const CLOUDFLARE = "cloudflare:workers";

/** Bundles the program into `folder` and gives its entry. In chunks, so that each worker parses only what it runs. */
export async function bundle(folder: string): Promise<string> {
  const options = ["--minify", "--code-splitting", "--external", CLOUDFLARE, "--outdir", folder];
  await deno(["bundle", "--unstable-raw-imports", `--import-map=${IMPORT_MAP}`, ...options, ...SOURCE_ENTRIES]);
  // The OAuth library imports Cloudflare's runtime. A binary cannot embed an import that does not resolve.
  await Deno.writeTextFile(join(folder, "cloudflare.js"), "export class WorkerEntrypoint {}");
  for await (const { name } of Deno.readDir(folder)) {
    if (!name.startsWith("oauth-provider")) continue;
    const code = await Deno.readTextFile(join(folder, name));
    await Deno.writeTextFile(join(folder, name), code.replace(`from"${CLOUDFLARE}"`, 'from"./cloudflare.js"'));
  }
  return join(folder, "main.js");
}

/** Embeds the bundle and the permissions in Deno's runtime for `target`, which Deno downloads. */
export async function compile(entry: string, target: string, output: string, env = {}): Promise<void> {
  const workers = WORKER_ENTRIES.flatMap((name) => ["--include", join(dirname(entry), `${name}.js`)]);
  const options = ["--no-check", ...BINARY_FLAGS, ...workers, "--target", target, "--output", output];
  await deno(["compile", ...options, entry], { env });
}
