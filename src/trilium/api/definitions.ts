import type { Attribute } from "./types.ts";

/** What a label such as `#label:price="promoted,single,number"` says about the attribute that it names. */
export interface Definition {
  type: Attribute["type"];
  name: string;
  isPromoted: boolean;
  isSingle: boolean;
  /** Of a label: `number`, `date` and so on. */
  valueType?: string;
  /** Of a relation: the relation that Trilium keeps on each target. */
  inverse?: string;
  alias?: string;
}

type Named = Pick<Attribute, "type" | "name">;

const VALUE_TYPES = ["text", "textarea", "number", "boolean", "date", "datetime", "time", "url", "color"];

export function isNamesake(a: Named, b: Named): boolean {
  return a.type === b.type && a.name.toLowerCase() === b.name.toLowerCase();
}

/** Returns undefined for an attribute that defines nothing. */
export function parseDefinition({ type, name, value = "" }: Named & { value?: string }): Definition | undefined {
  const [, defined, definedName] = /^(label|relation):(.+)$/.exec(name) ?? [];
  if (type !== "label" || !definedName) return undefined;
  const words = value.split(",").map((word) => word.trim());
  const setting = (key: string): string | undefined =>
    words.findLast((word) => word.startsWith(key))?.split("=")[1]?.trim() || undefined;
  return {
    type: defined as Attribute["type"],
    name: definedName,
    isPromoted: words.includes("promoted"),
    isSingle: words.findLast((word) => word === "single" || word === "multi") === "single",
    valueType: words.findLast((word) => VALUE_TYPES.includes(word)),
    inverse: setting("inverse"),
    alias: setting("alias"),
  };
}

/** The definitions among `attributes`. Of two for one name the first counts, which is a note's own. */
export function definitionsIn(attributes: readonly (Named & { value?: string })[]): Definition[] {
  const all = attributes.flatMap((attribute) => parseDefinition(attribute) ?? []);
  return all.filter((definition) => all.find((each) => isNamesake(each, definition)) === definition);
}

/** The promoted fields that have no value yet. */
export function unfilledFields(attributes: readonly Attribute[]): Definition[] {
  return definitionsIn(attributes).filter((definition) =>
    definition.isPromoted && !attributes.some((each) => isNamesake(each, definition) && each.value !== "")
  );
}
