// deno task compile [--mcpb] [SYSTEM...]: builds the binaries and their checksums into dist/.
import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { print } from "../src/cli/output.ts";
import { bundle, compile } from "./bundle.ts";
import { ROOT } from "./deno.ts";
import { packExtension } from "./mcpb.ts";

/** `desktop` is MCPB's name for a system that Claude Desktop runs on. */
const SYSTEMS: Record<string, { target: string; desktop?: string }> = {
  "linux-x64": { target: "x86_64-unknown-linux-gnu" },
  "linux-arm64": { target: "aarch64-unknown-linux-gnu" },
  "macos-x64": { target: "x86_64-apple-darwin", desktop: "darwin" },
  "macos-arm64": { target: "aarch64-apple-darwin", desktop: "darwin" },
  "windows-x64": { target: "x86_64-pc-windows-msvc", desktop: "win32" },
};

const { values, positionals } = parseArgs({ options: { mcpb: { type: "boolean" } }, allowPositionals: true });
const unknown = positionals.find((name) => !Object.hasOwn(SYSTEMS, name));
if (unknown) {
  print(`There is no system named ${unknown}. Choose from: ${Object.keys(SYSTEMS).join(", ")}.`);
  Deno.exit(1);
}

const dist = join(ROOT, "dist");
await Deno.mkdir(dist, { recursive: true });
await Deno.remove(dist, { recursive: true });
const entry = await bundle(join(dist, "bundle"));
const checksums: string[] = [];

async function record(path: string): Promise<void> {
  checksums.push(`${createHash("sha256").update(await Deno.readFile(path)).digest("hex")}  ${basename(path)}\n`);
  print(path);
}

for (const name of positionals.length > 0 ? positionals : Object.keys(SYSTEMS)) {
  const { target, desktop } = SYSTEMS[name]!;
  const stem = join(dist, `trilium-mcp-${name}`);
  const binary = desktop === "win32" ? `${stem}.exe` : stem;
  await compile(entry, target, binary);
  await record(binary);
  if (!values.mcpb || !desktop) continue;
  await packExtension(binary, desktop, `${stem}.mcpb`);
  await record(`${stem}.mcpb`);
}
await Deno.writeTextFile(join(dist, "SHA256SUMS"), checksums.join(""));
