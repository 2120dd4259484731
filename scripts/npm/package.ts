import { createHash } from "node:crypto";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { BINARY_FLAGS, bundle } from "../bundle.ts";
import { ROOT } from "../deno.ts";
import { thirdPartyLicences } from "./licences.ts";

/** The MCP registry allows 100 characters. */
const DESCRIPTION = "Lets AI assistants search, read and edit your Trilium notes and SilverBullet pages, with undo.";
/** The one that the permissions and unstable flags were tested on. */
const DENO_VERSION = "2.9.6";

/** Writes the npm tarball and the MCP registry's server.json into `folder`. `repository` is GitHub's `owner/name`. */
export async function pack(folder: string, repository: string): Promise<{ tarball: string; serverJson: string }> {
  const staging = await Deno.makeTempDir();
  try {
    await bundle(join(staging, "bundle"));
    copyFileSync(join(ROOT, "scripts", "npm", "bin.mjs"), join(staging, "bin.mjs"));
    copyFileSync(join(ROOT, "README.md"), join(staging, "README.md"));
    writeFileSync(join(staging, "THIRD_PARTY_LICENSES.txt"), await thirdPartyLicences());
    writeJson(join(staging, "package.json"), manifest(repository, hashOf(join(staging, "bundle"))));

    const args = ["pack", "--silent", "--pack-destination", folder];
    const { success, stdout } = await new Deno.Command("npm", { args, cwd: staging, stderr: "inherit" }).output();
    if (!success) throw new Error("npm pack failed.");
    const serverJson = join(folder, "server.json");
    writeJson(serverJson, registryEntry(repository));
    return { tarball: join(folder, new TextDecoder().decode(stdout).trim()), serverJson };
  } finally {
    await Deno.remove(staging, { recursive: true });
  }
}

function manifest(repository: string, buildId: string): object {
  return {
    name: config.name,
    version: config.version,
    description: DESCRIPTION,
    license: config.license,
    repository: { type: "git", url: `git+https://github.com/${repository}.git` },
    // The MCP registry accepts an entry only if its package names it.
    mcpName: `io.github.${repository}`,
    type: "module",
    bin: { "trilium-mcp": "bin.mjs" },
    engines: { node: ">=20" },
    dependencies: { deno: DENO_VERSION },
    triliumMcp: { denoFlags: BINARY_FLAGS, buildId },
  };
}

function registryEntry(repository: string): object {
  return {
    $schema: "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
    name: `io.github.${repository}`,
    title: "Trilium",
    description: DESCRIPTION,
    version: config.version,
    repository: { url: `https://github.com/${repository}`, source: "github" },
    packages: [{
      registryType: "npm",
      identifier: config.name,
      version: config.version,
      transport: { type: "stdio" },
      environmentVariables: [
        { name: "TRILIUM_URL", description: "Trilium's address, such as http://localhost:8080", isRequired: true },
        { name: "TRILIUM_TOKEN", description: "A token from Options > ETAPI", isRequired: true, isSecret: true },
        {
          name: "UPDATING_DISABLED",
          description: "false lets the assistant write",
          format: "boolean",
          default: "true",
        },
        { name: "DELETING_DISABLED", description: "false also lets it delete", format: "boolean", default: "true" },
        { name: "TOOLS", description: "compact, all, or names of tools", default: "compact" },
      ],
    }],
  };
}

function hashOf(folder: string): string {
  const hash = createHash("sha256");
  for (const name of readdirSync(folder).sort()) hash.update(readFileSync(join(folder, name)));
  return hash.digest("hex").slice(0, 8);
}

function writeJson(path: string, value: object): void {
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);
}
