#!/usr/bin/env node
// The npm package's command. It runs under Node, and only starts Deno on the bundle beside it.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { constants, homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const PACKAGE = dirname(fileURLToPath(import.meta.url));
const { version, triliumMcp: { denoFlags, buildId } } = JSON.parse(
  fs.readFileSync(join(PACKAGE, "package.json"), "utf8"),
);
/** Where npx, `pnpm dlx` and bunx put a package that they may delete at any time. */
const RUNNER_CACHE = /[\\/](_npx|dlx|bunx-[^\\/]*)[\\/]/;

function fail(message) {
  process.stderr.write(`trilium-mcp: ${message}\n`);
  process.exit(1);
}

/** The executable itself: the `deno` package's own command passes on no signals. */
function findDeno() {
  const system = `${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  try {
    const fromDeno = createRequire(createRequire(import.meta.url).resolve("deno/package.json"));
    const folder = dirname(fromDeno.resolve(`@deno/${system}/package.json`));
    return join(folder, process.platform === "win32" ? "deno.exe" : "deno");
  } catch {
    fail(
      `Deno for ${system} is not installed. Install again without --omit=optional. It exists for macOS, Windows, and ` +
        "Linux with glibc, on x64 and arm64.",
    );
  }
}

/** Copies the package and Deno to the user's data folder, once for each build. */
function lastingCopy(deno) {
  const data = process.env.XDG_DATA_HOME || process.env.LOCALAPPDATA || join(homedir(), ".local", "share");
  // Not inside the state folder, which the server may write to.
  const folder = join(data, "trilium-mcp-program", `${version}-${buildId}`);
  const unfinished = `${folder}.${process.pid}`;
  try {
    if (!fs.existsSync(folder)) {
      fs.cpSync(PACKAGE, unfinished, { recursive: true, filter: (path) => path !== join(PACKAGE, "node_modules") });
      fs.copyFileSync(deno, join(unfinished, basename(deno)), fs.constants.COPYFILE_FICLONE);
      fs.renameSync(unfinished, folder);
    }
  } catch (error) {
    if (fs.existsSync(unfinished)) fs.rmSync(unfinished, { recursive: true });
    // Another setup may have finished first.
    if (!fs.existsSync(folder)) fail(`The program could not be copied out of npm's cache: ${error.message}`);
  }
  process.stderr.write(`trilium-mcp: npm may clear its cache, so your client will start the copy in ${folder}.\n`);
  return { folder, deno: join(folder, basename(deno)) };
}

function start({ folder, deno }, args) {
  const denoArgs = ["run", ...denoFlags, join(folder, "bundle", "main.js"), ...args];
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  // From Node 22.15, Deno can take this process's place, so that not even SIGKILL leaves it behind.
  if (process.execve && process.platform !== "win32") process.execve(deno, [deno, ...denoArgs], env);

  const child = spawn(deno, denoArgs, { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"]) {
    // On Windows the console signals both processes, and `kill` would end Deno in the middle of a write.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  child.on("error", (error) => fail(`Deno could not be started (on Linux it needs glibc): ${error.message}`));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

const args = process.argv.slice(2);
// `setup` prints the paths of the program that it runs in.
const mustLast = RUNNER_CACHE.test(PACKAGE) && args.some((arg) => arg.trim().toLowerCase() === "setup");
start(mustLast ? lastingCopy(findDeno()) : { folder: PACKAGE, deno: findDeno() }, args);
