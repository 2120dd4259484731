import { isFile } from "../config/files.ts";
import { settingsFrom } from "../config/settings.ts";
import type { Sources } from "../config/sources.ts";
import { formatAddress, type ServerPermissions, serverPermissions } from "../launcher/permissions.ts";
import { UserError } from "../lib/errors.ts";
import { KNOWN_CLIENT_HOSTS } from "../lib/known_clients.ts";
import { hasOAuth, type HttpSettings, type Rights, type Settings } from "../lib/settings.ts";
import { VERSION } from "../lib/version.ts";
import { PUBLIC } from "../sandbox/allowed_hosts.ts";
import { granted, startWorker } from "../sandbox/worker.ts";
import { print } from "./output.ts";
import type { Finding } from "./probe.ts";

/** Prints what works, what does not and how to fix it. Resolves to true if every check passes. */
export async function doctor(readSources: () => Sources, entry: URL): Promise<boolean> {
  print(`trilium-mcp ${VERSION} on Deno ${Deno.version.deno}\n`);
  try {
    const sources = readSources();
    if (sources.files.length === 0 && isFile(".env")) {
      printFinding({
        level: "note",
        text: "The .env here is not read, since a back end is set elsewhere. --env-file reads it.",
      });
    }
    const settings = settingsFrom(sources);
    const permissions = serverPermissions(settings);
    const files = sources.files.length > 0 ? ` (read ${sources.files.join(" and ")})` : "";
    printFinding({ level: "ok", text: `The settings are valid${files}.` });
    for (const [backend, setting] of [[settings.trilium, "TRILIUM"], [settings.silverbullet, "SB"]] as const) {
      const names = Object.keys(backend?.headers ?? {}).join(", ");
      if (names) printFinding({ level: "ok", text: `${setting}_HEADERS adds to each request: ${names}.` });
    }
    const findings = await startWorker<Settings, Finding[]>(entry, "doctor", permissions).send(settings);
    findings.forEach(printFinding);
    printSection("The assistant may", describeAllowed(settings));
    printSection("The process may reach", describeReach(settings, permissions));
    return findings.every(({ level }) => level !== "FAIL");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    printFinding({ level: "FAIL", text: error.message });
    return false;
  }
}

function printFinding({ level, text }: Finding): void {
  print(`${level.padEnd(6)}${text.replaceAll("\n", "\n        ")}`);
}

function printSection(title: string, rows: Record<string, string | undefined>): void {
  print(`\n${title}`);
  for (const [name, text] of Object.entries(rows)) if (text) print(`  ${name.padEnd(14)}${text}`);
}

function describeRights(rights: Rights, where: string): string {
  if (rights.delete) return `create, change and delete ${where}`;
  return rights.update
    ? `create and change ${where}; not delete (DELETING_DISABLED)`
    : "not create, change or delete (UPDATING_DISABLED, --read-only)";
}

function describeAllowed(settings: Settings): Record<string, string | undefined> {
  const { trilium, silverbullet, allowScripts, allowSharing, timeZone } = settings;
  const notes = (root: string): string => root === "root" ? "all notes" : `the notes under ${root}`;
  const pages = silverbullet?.prefix ? `the pages in ${silverbullet.prefix}` : "all pages";
  return {
    Trilium: trilium && `read ${notes(trilium.root)}; ${describeRights(trilium.rights, notes(trilium.writeRoot))}`,
    SilverBullet: silverbullet && `read ${pages}; ${describeRights(silverbullet.rights, "them")}`,
    Scripts: `${allowScripts ? "" : "not "}write anything that runs as code (ALLOW_SCRIPTS)`,
    Sharing: trilium && `${allowSharing ? "" : "not "}publish notes (ALLOW_SHARING)`,
    Dates: `take "today" from the time zone ${timeZone} (TZ)`,
  };
}

function describeReach(
  settings: Settings,
  { net, write }: ServerPermissions,
): Record<string, string | undefined> {
  const { trilium, clipAllowedHosts, http, filesDir: folder } = settings;
  const clipped = clipAllowedHosts.map((host) => host === PUBLIC ? "any public address" : host).join(", ");
  const narrowed = granted({ name: "net" }) ? "" : ", as far as Deno's --allow-net lists it";
  return {
    Network: `${net.join(", ")}, and nothing else`,
    Files: folder
      ? `${folder}${write.includes(folder) ? "" : ", to read only (add it to --allow-write for exports)"}`
      : "none (FILES_DIR is not set)",
    State: settings.state.dir,
    Clipper: trilium?.rights.update ? `${clipped || "nothing"}${narrowed}; it has no token and no files` : undefined,
    ...http ? describeHttp(http) : { Clients: "the one that starts it, on stdio" },
  };
}

function describeHttp(http: HttpSettings): Record<string, string | undefined> {
  const address = http.publicUrl ?? `http://${formatAddress(http)}`;
  const ways = [http.token && "the bearer token", hasOAuth(http) && "OAuth"].filter(Boolean).join(" or ");
  const hosts = KNOWN_CLIENT_HOSTS.join(", ");
  return {
    Clients: `${address}/mcp, ${ways ? `with ${ways}` : "without a token (--no-auth)"}`,
    Owner: http.ownerPassword && `the pages at ${address}/, with MCP_OWNER_PASSWORD`,
    OAuth: !hasOAuth(http)
      ? "off; it needs both MCP_PUBLIC_URL and MCP_OWNER_PASSWORD"
      : http.mayFetchClientDocuments
      ? `${hosts}, for their clients' metadata; that worker has no token and no files`
      : `not ${hosts} (--allow-net), so their clients register themselves and their names are not verified`,
  };
}
