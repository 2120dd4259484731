import { join } from "node:path";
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

const CLOUDFLARE = "cloudflare:workers";

/** Bundles the program into `folder` and gives its entry. In chunks, so that each worker parses only what it runs. */
export async function bundle(folder: string): Promise<string> {
  await deno(["bundle", "--minify", "--code-splitting", "--external", CLOUDFLARE, "--outdir", folder, "src/main.ts"]);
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
  await deno(["compile", "--no-check", ...BINARY_FLAGS, "--target", target, "--output", output, entry], { env });
}
