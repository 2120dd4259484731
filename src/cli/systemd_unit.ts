import { fileURLToPath } from "node:url";
import { type Environment, PLACEHOLDER } from "./client_configs.ts";
import { commandFor } from "./program.ts";

/** Where a dynamic user's StateDirectory really is; /var/lib/trilium-mcp is a link to it. */
const STATE = "/var/lib/private/trilium-mcp";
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
  const folder = env.FILES_DIR ??= STATE;
  const command = commandFor(entry, { net, read: [CREDENTIALS, folder], write: [folder] });
  const source = Deno.build.standalone || entry.protocol !== "file:" ? [] : [fileURLToPath(new URL("..", entry))];
  // The hardening hides home and temporary folders, so a program that lives there is mounted back in.
  const hidden = [command[0]!, ...source].filter((path) => /^\/(home|root|tmp|var\/tmp)\//.test(path));

  return [
    "# Save as /etc/systemd/system/trilium-mcp.service, then: systemctl enable --now trilium-mcp",
    ...missing,
    "[Unit]",
    "Description=MCP server for Trilium and SilverBullet",
    "Wants=network-online.target",
    "After=network-online.target",
    "",
    "[Service]",
    `ExecStart=${command.map((word) => quoted(word).replaceAll("$", "$$$$")).join(" ")}`,
    "Restart=on-failure",
    "RestartSec=5",
    ...credentials,
    ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    ...(Deno.build.standalone ? [] : ["CacheDirectory=trilium-mcp", "Environment=DENO_DIR=%C/trilium-mcp"]),
    folder === STATE ? "StateDirectory=trilium-mcp" : `BindPaths=${quoted(folder)}`,
    ...hidden.map((path) => `BindReadOnlyPaths=${quoted(path)}`),
    "",
    HARDENING,
    "",
    "[Install]",
    "WantedBy=multi-user.target",
  ].join("\n");
}
