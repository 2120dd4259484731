import { UserError } from "../lib/errors.ts";
import { parseEnvFile } from "./env_file.ts";
import { isFile, readText } from "./files.ts";
import { HOME_VARIABLES, ROWS, VARIABLES, variablesOf } from "./table.ts";

/** The text of one setting, before it is parsed. */
export interface Given {
  text: string;
  /** Names the setting, and where it was given, in a message. */
  label: string;
  /** For --url and --token without --backend: the variable that they would set for SilverBullet. */
  forSilverBullet?: string;
}

/** The variables that one source sets. */
export type Layer = Map<string, Given>;

export interface CommandLine {
  /** The command and its arguments. */
  words: string[];
  /** The flags that have no variable. */
  options: Map<string, string>;
  values: Layer;
}

const BACKEND_VARIABLES = VARIABLES.filter((name) => /^(TRILIUM|SB)_(URL|(AUTH_)?TOKEN)/.test(name));

/** Gives --token to SilverBullet when SB_URL is the only other back-end variable, and --url when SB_AUTH_TOKEN is. */
function redirectFlagToSilverBullet(flags: Layer, configured: string[]): void {
  const [flagged = "", other = "", ...more] = configured;
  const { text, label, forSilverBullet } = flags.get(flagged) ?? {};
  if (!forSilverBullet || !other.startsWith("SB_") || more.length > 0) return;
  if ((forSilverBullet === "SB_URL") === (other === "SB_URL")) return;
  flags.delete(flagged);
  flags.set(forSilverBullet, { text: text!, label: label!.replace(flagged, forSilverBullet) });
}

/** Flags, then the environment, then files: the first source that gives a setting decides it. */
export class Sources {
  readonly line: CommandLine;
  /** The .env files that were read. */
  readonly files: string[] = [];
  readonly environment: Record<string, string | undefined>;
  readonly home: string | undefined;
  readonly #layers: Layer[];

  constructor(line: CommandLine, environment: Record<string, string | undefined>) {
    this.line = line;
    this.environment = environment;
    this.home = HOME_VARIABLES.map((name) => environment[name]).find(Boolean);
    const layer: Layer = new Map();
    for (const name of VARIABLES) {
      // Docker's --env-file and Windows' `set` leave the quotes in a value.
      const text = environment[name]?.trim().replace(/^(["'])(.*)\1$/, "$2").trim();
      // Claude Desktop leaves its placeholder in place of a folder that the user did not choose.
      const isUnchosen = name.endsWith("_DIR") && text?.startsWith("${user_config.");
      if (text && !isUnchosen) layer.set(name, { text, label: name });
    }
    this.#layers = [line.values, layer];
    const named = line.options.get("env-file");
    if (named) this.#addFile(this.#expandHome(named), "the file of --env-file");
    // Clients start us inside other people's repositories, whose .env must not redirect a token or switch writing on.
    const configured = BACKEND_VARIABLES.filter((name) => this.#layers.some((layer) => layer.has(name)));
    if (configured.length === 0 && isFile(".env")) this.#addFile(".env", ".env");
    redirectFlagToSilverBullet(line.values, configured);
  }

  #expandHome(path: string): string {
    return this.home && /^~([/\\]|$)/.test(path) ? this.home + path.slice(1) : path;
  }

  #addFile(path: string, label: string): void {
    this.#layers.push(parseEnvFile(readText(label, path), path));
    this.files.push(path);
  }

  /** Finds the first of these settings in the first source that has any of them. */
  find(...names: string[]): Given & { variable: string } | undefined {
    const rows = names.map((name) => ROWS.find((row) => row.name === name)!);
    for (const layer of this.#layers) {
      for (const row of rows) {
        const [variable, ...others] = variablesOf(row).filter((name) => layer.has(name));
        if (!variable) continue;
        const { text, label } = layer.get(variable)!;
        const conflicting = row.secret && others.map((name) => layer.get(name)!).find((other) => other.text !== text);
        if (conflicting) throw new UserError(`Both ${label} and ${conflicting.label} are set. Keep one.`);
        if (/^\$\{.*\}$/.test(text)) {
          throw new UserError(`${label} holds a \${...} placeholder that nothing filled in.`);
        }
        return { variable, text: /_(FILE|DIR)$/.test(variable) ? this.#expandHome(text.trim()) : text.trim(), label };
      }
    }
  }

  /** The value of a setting, or `undefined` where it is not given. */
  get<T>(names: string | string[], parse: (given: Given) => T): T | undefined {
    const found = this.find(...[names].flat());
    if (!found) return undefined;
    const { variable, text, label } = found;
    const inFile = variable.endsWith("_FILE") && !ROWS.some(({ name }) => name === variable);
    return parse(
      inFile ? { text: readText(`the file of ${label}`, text).trim(), label: `The file of ${label}` } : found,
    );
  }
}
