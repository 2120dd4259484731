import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { type Environment, PLACEHOLDER, shellWord } from "./client_configs.ts";
import { commandFor } from "./program.ts";

/** Where a dynamic user's StateDirectory really is; /var/lib/trilium-mcp is a link to it. */
const FILES = "/var/lib/private/trilium-mcp";
/** Beside FILES, since the assistant can upload whatever lies in that. */
const STATE = "/var/lib/private/trilium-mcp-state";
/** systemd's `%d`, the credentials folder. NUL stands for the `%`, so that `quoted` escapes only a user's own `%`. */
const CREDENTIALS = "\0d";

const HARDENING = `DynamicUser=yes
UMask=0077
CapabilityBoundingSet=
NoNewPrivileges=yes
PrivateDevices=yes
PrivateUsers=yes
ProtectHome=tmpfs
ProtectClock=yes
ProtectControlGroups=yes
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
RestrictAddressFamilies=AF_INET AF_INET6 AF_UNIX
RestrictNamespaces=yes
RestrictRealtime=yes
LockPersonality=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service @pkey
SystemCallFilter=~@privileged @resources
SystemCallErrorNumber=EPERM
# V8 compiles JavaScript into memory that is both writable and executable.
MemoryDenyWriteExecute=no`;

function quoted(word: string): string {
  const escaped = word.replaceAll("%", "%%").replaceAll("\0", "%");
  return /[\s"'\\;]/.test(escaped) ? JSON.stringify(escaped) : escaped;
}

/** A service on HTTP. Tokens and CA_FILE arrive as credentials, so their files can stay readable by root alone. */
export function systemdUnit(entry: URL, given: Environment, net: string[]): string {
  const env: Environment = {};
  const credentials: string[] = [];
  const missing: string[] = [];
  for (const [name, value] of Object.entries(given)) {
    if (value !== PLACEHOLDER && !name.endsWith("_FILE")) {
      env[name] = value;
      continue;
    }
    const base = name.replace(/_FILE$/, "");
    const id = base.toLowerCase().replaceAll("_", "-");
    const path = value === PLACEHOLDER ? `/etc/trilium-mcp/${id}` : value;
    if (value === PLACEHOLDER) missing.push(`# Put the value of ${name} in ${path}, readable by root only.`);
    credentials.push(`LoadCredential=${id}:${path.replaceAll("%", "%%")}`);
    env[`${base}_FILE`] = `${CREDENTIALS}/${id}`;
  }
  const folders = [env.FILES_DIR ??= FILES, env.MCP_STATE_DIR ??= STATE].filter((path) => path !== "none");
  const command = commandFor(entry, { net, read: [CREDENTIALS, ...folders], write: folders });
  const source = Deno.build.standalone || entry.protocol !== "file:" ? [] : [fileURLToPath(new URL("..", entry))];
  // The hardening hides home and temporary folders, so a program that lives there is mounted back in.
  const hidden = [command[0]!, ...source].filter((path) => /^\/(home|root|tmp|var\/tmp)\//.test(path));
  if (!Deno.build.standalone) env.DENO_DIR = "/var/cache/trilium-mcp";
  const properties = [
    ...credentials,
    ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    ...(Deno.build.standalone ? [] : ["CacheDirectory=trilium-mcp"]),
    ...folders.map((path) =>
      path === FILES || path === STATE ? `StateDirectory=${basename(path)}` : `BindPaths=${quoted(path)}`
    ),
    ...hidden.map((path) => `BindReadOnlyPaths=${quoted(path)}`),
  ];

  return [
    "# Save as /etc/systemd/system/trilium-mcp.service, then: systemctl enable --now trilium-mcp",
    ...missing,
    "# To see what assistants have changed, run the next line as root. In place of log, write log ID or undo ID.",
    `# ${logCommand(command, properties).replaceAll("\n", "\n# ")}`,
    "[Unit]",
    "Description=MCP server for Trilium and SilverBullet",
    "Wants=network-online.target",
    "After=network-online.target",
    "",
    "[Service]",
    `ExecStart=${command.map((word) => quoted(word).replaceAll("$", "$$$$")).join(" ")}`,
    "Restart=on-failure",
    "RestartSec=5",
    ...properties,
    "",
    HARDENING,
    "",
    "[Install]",
    "WantedBy=multi-user.target",
  ].join("\n");
}

/** Runs `log` with the service's settings and as its user, whom units share when they give the same name. */
function logCommand(command: string[], properties: string[]): string {
  const unit = "trilium-mcp-log";
  const credentials = `/run/credentials/${unit}.service`;
  // systemd-run expands no specifiers.
  const expanded = properties.map((line) => line.replace(/%[%d]/g, (found) => found === "%%" ? "%" : credentials));
  const user = ["DynamicUser=yes", "User=trilium-mcp", "ProtectHome=tmpfs"];
  return [
    ...["systemd-run", "--pipe", "--quiet", "--collect", `--unit=${unit}`],
    ...[...user, ...expanded].flatMap((property) => ["-p", property]),
    ...command.map((word) => word.replaceAll(CREDENTIALS, credentials).replaceAll("$", "$$$$")),
    "log",
  ].map(shellWord).join(" ");
}
