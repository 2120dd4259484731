import { join } from "node:path";
import { VERSION } from "../src/lib/version.ts";
import { deno } from "./deno.ts";

const PACKER = "npm:@anthropic-ai/mcpb@2.1.2";

function manifest(platform: string, program: string): object {
  return {
    manifest_version: "0.3",
    name: "trilium-mcp",
    display_name: "Trilium",
    version: VERSION,
    description: "Search, read and, once you allow it, edit your Trilium notes.",
    author: { name: "trilium-mcp" },
    server: {
      type: "binary",
      entry_point: program,
      mcp_config: {
        command: `\${__dirname}/${program}`,
        env: {
          TRILIUM_URL: "${user_config.url}",
          TRILIUM_TOKEN: "${user_config.token}",
          UPDATING_DISABLED: "${user_config.read_only}",
          TOOLS: "compact",
        },
      },
    },
    tools_generated: true,
    compatibility: { platforms: [platform] },
    user_config: {
      url: {
        type: "string",
        title: "Trilium's address",
        description: "The desktop app answers on http://localhost:37840.",
        default: "http://localhost:8080",
        required: true,
      },
      token: {
        type: "string",
        title: "ETAPI token",
        description: "Create one in Trilium under Options > ETAPI.",
        sensitive: true,
        required: true,
      },
      read_only: {
        type: "boolean",
        title: "Read only",
        description: "Switch off to let Claude create and change notes. It cannot delete them.",
        default: true,
      },
    },
  };
}

/** Packs a binary as an extension for Claude Desktop. The packer validates the manifest. */
export async function packExtension(binary: string, platform: string, output: string): Promise<void> {
  const folder = await Deno.makeTempDir();
  try {
    const program = platform === "win32" ? "trilium-mcp.exe" : "trilium-mcp";
    await Deno.copyFile(binary, join(folder, program));
    await Deno.writeTextFile(join(folder, "manifest.json"), JSON.stringify(manifest(platform, program), null, 2));
    await deno(["run", "--no-config", "--no-lock", "--allow-all", PACKER, "pack", folder, output]);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
