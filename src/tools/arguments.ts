import { z } from "zod";
import { UserError } from "../lib/errors.ts";
import type { Tool } from "./define.ts";
import { respellArguments } from "./respell.ts";
import { type JsonSchema, schemaOf } from "./schema.ts";

const parsers = new WeakMap<Tool, { type: z.ZodObject; schema: JsonSchema }>();

interface Context {
  /** Whether the call can change anything. A misspelt `dryRun` must then stop it. */
  writes: boolean;
  notices: Set<string>;
}

/** Clients that must fill every field send 0 or an empty list for the ones that they do not use. */
const isFiller = (value: unknown): boolean => value === 0 || (Array.isArray(value) && value.length === 0);

function removeAt(args: unknown, path: PropertyKey[]): void {
  const owner = path.slice(0, -1).reduce((value, key) => Reflect.get(Object(value), key), args);
  Reflect.deleteProperty(Object(owner), path.at(-1) ?? "");
}

/** Checks a call's arguments against the tool's input, in any spelling that means only one thing. */
export function parseArguments(tool: Tool, given: unknown, { writes, notices }: Context): Record<string, unknown> {
  const { type, schema } = parsers.getOrInsertComputed(tool, () => {
    const type = z.object(tool.input);
    return { type, schema: schemaOf(type) };
  });
  const unknown: string[] = [];
  const args = respellArguments(given, schema, tool.name, (sentence) => unknown.push(sentence));
  if (writes && unknown[0]) throw new UserError(unknown[0]);
  for (const sentence of unknown.slice(0, 3)) notices.add(sentence.replace(/^Unknown/, "Ignored the unknown"));

  const parsed = type.safeParse(args, { reportInput: true });
  if (parsed.success) return parsed.data;
  for (const { path, input } of parsed.error.issues) if (isFiller(input)) removeAt(args, path);
  const withoutFillers = type.safeParse(args);
  if (withoutFillers.success) return withoutFillers.data;

  const failing = new Set(withoutFillers.error.issues.map(({ path }) => path.join(".")));
  const problems = parsed.error.issues.filter(({ path, input }) => !isFiller(input) || failing.has(path.join(".")))
    .slice(0, 5).map(({ path, input, message }) =>
      `${path.join(".") || "arguments"}${input === undefined ? " is required" : `: ${message.replace(/\.$/, "")}`}`
    );
  throw new UserError(
    [`Invalid arguments for ${tool.name}. ${problems.join("; ")}.`, ...unknown.slice(0, 1)].join(" "),
  );
}
