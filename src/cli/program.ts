import { fileURLToPath } from "node:url";
import { PUBLIC } from "../sandbox/allowed_hosts.ts";
import { ENV_PERMISSION } from "../config/table.ts";

/** What every way of running the program needs besides its permissions. */
export const RUNTIME_FLAGS = [
  "--no-prompt",
  "--unstable-worker-options",
  "--unstable-no-legacy-abort",
  // A young generation of fixed size: few collections at start-up, and little growth under load.
  "--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4,--heap-growing-percent=50",
];

/** The bundle has no imports to resolve, so no configuration file goes with it. */
export const BUNDLE_FLAGS = ["--no-config", "--no-lock", "--no-npm", "--deny-import"];

export interface RequiredAccess {
  /** `host:port`, or entries of CLIP_ALLOWED_HOSTS. */
  net: string[];
  read: string[];
  write: string[];
}

/** The command that starts this same program: the binary, or Deno with only the permissions given. */
export function commandFor(entry: URL, { net, read, write }: RequiredAccess): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const local = entry.protocol === "file:";
  const jsr = /^https:\/\/jsr\.io\/(@[^/]+\/[^/]+)\/([^/]+)\//.exec(entry.href);
  // In a permission list, a comma inside a path is written twice.
  const allow = (name: string, list: string[]): string[] =>
    list.length > 0 ? [`--allow-${name}=${list.map((item) => item.replaceAll(",", ",,")).join(",")}`] : [];
  return [
    Deno.execPath(),
    "run",
    ...RUNTIME_FLAGS,
    ...(local && entry.pathname.endsWith(".js") ? BUNDLE_FLAGS : []),
    // A client's working directory can hold another project's deno.json.
    ...(local ? [] : ["--no-config"]),
    ...(local || jsr ? [] : [`--import-map=${new URL("../deno.json", entry)}`]),
    ...(net.includes(PUBLIC) ? ["--allow-net"] : allow("net", net)),
    ...allow("read", local ? [fileURLToPath(new URL(".", entry)), ...read] : read),
    ...allow("write", write),
    `--allow-env=${ENV_PERMISSION}`,
    local ? fileURLToPath(entry) : jsr ? `jsr:${jsr[1]}@${jsr[2]}` : entry.href,
  ];
}
