import type { CommandLine, Sources } from "../config/sources.ts";
import { UserError } from "../lib/errors.ts";
import { VERSION } from "../lib/version.ts";
import { doctor } from "./doctor.ts";
import { health } from "./health.ts";
import { helpText } from "./help.ts";
import { print } from "./output.ts";
import { setup } from "./setup.ts";

/** Runs a command such as `doctor`, or --help or --version. Resolves to the exit code. */
export async function runCommand(
  { words, options }: CommandLine,
  readSources: () => Sources,
  entry: URL,
): Promise<number> {
  const [command, ...rest] = words.map((word) => word.toLowerCase());
  if (options.has("help") || command === "help") print(helpText());
  else if (options.has("version")) print(`trilium-mcp ${VERSION}`);
  else if (command === "setup") setup(rest.join("-"), readSources(), entry);
  else if (command === "token" && rest.length === 0) print(newToken());
  else if (command === "health" && rest.length === 0) await health(readSources());
  else if (command === "doctor" && rest.length === 0) return await doctor(readSources, entry) ? 0 : 1;
  else {
    // The word is not repeated, since it could be a token that has lost its flag.
    throw new UserError("An argument is neither a flag nor a command (setup, doctor, token, health). See --help.");
  }
  return 0;
}

/** Hexadecimal, so that it needs no quoting anywhere. */
function newToken(): string {
  return crypto.getRandomValues(new Uint8Array(32)).toHex();
}
