import { UserError } from "../../lib/errors.ts";
import type { NoteFormat } from "./format.ts";
import { openPlainText } from "./source.ts";

/** What the types that are stored as JSON share. */
export function jsonNote(type: string): NoteFormat {
  return {
    open: openPlainText,
    validate(content): void {
      try {
        JSON.parse(content);
      } catch {
        throw new UserError(`A ${type} note holds JSON, and Trilium could not open the new content, which is not.`);
      }
    },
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
