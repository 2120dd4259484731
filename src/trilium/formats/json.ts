import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import type { NoteFormat } from "./format.ts";

// What the types that are stored as JSON share.

/** The parsed content, untouched, or undefined where it is not JSON of this shape. */
export function readJson<Shape extends z.ZodType>(shape: Shape, content: string): z.output<Shape> | undefined {
  try {
    const value = JSON.parse(content);
    // zod's copy would have its keys in another order.
    return shape.safeParse(value).success ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A format's `validate`. `shape` holds what Trilium needs to open the note, and nothing else. */
function jsonValidator(type: string, shape: z.ZodType): (content: string) => void {
  const refusal = (reason: string): UserError =>
    new UserError(`A ${type} note holds JSON, and Trilium could not open the new content, ${reason}.`);
  return (content) => {
    let value: unknown;
    try {
      value = JSON.parse(content);
    } catch {
      throw refusal("which is not");
    }
    const [issue] = shape.safeParse(value).error?.issues ?? [];
    if (issue) throw refusal(`at ${z.core.toDotPath(issue.path) || "its top"}: ${issue.message}`);
  };
}

/** The values of every property of this name, at any depth, one a line. */
export function valuesOf(json: string, property: string): string {
  const values: string[] = [];
  try {
    JSON.parse(json, (key, value) => void (key === property && typeof value === "string" && values.push(value)));
  } catch {
    // Trilium cannot show such a note either, so its title is all there is to find.
  }
  return values.join("\n");
}

export function jsonNote(type: string, shape: z.ZodType): NoteFormat {
  return { defaultMime: "application/json", validate: jsonValidator(type, shape) };
}
