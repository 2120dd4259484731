import { readPath } from "../config/files.ts";
import { settingsFrom } from "../config/settings.ts";
import { Sources } from "../config/sources.ts";
import { stateFrom } from "../config/state_dir.ts";
import { ROWS } from "../config/table.ts";
import { addressesOf } from "../launcher/permissions.ts";
import { UserError } from "../lib/errors.ts";
import { KNOWN_CLIENT_HOSTS } from "../lib/known_clients.ts";
import { log } from "../lib/log.ts";
import { granted } from "../sandbox/worker.ts";
import { CLIENTS, type Environment, PLACEHOLDER } from "./client_configs.ts";
import { print } from "./output.ts";
import { commandFor } from "./program.ts";
import { systemdUnit } from "./systemd_unit.ts";

export const TARGETS = [...Object.keys(CLIENTS), "systemd"];

/** Prints a configuration with the current settings, except for tokens. Instructions go to stderr. */
export function setup(target: string, sources: Sources, entry: URL): void {
  const name = TARGETS.find((name) => name.replace("-", "") === target.replace(/[-_ ]/g, ""));
  if (!name) throw new UserError(`setup needs one of: ${TARGETS.join(", ")}.`);
  const client = CLIENTS[name];
  const env = environmentFrom(sources, !client);
  // Validated first, so that a configuration that would not start is never printed.
  const settings = settingsFrom(
    new Sources({ words: [], options: new Map(), values: new Map() }, {
      ...withSampleSecrets(env),
      MCP_STATE_DIR: "none",
    }),
  );
  env.TZ = settings.timeZone;
  env.TOOLS ??= "compact";
  const net = [...addressesOf(settings).keys(), ...(env.CLIP_ALLOWED_HOSTS ? settings.clipAllowedHosts : [])];
  if (env.MCP_PUBLIC_URL) net.push(...KNOWN_CLIENT_HOSTS);

  if (client) {
    const folder = settings.filesDir ?? makeFilesDir(sources.home);
    if (folder) env.FILES_DIR = folder;
    const write = [folder, addStateDir(env, sources)].filter((path) => path !== undefined);
    const read = Object.keys(env).filter((name) => name.endsWith("_FILE")).map((name) => env[name]!);
    print(client.render(commandFor(entry, { net, read: [...read, ...write], write }), env));
    log(client.advice);
    if (!client.asksForTokens && Object.values(env).includes(PLACEHOLDER)) {
      log(
        `Replace ${PLACEHOLDER} with the token${
          env.TRILIUM_HEADERS || env.SB_HEADERS ? ", and with the headers" : ""
        }.`,
      );
    }
  } else {
    // Otherwise the unit has systemd make a folder.
    if (sources.find("MCP_STATE_DIR")) addStateDir(env, sources);
    print(systemdUnit(entry, env, net));
  }

  if (!settings.trilium?.rights.update && !settings.silverbullet?.rights.update) {
    log("The assistant will only read. To let it write, run setup again with --enable-updates.");
  } else if (settings.trilium && !env.CLIP_ALLOWED_HOSTS && !Deno.build.standalone) {
    log("Deno will allow only your back end. For clip_url, run setup again with --clip-allowed-hosts public.");
  }
}

function environmentFrom(sources: Sources, overHttp: boolean): Environment {
  const env: Environment = {};
  for (const { name, secret } of ROWS) {
    const isForHttp = name.startsWith("MCP_") && name !== "MCP_JOURNAL_DAYS";
    const given = name !== "MCP_STATE_DIR" && (overHttp || !isForHttp) && sources.find(name);
    if (!given) continue;
    if (/_(FILE|DIR)$/.test(given.variable)) {
      env[secret ? `${name}_FILE` : name] = readPath(given.label, given.text, Deno.realPathSync);
    } else env[name] = secret ? PLACEHOLDER : given.text;
  }
  if (sources.line.options.has("read-only")) env.UPDATING_DISABLED = env.DELETING_DISABLED = "true";
  if (!env.SB_URL && sources.line.options.get("backend") === "silverbullet") {
    env.SB_URL = "http://localhost:3000";
    log(`Assuming that SilverBullet is at ${env.SB_URL}. Give another address with --url.`);
  } else if (!env.TRILIUM_URL && !env.SB_URL) {
    env.TRILIUM_URL = "http://localhost:8080";
    log(`Assuming that Trilium is at ${env.TRILIUM_URL}. Give another address with --url.`);
  }
  if (overHttp) env.MCP_TRANSPORT = "http";
  const tokens = {
    TRILIUM_TOKEN: env.TRILIUM_URL,
    SB_AUTH_TOKEN: env.SB_URL,
    MCP_AUTH_TOKEN: overHttp && !env.MCP_PUBLIC_URL,
    MCP_OWNER_PASSWORD: env.MCP_PUBLIC_URL,
  };
  for (const [name, needed] of Object.entries(tokens)) if (needed && !env[`${name}_FILE`]) env[name] = PLACEHOLDER;
  return env;
}

/** Makes the state folder, and names it in `env`: a client may start the server without a home folder. */
function addStateDir(env: Environment, sources: Sources): string | undefined {
  const { dir, inMemoryBecause } = stateFrom(sources, env.FILES_DIR);
  if (dir) env.MCP_STATE_DIR = dir;
  else if (sources.find("MCP_STATE_DIR")?.text.toLowerCase() === "none") env.MCP_STATE_DIR = "none";
  log(
    dir
      ? `The journal for undo and the search index, which hold text of your notes, will be kept in ${dir}.`
      : `Without a state folder, undo ends with the process: ${inMemoryBecause}.`,
  );
  return dir;
}

/** Replaces each placeholder with a text of its own that is valid as a token, a password and a header. */
function withSampleSecrets(env: Environment): Environment {
  const sample = ([name, text]: [string, string]): string[] => [name, text === PLACEHOLDER ? `${name}: ${text}` : text];
  return Object.fromEntries(Object.entries(env).map(sample));
}

/** Creates a dedicated folder, since the assistant can upload whatever is in it. */
function makeFilesDir(home: string | undefined): string | undefined {
  const path = `${home}/trilium-mcp-files`;
  if (home && granted({ name: "write", path })) {
    try {
      Deno.mkdirSync(path, { recursive: true });
      log(`Uploads and exports will go through the folder ${path}. Choose another with --files-dir.`);
      return Deno.realPathSync(path);
    } catch {
      // The advice below covers a home folder that cannot be written to.
    }
  }
  log("For uploads and exports by path, run setup again with --files-dir and a folder.");
}
