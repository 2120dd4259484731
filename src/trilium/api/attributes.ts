import { quote, UserError } from "../../lib/errors.ts";
import type { Attribute, Note } from "./types.ts";

/** Relations that Trilium derives from a note's content. */
const LINKS = new Set(["internalLink", "imageLink", "includeNoteLink", "relationMapLink"]);

export function isLink({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "relation" && LINKS.has(name);
}

export function ownedAttributes(note: Note): Attribute[] {
  return note.attributes.filter((attribute) => attribute.noteId === note.noteId);
}

/** The label that counts: Trilium takes the first, and lists owned ones before inherited ones. */
export function labelOf(note: Pick<Note, "attributes">, name: string): Attribute | undefined {
  const wanted = name.toLowerCase();
  return note.attributes.find((attribute) => attribute.type === "label" && attribute.name.toLowerCase() === wanted);
}

/** A label is on unless its value is `false`. */
export function isLabelOn(note: Pick<Note, "attributes">, name: string): boolean {
  const label = labelOf(note, name);
  return label !== undefined && label.value.trim().toLowerCase() !== "false";
}

/** Shown in place of a password. */
export const HIDDEN_PASSWORD = "(hidden)";

/** A label whose value opens a share. That value is never shown, indexed, matched or sorted by. */
export function isPassword({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "label" && /^(?:disabled:)?share\w*(?:credentials|password)$/.test(effectiveName(name));
}

export function withoutPassword<T extends Pick<Attribute, "type" | "name" | "value">>(attribute: T): T {
  return isPassword(attribute) ? { ...attribute, value: HIDDEN_PASSWORD } : attribute;
}

/** As Trilium's attribute editor writes it: `#year=1954`, `~author=noteId`. */
export function formatAttribute(attribute: AttributeFields): string {
  const { type, name, value, isInheritable } = withoutPassword(attribute);
  const shown = /^[\p{L}\p{N}_.:-]*$/u.test(value) ? value : JSON.stringify(value);
  return `${type === "label" ? "#" : "~"}${name}${isInheritable ? "(inheritable)" : ""}${shown && `=${shown}`}`;
}

export type AttributeFields = Pick<Attribute, "type" | "name" | "value" | "isInheritable">;

export function isSameAttribute(a: AttributeFields, b: AttributeFields): boolean {
  return a.type === b.type && a.name === b.name && a.value === b.value && a.isInheritable === b.isInheritable;
}

/** The name that an attribute has, or gives to new children or to a template's instances, in lower case. */
export function effectiveName(name: string): string {
  return name.toLowerCase().replace(/^(?:child:|template:)+/, "");
}

/** Trilium would turn any other character into `_`, and its search would then miss the attribute. */
export function checkName(name: string): void {
  if (!/^[\p{L}\p{N}_:]+$/u.test(name)) {
    throw new UserError(`${quote(name)} is not an attribute name: use letters, digits, _ and : only.`);
  }
}
