import { z } from "zod";
import { UserError } from "../lib/errors.ts";
import type { Reply, Tool, ToolContext } from "./define.ts";
import { type OnUnknown, respellArguments } from "./respell.ts";
import { type JsonSchema, schemaOf } from "./schema.ts";

const parsers = new WeakMap<Tool, { type: z.ZodObject; schema: JsonSchema }>();

/** Clients that must fill every field send 0 or an empty list for the ones that they do not use. */
const isFiller = (value: unknown): boolean => value === 0 || (Array.isArray(value) && value.length === 0);

function removeAt(args: unknown, path: PropertyKey[]): void {
  const owner = path.slice(0, -1).reduce((value, key) => Reflect.get(Object(value), key), args);
  Reflect.deleteProperty(Object(owner), path.at(-1) ?? "");
}

/** Checks a call's arguments against the tool's input, in any spelling that means only one thing. */
function parseArguments(tool: Tool, given: unknown, onUnknown: OnUnknown): Record<string, unknown> {
  const { type, schema } = parsers.getOrInsertComputed(tool, () => {
    const type = z.object(tool.input);
    return { type, schema: schemaOf(type) };
  });
  const args = respellArguments(given, schema, tool.name, onUnknown);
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
  throw new UserError(`Invalid arguments for ${tool.name}. ${problems.join("; ")}.`);
}

/** An unknown name stops a tool that writes, since it could be a misspelt `dryRun`. Any other tool runs without it. */
export async function runTool(
  tool: Tool,
  given: unknown,
  context: ToolContext,
  { writes }: { writes: boolean },
): Promise<Reply> {
  let firstUnknown: string | undefined;
  try {
    const args = parseArguments(tool, given, (sentence) => {
      if (writes) throw new UserError(sentence);
      firstUnknown ??= sentence;
      context.notices.add(sentence.replace(/^Unknown/, "Ignored the unknown"));
    });
    return await tool.run(args, context);
  } catch (error) {
    if (firstUnknown && error instanceof UserError) error.message += ` ${firstUnknown}`;
    throw error;
  }
}
