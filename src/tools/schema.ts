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

/** Bounds and patterns are left out: they cost tokens in every conversation, and a refused call explains them. */
function plain(
  { type, description, enum: values, default: preset, items, properties, required }: JsonSchema,
): JsonSchema {
  return {
    type,
    ...(description && { description }),
    ...(values && { enum: values }),
    ...(preset !== undefined && preset !== false && { default: preset }),
    ...(items && { items: plain(items) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, plain(schema)])),
    }),
    ...(required?.length && { required }),
  };
}

export function schemaOf(type: z.ZodType): JsonSchema {
  return plain(z.toJSONSchema(type, { io: "input" }) as JsonSchema);
}
