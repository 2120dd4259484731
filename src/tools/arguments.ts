import { z } from "zod";
import { quote, UserError } from "../lib/errors.ts";
import type { Tool } from "./define.ts";
import { type JsonSchema, schemaOf } from "./schema.ts";

const parsers = new WeakMap<Tool, { type: z.ZodObject; schema: JsonSchema }>();

/** Checks a call's arguments against the tool's input, in any spelling that means only one thing. */
export function parseArguments(tool: Tool, args: unknown): Record<string, unknown> {
  let parser = parsers.get(tool);
  if (!parser) {
    const type = z.object(tool.input);
    parsers.set(tool, parser = { type, schema: schemaOf(type) });
  }
  const parsed = parser.type.safeParse(respell(args ?? {}, parser.schema, tool.name), { reportInput: true });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, 5).map(({ path, input, message }) =>
    `${path.join(".") || "arguments"}${input === undefined ? " is required" : `: ${message.replace(/\.$/, "")}`}`
  );
  throw new UserError(`Invalid arguments for ${tool.name}. ${problems.join("; ")}.`);
}

/** Some clients send a list as JSON text, and a model may give a list's only item. */
function asList(value: unknown): unknown[] {
  if (typeof value !== "string") return Array.isArray(value) ? value : [value];
  try {
    const parsed = JSON.parse(value);
    return typeof parsed === "object" ? asList(parsed) : [value];
  } catch {
    return [value];
  }
}

/**
 * Takes snake_case names, `null` for an omitted value, quoted numbers and booleans, a whole number for a text, and enum
 * values in any case.
 */
function respell(value: unknown, schema: JsonSchema, owner: string): unknown {
  const { items, properties } = schema;
  if (items) return asList(value).map((item) => respell(item, items, owner));
  if (schema.type === "string" && Number.isSafeInteger(value)) return String(value);
  if (typeof value === "string") {
    if (schema.type === "string" && !schema.enum) return value;
    const word = value.trim().toLowerCase();
    if (schema.enum) return schema.enum.find((option) => option.toLowerCase() === word) ?? value;
    if (schema.type === "boolean" && (word === "true" || word === "false")) return word === "true";
    return schema.type === "integer" && /^-?\d+$/.test(word) ? Number(word) : value;
  }
  if (typeof value !== "object" || value === null || Array.isArray(value) || !properties) return value;

  const respelled: Record<string, unknown> = {};
  for (const [given, item] of Object.entries(value)) {
    const name = given.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    if (!Object.hasOwn(properties, name)) {
      const valid = Object.keys(properties).join(", ") || "none";
      throw new UserError(`Unknown argument ${quote(given)} for ${owner}. Valid names: ${valid}.`);
    }
    if (item === null) continue;
    if (Object.hasOwn(respelled, name)) throw new UserError(`${name} is given twice, in two spellings. Give it once.`);
    respelled[name] = respell(item, properties[name]!, name);
  }
  return respelled;
}
