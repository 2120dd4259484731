// The settings of the HTTP interface, and the extra headers for a back end. No message here shows a value.
import { UserError } from "../lib/errors.ts";
import { KNOWN_CLIENT_HOSTS } from "../lib/known_clients.ts";
import { hasOAuth, type HttpSettings } from "../lib/settings.ts";
import { granted } from "../sandbox/worker.ts";
import type { Given, Sources } from "./sources.ts";
import * as value from "./values.ts";

const MIN_PASSWORD_LENGTH = 16;
/** Headers that this program, or HTTP itself, decides. */
const RESERVED_HEADERS = /^(authorization|host|connection|transfer-encoding|content-(type|length))$/;

export function listenAddressFrom(sources: Sources): { host: string; port: number } {
  return {
    host: sources.get("MCP_HOST", value.asListenHost) ?? "127.0.0.1",
    port: sources.get("MCP_PORT", value.asPort) ?? 6969,
  };
}

export function httpFrom(sources: Sources): HttpSettings {
  const token = sources.get("MCP_AUTH_TOKEN", value.asToken);
  const login = {
    ownerPassword: sources.get("MCP_OWNER_PASSWORD", asPassword),
    publicUrl: sources.get("MCP_PUBLIC_URL", asPublicUrl),
  };
  const noAuth = sources.line.options.has("no-auth");
  if (!token && !noAuth && !hasOAuth(login)) {
    throw new UserError(
      "HTTP needs MCP_AUTH_TOKEN (`trilium-mcp token` makes one), or both MCP_PUBLIC_URL and MCP_OWNER_PASSWORD for " +
        "OAuth, or --no-auth to go without.",
    );
  }
  const guard = noAuth && sources.find("MCP_AUTH_TOKEN", "MCP_PUBLIC_URL");
  if (guard) throw new UserError(`Both --no-auth and ${guard.label} are set. Keep one.`);
  if (token && token === login.ownerPassword) {
    throw new UserError("MCP_OWNER_PASSWORD must differ from MCP_AUTH_TOKEN, which clients know.");
  }
  return {
    ...listenAddressFrom(sources),
    token,
    ...login,
    mayFetchClientDocuments: hasOAuth(login) && KNOWN_CLIENT_HOSTS.every((host) => granted({ name: "net", host })),
    clientId: sources.get("MCP_CLIENT_ID", ({ text }) => text),
    allowedHosts: sources.get("MCP_ALLOWED_HOSTS", value.asHostNames) ?? [],
    allowedOrigins: sources.get("MCP_ALLOWED_ORIGINS", value.asOrigins) ?? [],
  };
}

function asPassword({ text, label }: Given): string {
  const password = text.normalize();
  if (/[\r\n]/.test(password)) throw new UserError(`${label} holds a line break, which cannot be typed at the login.`);
  if ([...password].length >= MIN_PASSWORD_LENGTH) return password;
  throw new UserError(
    `${label} must have at least ${MIN_PASSWORD_LENGTH} characters. \`trilium-mcp token\` makes one.`,
  );
}

/** Gives the origin. The address may end in /mcp, as it does in a client. */
function asPublicUrl({ text, label }: Given): string {
  const url = /^https?:\/\/[^\s,*@?#]+$/i.test(text) && URL.parse(text);
  if (!url || (url.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname))) {
    throw new UserError(`${label} must be an address such as https://mcp.example.com. Only loopback may use http://.`);
  }
  if (/^(\/mcp)?\/*$/i.test(url.pathname)) return url.origin;
  throw new UserError(`${label} cannot have a path, since clients look for the login at the top. Use a subdomain.`);
}

/** `Name: value` pairs, separated by line breaks, commas or semicolons; or a JSON object. */
export function asHeaders({ text, label }: Given): Record<string, string> {
  const pairs = text.startsWith("{")
    ? entriesOfJson(text)
    : text.split(/[\r\n]+|(?:\\n|[,;])\s*(?=[\w-]+ *:(?!\/\/))/).filter((pair) => pair.trim())
      .map((pair) => /^(.*?):(.*)$/.exec(pair)?.slice(1) ?? []);
  const headers = pairs.map(([name, content]) => [name?.trim().toLowerCase() ?? "", content?.trim() ?? ""] as const);
  if (headers.length === 0 || headers.some(([name, content]) => !/^[\w-]+$/.test(name) || !/^[ -~]+$/.test(content))) {
    throw new UserError(`${label} must hold headers in plain ASCII, as in "Name: value, Other-Name: value".`);
  }
  const [reserved] = headers.find(([name]) => RESERVED_HEADERS.test(name)) ?? [];
  if (reserved) {
    const advice = reserved === "authorization" ? " It carries the token; many proxies take Proxy-Authorization." : "";
    throw new UserError(`${label} cannot set the header ${reserved}.${advice}`);
  }
  return Object.fromEntries(headers);
}

/** Empty unless the text is a JSON object of strings. */
function entriesOfJson(text: string): string[][] {
  try {
    const entries = Object.entries<string>(JSON.parse(text));
    return entries.every(([, content]) => typeof content === "string") ? entries : [];
  } catch {
    return [];
  }
}
