import { parseEnv } from "node:util";
import { UserError } from "../lib/errors.ts";
import type { Layer } from "./sources.ts";
import { VARIABLES } from "./table.ts";

const ASSIGNMENT = /^(?:export\s+)?([a-z_][\w.-]*)\s*=\s*(.*)$/i;
const QUOTED = /^("[^"]*"|'[^']*'|`[^`]*`)\s*(#.*)?$/;

/**
 * Reads our variables from a .env file. `parseEnv` silently drops what it does not understand, and a lost TRILIUM_ROOT
 * would expose every note, so each line is checked first. Errors give the line's number, never its text.
 */
export function parseEnvFile(text: string, path: string): Layer {
  const layer: Layer = new Map();
  for (const [index, untrimmed] of text.split(/\r\n|[\r\n]/).entries()) {
    const line = untrimmed.trim();
    if (line === "" || line.startsWith("#")) continue;
    const place = `line ${index + 1} of ${path}`;
    const refusal = (problem: string): UserError => new UserError(`Cannot read ${place}: ${problem}.`);
    if (/[\0\ufffd]/.test(line)) throw refusal("it is not UTF-8. Save the file as UTF-8");
    const [, key, written = ""] = ASSIGNMENT.exec(line) ?? [];
    if (!key) throw refusal("it is not NAME=value. Correct it, or start it with # to make it a comment");
    const name = key.toUpperCase();
    if (!VARIABLES.includes(name)) continue;

    if (/^["'`]/.test(written)) {
      if (!QUOTED.test(written)) throw refusal(`the quotes around the value of ${name} must open and close it`);
    } else if (/^[^#]*[^#\s]#|^#\S/.test(written)) {
      throw refusal(`the # in ${name} could start a comment. Put the value in quotes, or a space before the comment`);
    }
    // No setting holds a line break: "C:\new" is a path.
    const value = (parseEnv(`value=${written}`) as { value: string }).value.replaceAll("\n", "\\n").trim();
    const earlier = layer.get(name);
    if (earlier && earlier.text !== value) throw refusal(`it sets ${earlier.label} again. Keep one of the two`);
    if (value) layer.set(name, { text: value, label: `${name} (${place})` });
  }
  return layer;
}
