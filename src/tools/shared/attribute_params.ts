import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { noteIdIn } from "./params.ts";

export const AttributeType = z.enum(["label", "relation"]);
export const AttributeName = z.string().trim().min(1).max(200);
export const AttributeValue = z.string().max(100_000);

interface Named {
  type?: "label" | "relation";
  name: string;
  value?: string;
}

/** Takes a name as people write it (`#year`, `~author`), and a relation's target as a link. */
export function attributeOf<T extends Named>(
  given: T,
  { needsTarget = false } = {},
): T & Required<Pick<Named, "type">> {
  const implied = given.name[0] === "~" ? "relation" : given.name[0] === "#" ? "label" : undefined;
  if (implied && (given.type ?? implied) !== implied) {
    throw new UserError(`The name ${given.name} is that of a ${implied}, but type says ${given.type}.`);
  }
  const type = given.type ?? implied ?? "label";
  const value = type === "relation" && given.value !== undefined ? noteIdIn(given.value) : given.value;
  if (type === "relation" && (value === "" || (value === undefined && needsTarget))) {
    throw new UserError(`The relation ${given.name} needs its target's noteId as its value.`);
  }
  return { ...given, type, name: implied ? given.name.slice(1) : given.name, value };
}
