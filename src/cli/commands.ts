import { listenAddressFrom } from "../config/http.ts";
import type { CommandLine, Sources } from "../config/sources.ts";
import { OPTIONS, type Row, ROWS, SHORT_FLAGS } from "../config/table.ts";
import { formatAddress } from "../launcher/permissions.ts";
import { UserError } from "../lib/errors.ts";
import { VERSION } from "../lib/version.ts";
import { type Entries, granted } from "../sandbox/worker.ts";
import { doctor } from "./doctor.ts";
import { runHistory } from "./history.ts";
import { print } from "./output.ts";
import { setup, TARGETS } from "./setup.ts";

/** Runs a command such as `doctor`, or --help or --version. Resolves to the exit code. */
export async function runCommand(
  { words, options }: CommandLine,
  readSources: () => Sources,
  entries: Entries,
): Promise<number> {
  const [command, ...rest] = words.map((word) => word.toLowerCase());
  if (options.has("help") || command === "help") print(helpText());
  else if (options.has("version")) print(`trilium-mcp ${VERSION}`);
  else if (command === "setup") setup(rest.join("-"), readSources(), entries.main);
  else if (command === "log" || command === "undo") {
    await runHistory(command, rest.join(" ").trim(), readSources(), entries);
  } else if (command === "token" && rest.length === 0) print(newToken());
  else if (command === "health" && rest.length === 0) await health(readSources());
  else if (command === "doctor" && rest.length === 0) return await doctor(readSources, entries.server) ? 0 : 1;
  else {
    // The word is not repeated, since it could be a token that has lost its flag.
    throw new UserError(
      "An argument is neither a flag nor a command (setup, doctor, log, undo, token, health). See --help.",
    );
  }
  return 0;
}

/** Hexadecimal, so that it needs no quoting anywhere. */
function newToken(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toHex();
}

function spelled(flag: string, value?: string): string {
  return `${SHORT_FLAGS[flag] ? `-${SHORT_FLAGS[flag]}, ` : ""}--${flag}${value ? ` ${value}` : ""}`;
}

function settingLine({ name, aliases = [], flags: [flag], switches = {}, value, help }: Row): string {
  const usual = Object.keys(switches)[0];
  const also = aliases.length > 0 ? `; also ${aliases.join(", ")}` : "";
  return `  ${name.padEnd(21)}${(usual ? spelled(usual) : spelled(flag!, value)).padEnd(27)}${help}${also}`;
}

function helpText(): string {
  return `trilium-mcp ${VERSION}: lets AI assistants work in your Trilium notes and SilverBullet space, over MCP.

Usage:
  trilium-mcp [flags]       Serves MCP on stdio, or on HTTP with --http
  trilium-mcp setup CLIENT  Prints the configuration for ${TARGETS.join(", ")}
  trilium-mcp doctor        Checks the settings and the connection, and says how to fix what is wrong
  trilium-mcp log [DAY]     Lists the latest changes that assistants made, or all since a day
  trilium-mcp log ID        Shows one operation with its diffs
  trilium-mcp undo ID       Takes it back; exits with 1 if any of it remains. Both need the server's settings
  trilium-mcp token         Makes a secret for MCP_AUTH_TOKEN or MCP_OWNER_PASSWORD
  trilium-mcp health        Exits with 0 if the HTTP server on HOST and PORT answers

Settings (a flag wins over the environment, and the environment over a .env file):
${ROWS.map(settingLine).join("\n")}

Other flags:
${OPTIONS.map(({ flag, value, help }) => `  ${spelled(flag, value).padEnd(21)}${help}`).join("\n")}

A setting with a value also has the flag of its own name, such as --trilium-url.
Other users of this machine can see flags, so give a secret in the environment or in a file: TRILIUM_TOKEN_FILE,
SB_AUTH_TOKEN_FILE, MCP_AUTH_TOKEN_FILE, MCP_OWNER_PASSWORD_FILE, TRILIUM_HEADERS_FILE, SB_HEADERS_FILE.
A .env in the working directory is read only when no back end is set elsewhere.`;
}

const WILDCARDS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** A container's health check, for an image that has no shell and no curl. */
export async function health(sources: Sources): Promise<void> {
  const { host, port } = listenAddressFrom(sources);
  const address = formatAddress({ host: WILDCARDS[host] ?? host, port });
  if (!granted({ name: "net", host: address })) {
    throw new UserError(`Deno does not allow ${address}. Add it to --allow-net.`);
  }
  const answer = await fetch(`http://${address}/health`, { redirect: "error", signal: AbortSignal.timeout(4_000) })
    .then((response) => response.json()).catch(() => undefined);
  if (answer?.status !== "ok") throw new UserError(`No server answers on http://${address}/health.`);
  print("ok");
}
