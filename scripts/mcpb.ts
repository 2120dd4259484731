import { join } from "node:path";
import { VERSION } from "../src/lib/version.ts";
import { deno } from "./deno.ts";

const PACKER = "npm:@anthropic-ai/mcpb@2.1.2";

const programFor = (platform: string): string => platform === "win32" ? "trilium-mcp.exe" : "trilium-mcp";

/**
 * Claude Desktop may unpack an extension without its files' modes (modelcontextprotocol/mcpb issue 294), so a shell makes
 * the program executable first. The path is an argument, never part of the script, so that it may hold any character.
 */
function launchOf(platform: string): { command: string; args: string[] } {
  const path = `\${__dirname}/${programFor(platform)}`;
  if (platform === "win32") return { command: path, args: [] };
  return { command: "/bin/sh", args: ["-c", 'test -x "$0" || /bin/chmod u+x "$0"; exec "$0"', path] };
}

export function manifest(platform: string): object {
  return {
    manifest_version: "0.3",
    name: "trilium-mcp",
    display_name: "Trilium",
    version: VERSION,
    description: "Search, read and, once you allow it, edit your Trilium notes.",
    author: { name: "trilium-mcp" },
    server: {
      type: "binary",
      entry_point: programFor(platform),
      mcp_config: {
        ...launchOf(platform),
        env: {
          TRILIUM_URL: "${user_config.url}",
          TRILIUM_TOKEN: "${user_config.token}",
          UPDATING_DISABLED: "${user_config.read_only}",
          MCP_STATE_DIR: "${user_config.state_dir}",
          FILES_DIR: "${user_config.files_dir}",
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
      state_dir: {
        type: "directory",
        title: "Folder for the undo journal and search index",
        description: "Leave it empty for your system's usual folder for application data.",
        default: "",
      },
      files_dir: {
        type: "directory",
        title: "Folder for uploads and exports",
        description: "Optional. Claude can read every file in it, so it must lie apart from the folder above.",
        default: "",
      },
    },
  };
}

/** Packs a binary as an extension for Claude Desktop. The packer validates the manifest. */
export async function packExtension(binary: string, platform: string, output: string): Promise<void> {
  const folder = await Deno.makeTempDir();
  try {
    await Deno.copyFile(binary, join(folder, programFor(platform)));
    await Deno.writeTextFile(join(folder, "manifest.json"), JSON.stringify(manifest(platform), null, 2));
    await deno(["run", "--no-config", "--no-lock", "--allow-all", PACKER, "pack", folder, output]);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
