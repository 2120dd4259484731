import { join } from "node:path";
import { RUNTIME_FLAGS } from "../src/cli/program.ts";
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

/** The bundle has no imports to resolve, so no configuration file goes with it. */
export const BINARY_FLAGS = ["--no-config", "--no-lock", "--no-npm", "--deny-import", ...BROAD_FLAGS];

/** Bundles the program into `folder` and gives its entry. In chunks, so that each worker parses only what it runs. */
export async function bundle(folder: string): Promise<string> {
  await deno(["bundle", "--minify", "--code-splitting", "--outdir", folder, "src/main.ts"]);
  return join(folder, "main.js");
}

/** Embeds the bundle and the permissions in Deno's runtime for `target`, which Deno downloads. */
export async function compile(entry: string, target: string, output: string, env = {}): Promise<void> {
  await deno(["compile", "--no-check", ...BINARY_FLAGS, "--target", target, "--output", output, entry], { env });
}
