import { OPTIONS, type Row, ROWS, SHORT_FLAGS } from "../config/table.ts";
import { VERSION } from "../lib/version.ts";
import { TARGETS } from "./setup.ts";

function spelled(flag: string, value?: string): string {
  return `${SHORT_FLAGS[flag] ? `-${SHORT_FLAGS[flag]}, ` : ""}--${flag}${value ? ` ${value}` : ""}`;
}

function settingLine({ name, aliases = [], flags: [flag], switches = {}, value, help }: Row): string {
  const usual = Object.keys(switches)[0];
  const also = aliases.length > 0 ? `; also ${aliases.join(", ")}` : "";
  return `  ${name.padEnd(21)}${(usual ? spelled(usual) : spelled(flag!, value)).padEnd(27)}${help}${also}`;
}

export function helpText(): string {
  return `trilium-mcp ${VERSION}: lets AI assistants work in your Trilium notes and SilverBullet space, over MCP.

Usage:
  trilium-mcp [flags]       Serves MCP on stdio, or on HTTP with --http
  trilium-mcp setup CLIENT  Prints the configuration for ${TARGETS.join(", ")}
  trilium-mcp doctor        Checks the settings and the connection, and says how to fix what is wrong
  trilium-mcp token         Makes a token for MCP_AUTH_TOKEN
  trilium-mcp health        Exits with 0 if the HTTP server on HOST and PORT answers

Settings (a flag wins over the environment, and the environment over a .env file):
${ROWS.map(settingLine).join("\n")}

Other flags:
${OPTIONS.map(({ flag, value, help }) => `  ${spelled(flag, value).padEnd(21)}${help}`).join("\n")}

A setting with a value also has the flag of its own name, such as --trilium-url.
Other users of this machine can see flags, so give a token in the environment or in a file: TRILIUM_TOKEN_FILE,
SB_AUTH_TOKEN_FILE, MCP_AUTH_TOKEN_FILE. A .env in the working directory is read only when no back end is set elsewhere.`;
}
