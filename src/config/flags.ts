import { parseArgs } from "node:util";
import { UserError } from "../lib/errors.ts";
import type { CommandLine } from "./sources.ts";
import { OPTIONS, ROWS, SHORT_FLAGS } from "./table.ts";

interface Flag {
  /** The variable it sets; absent for an option. */
  variable?: string;
  /** The value that a flag without one stands for. */
  preset?: string;
}

const FLAGS = new Map<string, Flag>(OPTIONS.map(({ flag, value }) => [flag, value ? {} : { preset: "true" }]));
for (const { name, flags, switches = {}, secret } of ROWS) {
  for (const flag of flags) {
    FLAGS.set(flag, { variable: name });
    if (secret) FLAGS.set(`${flag}-file`, { variable: `${name}_FILE` });
  }
  for (const [flag, preset] of Object.entries(switches)) FLAGS.set(flag, { variable: name, preset });
}

const FOR_SILVERBULLET: Record<string, string> = {
  "url": "SB_URL",
  "token": "SB_AUTH_TOKEN",
  "token-file": "SB_AUTH_TOKEN_FILE",
};

/** Errors name the flag but never its value, which could be a token. */
export function parseFlags(args: string[]): CommandLine {
  const { tokens } = parseArgs({
    // npm needs `--` before a script's flags, and `deno task` passes it on.
    args: args[0] === "--" ? args.slice(1) : args,
    strict: false,
    tokens: true,
    options: Object.fromEntries([...FLAGS].map(([flag, { preset }]) => [flag, {
      type: preset === undefined ? "string" as const : "boolean" as const,
      ...(SHORT_FLAGS[flag] && { short: SHORT_FLAGS[flag] }),
    }])),
  });
  const line: CommandLine = { words: [], options: new Map(), values: new Map() };
  const given = new Map<string, string>();
  for (const token of tokens) {
    if (token.kind === "positional") line.words.push(token.value);
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    const flag = FLAGS.get(name);
    if (!flag) throw new UserError(`There is no flag ${rawName}. --help lists the flags.`);
    if (flag.preset !== undefined && value !== undefined) throw new UserError(`${rawName} takes no value.`);
    if (flag.preset === undefined && (!value?.trim() || (!inlineValue && value.startsWith("--")))) {
      throw new UserError(`${rawName} needs a value.`);
    }
    const text = flag.preset ?? value!;
    if ((given.get(name) ?? text) !== text) throw new UserError(`${rawName} is given twice. Give it once.`);
    given.set(name, text);
  }

  const backend = given.get("backend")?.trim().toLowerCase() ?? "trilium";
  if (backend !== "trilium" && backend !== "silverbullet") {
    throw new UserError("--backend must be trilium or silverbullet.");
  }
  for (const [name, text] of given) {
    const variable = (backend === "silverbullet" && FOR_SILVERBULLET[name]) || FLAGS.get(name)!.variable;
    if (!variable) line.options.set(name, name === "backend" ? backend : text);
    else if ((line.values.get(variable)?.text ?? text) === text) {
      const forSilverBullet = given.has("backend") ? undefined : FOR_SILVERBULLET[name];
      line.values.set(variable, { text, label: `--${name} (${variable})`, forSilverBullet });
    } else throw new UserError(`--${name} and ${line.values.get(variable)!.label} set the same thing. Give one.`);
  }
  return line;
}
