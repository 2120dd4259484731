import { z } from "zod";

/** The part of JSON Schema that every client accepts. */
export interface JsonSchema {
  type: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

/**
 * Written out because `z.toJSONSchema` takes 20 ms for our tools, at every start. Bounds and patterns are left out: they
 * cost tokens in every conversation, and a refused call explains them.
 */
export function schemaOf(type: z.core.$ZodType): JsonSchema {
  const { type: name, description, ...others } = undescribed(type);
  const text = z.globalRegistry.get(type)?.description ?? description;
  return { type: name, ...(text && { description: text }), ...others };
}

function undescribed(type: z.core.$ZodType): JsonSchema {
  if (type instanceof z.ZodOptional) return schemaOf(type.unwrap());
  if (type instanceof z.ZodPipe) return schemaOf(type.in instanceof z.ZodTransform ? type.out : type.in);
  if (type instanceof z.ZodDefault) {
    const preset = type.def.defaultValue;
    return { ...schemaOf(type.unwrap()), ...(preset !== false && { default: preset }) };
  }
  if (type instanceof z.ZodString) return { type: "string" };
  if (type instanceof z.ZodBoolean) return { type: "boolean" };
  if (type instanceof z.ZodNumber) return { type: type.format?.includes("int") ? "integer" : "number" };
  if (type instanceof z.ZodEnum) return { type: "string", enum: type.options as string[] };
  if (type instanceof z.ZodArray) return { type: "array", items: schemaOf(type.element) };
  if (!(type instanceof z.ZodObject)) throw new TypeError("A tool's input has a type that not every client accepts.");
  const fields = Object.entries(type.shape);
  const required = fields.filter(([, field]) => !(field instanceof z.ZodOptional || field instanceof z.ZodDefault)).map(
    ([name]) => name,
  );
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, field]) => [name, schemaOf(field)])),
    ...(required.length > 0 && { required }),
  };
}
