import { UserError } from "../lib/errors.ts";
import type { Rights, Settings, SilverBulletSettings, TriliumSettings } from "../lib/settings.ts";
import { parseAllowedHosts } from "../sandbox/allowed_hosts.ts";
import { mayRead } from "./files.ts";
import { asHeaders, httpFrom } from "./http.ts";
import type { Sources } from "./sources.ts";
import { stateFrom } from "./state_dir.ts";
import * as value from "./values.ts";

const NO_RIGHTS: Rights = { update: false, delete: false };
const TIMEOUT_MS = 30_000;

/** Throws a `UserError` of one line that names the missing or wrong setting. */
export function settingsFrom(sources: Sources): Settings {
  const rights = rightsFrom(sources);
  const trilium = triliumFrom(sources, rights);
  const silverbullet = silverBulletFrom(sources, rights);
  if (!silverbullet && sources.line.options.get("backend") === "silverbullet") {
    throw new UserError("--backend silverbullet needs SB_URL and SB_AUTH_TOKEN, or --url and --token.");
  }
  if (!trilium && !silverbullet) {
    throw new UserError(
      "TRILIUM_URL and TRILIUM_TOKEN are not set (nor SB_URL and SB_AUTH_TOKEN, for SilverBullet). " +
        (mayRead(".env") ? "See --help." : "If they are in a .env here, add it to Deno's --allow-read."),
    );
  }
  if (trilium?.url === silverbullet?.url) {
    throw new UserError(`TRILIUM_URL and SB_URL are the same address.${backendAdvice(sources)}`);
  }
  const prefixFlag = sources.line.values.get("SB_PREFIX");
  if (prefixFlag && !silverbullet) {
    throw new UserError(`${prefixFlag.label} is for SilverBullet. Add --backend silverbullet, or set SB_URL.`);
  }
  const filesDir = sources.get("FILES_DIR", value.asFolder);
  return {
    trilium,
    silverbullet,
    allowScripts: sources.get("ALLOW_SCRIPTS", value.asBoolean) ?? false,
    allowSharing: sources.get("ALLOW_SHARING", value.asBoolean) ?? false,
    tools: sources.get("TOOLS", value.asTools) ?? "all",
    filesDir,
    clipAllowedHosts: sources.get("CLIP_ALLOWED_HOSTS", ({ text }) => parseAllowedHosts(text)) ?? ["public"],
    searchIndex: sources.get("SEARCH_INDEX", value.asBoolean) ?? true,
    caCerts: sources.get("CA_FILE", value.asCertificates),
    timeZone: sources.get("TZ", value.asTimeZone) ?? Temporal.Now.timeZoneId(),
    // Other programs set HOST and PORT too, so they are looked at only when they matter.
    http: sources.get("MCP_TRANSPORT", value.asTransport) === "http" ? httpFrom(sources) : undefined,
    // Last, since it makes the folder.
    state: stateFrom(sources, filesDir),
  };
}

function rightsFrom(sources: Sources): Rights {
  const update = sources.get("UPDATING_DISABLED", value.asBoolean) === false;
  const remove = sources.get("DELETING_DISABLED", value.asBoolean) === false;
  if (sources.line.options.has("read-only")) return NO_RIGHTS;
  if (remove && !update) {
    throw new UserError("DELETING_DISABLED=false (--enable-deletes) needs UPDATING_DISABLED=false (--enable-updates).");
  }
  return { update, delete: remove };
}

type Login = { url: string; token: string };

function urlAndTokenFrom(sources: Sources, urlName: string, tokenName: string): Login | undefined {
  const url = sources.get(urlName, value.asBackendUrl);
  const token = sources.get(tokenName, value.asToken);
  if (url && token) return { url, token };
  const advice = backendAdvice(sources);
  if (url) {
    throw new UserError(`${tokenName} is not set, and ${urlName} needs it. ${tokenName}_FILE works too.${advice}`);
  }
  if (token) throw new UserError(`${urlName} is not set, although ${tokenName} is.${advice}`);
}

/** A hint for people who come from sb-mcp, where --url and --token mean SilverBullet. */
function backendAdvice({ line }: Sources): string {
  const ambiguous = line.values.values().some((given) => given.forSilverBullet);
  return ambiguous ? " If --url or --token is meant for SilverBullet, add --backend silverbullet." : "";
}

function triliumFrom(sources: Sources, rights: Rights): TriliumSettings | undefined {
  const login = urlAndTokenFrom(sources, "TRILIUM_URL", "TRILIUM_TOKEN");
  if (!login) return undefined;
  const root = sources.get("TRILIUM_ROOT", value.asNoteId) ?? "root";
  return {
    ...login,
    headers: sources.get("TRILIUM_HEADERS", asHeaders),
    timeoutMs: sources.get("TIMEOUT_MS", value.asMilliseconds) ?? TIMEOUT_MS,
    rights,
    root,
    writeRoot: sources.get("TRILIUM_WRITE_ROOT", value.asNoteId) ?? root,
  };
}

function silverBulletFrom(sources: Sources, rights: Rights): SilverBulletSettings | undefined {
  const login = urlAndTokenFrom(sources, "SB_URL", "SB_AUTH_TOKEN");
  return login && {
    ...login,
    headers: sources.get("SB_HEADERS", asHeaders),
    timeoutMs: sources.get(["SB_TIMEOUT_MS", "TIMEOUT_MS"], value.asMilliseconds) ?? TIMEOUT_MS,
    rights: sources.get("SB_READ_ONLY", value.asBoolean) ? NO_RIGHTS : rights,
    prefix: sources.get("SB_PREFIX", value.asPrefix) ?? "",
  };
}
