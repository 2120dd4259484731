/** One setting. This table drives the flags, the help text and the list of variables that the program may read. */
export interface Row {
  /** The variable. */
  name: string;
  /** Other variables that mean the same. */
  aliases?: string[];
  /** Flags that take the value, the usual one first. */
  flags: string[];
  /** Flags without a value, each with the value it stands for. */
  switches?: Record<string, string>;
  /** What the help text calls the value. */
  value?: string;
  /** Never shown, and can be read from the file that `NAME_FILE` or `--flag-file` names. */
  secret?: true;
  help: string;
}

/** A flag that has no variable. */
export interface Option {
  flag: string;
  value?: string;
  help: string;
}

const flagOf = (name: string): string => name.toLowerCase().replaceAll("_", "-");

/** Every variable has the flag of its own name, after any shorter ones. */
function setting(name: string, value: string, help: string, { flags = [], ...rest }: Partial<Row> = {}): Row {
  return { name, value, help, flags: [...flags, flagOf(name)], ...rest };
}

function toggle(name: string, flag: string, value: string, help: string): Row {
  return { name, flags: [], switches: { [flag]: value }, help };
}

export const ROWS: Row[] = [
  setting("TRILIUM_URL", "URL", "Trilium's address", { flags: ["url"] }),
  setting("TRILIUM_TOKEN", "TOKEN", "From Trilium's Options > ETAPI", { flags: ["token"], secret: true }),
  setting("TRILIUM_HEADERS", "LIST", "Name: value pairs for an access proxy in front of Trilium", { secret: true }),
  setting("SB_URL", "URL", "SilverBullet's address"),
  setting("SB_AUTH_TOKEN", "TOKEN", "SilverBullet's API token", { secret: true }),
  setting("SB_HEADERS", "LIST", "Name: value pairs for an access proxy in front of SilverBullet", { secret: true }),
  toggle("UPDATING_DISABLED", "enable-updates", "false", "false allows creating and changing (default true)"),
  toggle("DELETING_DISABLED", "enable-deletes", "false", "false allows deleting; needs updating (default true)"),
  toggle("SB_READ_ONLY", "sb-read-only", "true", "Switches both off for SilverBullet alone"),
  toggle("ALLOW_SCRIPTS", "allow-scripts", "true", "true allows writes that would run code"),
  toggle(
    "ALLOW_SHARING",
    "allow-sharing",
    "true",
    "true allows writes that would publish a note or change a shared one",
  ),
  setting("TRILIUM_ROOT", "ID", "The subtree that is visible (default root)", { flags: ["root"] }),
  setting("TRILIUM_WRITE_ROOT", "ID", "The subtree that is writable (default: the same)", { flags: ["write-root"] }),
  setting("SB_PREFIX", "FOLDER", "The folder that SilverBullet access is confined to", { flags: ["prefix"] }),
  setting("TOOLS", "LIST", "all (default), compact, or names with commas"),
  setting("FILES_DIR", "PATH", "The one folder for uploads and exports"),
  setting("MCP_STATE_DIR", "PATH", "The folder for the journal, index and logins, or none", { flags: ["state-dir"] }),
  setting("MCP_JOURNAL_DAYS", "DAYS", "How long changes can be undone (default 30)", { flags: ["journal-days"] }),
  setting("CLIP_ALLOWED_HOSTS", "LIST", "host, host:port, *.domain or public (default public)"),
  setting("SEARCH_INDEX", "on|off", "The search index (default on)"),
  setting("CA_FILE", "PATH", "A private certificate authority to trust"),
  setting("TZ", "ZONE", 'Decides which day is "today" (default: the system\'s)'),
  setting("TIMEOUT_MS", "MS", "For one request to a back end (default 30000)", { flags: ["timeout"] }),
  setting("SB_TIMEOUT_MS", "MS", "The same for SilverBullet alone"),
  setting("MCP_TRANSPORT", "NAME", "stdio (default) or http", { switches: { http: "http" } }),
  setting("MCP_HOST", "HOST", "The address to listen on (default 127.0.0.1)", { flags: ["host"], aliases: ["HOST"] }),
  setting("MCP_PORT", "PORT", "The port to listen on (default 6969)", { flags: ["port"], aliases: ["PORT"] }),
  setting("MCP_AUTH_TOKEN", "TOKEN", "The bearer token that HTTP clients must send", {
    flags: ["http-token"],
    aliases: ["MCP_HTTP_TOKEN"],
    secret: true,
  }),
  setting("MCP_OWNER_PASSWORD", "TEXT", "Switches on the owner's pages; at least 16 characters", {
    flags: ["owner-password"],
    secret: true,
  }),
  setting("MCP_PUBLIC_URL", "URL", "The address that clients use. With the password, switches on OAuth", {
    flags: ["public-url"],
  }),
  setting("MCP_CLIENT_ID", "NAME", "Names the client in the log", { flags: ["client-id"] }),
  setting("MCP_ALLOWED_HOSTS", "LIST", "Further Host names under --no-auth", { flags: ["allowed-hosts"] }),
  setting("MCP_ALLOWED_ORIGINS", "LIST", "Web origins that may call the server", { flags: ["allowed-origins"] }),
];

export const OPTIONS: Option[] = [
  { flag: "backend", value: "NAME", help: "The back end of --url and --token: trilium (default) or silverbullet" },
  { flag: "read-only", help: "Switches updating and deleting off, whatever else is set" },
  { flag: "no-auth", help: "Serves HTTP without a token" },
  { flag: "env-file", value: "PATH", help: "Reads variables from this file" },
  { flag: "help", help: "Shows this text" },
  { flag: "version", help: "Shows the version" },
];

export const SHORT_FLAGS: Record<string, string> = { url: "u", token: "t", prefix: "p", help: "h", version: "v" };

/** All the variables of one setting, in order of precedence. */
export function variablesOf({ name, aliases = [], secret }: Row): string[] {
  return [name, ...aliases].flatMap((variable) => secret ? [variable, `${variable}_FILE`] : [variable]);
}

export const VARIABLES: string[] = ROWS.flatMap(variablesOf);

/** Deno would send requests, and so tokens, through these, even from a worker that may not reach the proxy. */
export const PROXY_VARIABLES: string[] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]
  .flatMap((name) => [name, name.toLowerCase()]);

/** Where the home folder is, for paths that start with `~`: no shell expands them in a client's configuration. */
export const HOME_VARIABLES = ["HOME", "USERPROFILE"];

/** The system's variables that we read where Deno allows it, and do without where it does not. */
export const OPTIONAL_VARIABLES: string[] = [...HOME_VARIABLES, "XDG_STATE_HOME", "LOCALAPPDATA"];

/** The value of `--allow-env`. */
export const ENV_PERMISSION: string = [
  ...new Set(
    [...VARIABLES, ...OPTIONAL_VARIABLES, ...PROXY_VARIABLES].map((name) =>
      name.replace(/^(TRILIUM|SB|MCP)_.*/, "$1_*")
    ),
  ),
].join(",");
