// The bundle that a binary embeds, with the binary's flags, an empty cache and an empty working directory.
import { join } from "node:path";
import { BINARY_FLAGS, bundle } from "../../scripts/bundle.ts";
import { tempDir } from "../support/process.ts";
import { testProgram } from "./cases/mod.ts";

const folder = tempDir();
addEventListener("unload", folder[Symbol.dispose]);
let program;

async function build() {
  const entry = await bundle(join(folder.path, "bundle"));
  const cwd = join(folder.path, "empty");
  await Deno.mkdir(cwd);
  return {
    command: [Deno.execPath(), "run", ...BINARY_FLAGS, entry],
    env: { DENO_DIR: join(folder.path, "cache") },
    cwd,
  };
}

testProgram("bundle", () => program ??= build());
