import type { AttributeFields } from "./attributes.ts";
import { isNamesake } from "./definitions.ts";
import type { Attribute } from "./types.ts";

// The places where Trilium's own labels name another attribute.

export type Renaming = Pick<Attribute, "type" | "name"> & { newName: string };

const NAME = String.raw`[\p{L}\p{N}_:]+`;
const QUOTED = /"(?:\\.|[^"\\])*"|(?<![\p{L}\p{N}])'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/u.source;
const IN_QUERY = new RegExp(String.raw`${QUOTED}|(#!?|\.labels\.)(${NAME})|(~!?|\.relations\.)(${NAME})`, "giu");

function inQuery(query: string, { type, name, newName }: Renaming): string {
  return query.replace(IN_QUERY, (match, labelSign, label, relationSign, relation) => {
    const [sign, found] = type === "label" ? [labelSign, label] : [relationSign, relation];
    return found?.toLowerCase() === name.toLowerCase() ? sign + newName : match;
  });
}

/** Labels whose value is an attribute's name, maybe with its sign, or a list of such. */
const NAMING =
  /^(?:sorted|orderBy|board:groupBy|calendar:(?:(?:start|end)(?:Date|Time)|recurrence|title|displayedAttributes))$/;
/** Under #sorted and #orderBy these mean the note's own properties. */
const PROPERTY = /^(?:title|dateCreated|dateModified|relevancy|off)$/;

function inValue({ type, name, value }: AttributeFields, renaming: Renaming): string {
  if (type !== "label") return value;
  if (name === "searchString") return inQuery(value, renaming);
  const isOld = (type: Attribute["type"], name: string): boolean => isNamesake({ type, name: name.trim() }, renaming);
  if (/^(?:child:)*relation:/.test(name)) {
    return value.replace(/(?<=inverse\s*=)[^,]*/, (inverse) => isOld("relation", inverse) ? renaming.newName : inverse);
  }
  if (!NAMING.test(name) || (!name.includes(":") && PROPERTY.test(value))) return value;
  return value.replace(
    new RegExp(`([#~]?)(${NAME})`, "gu"),
    (match, sign, found) => isOld(sign === "~" ? "relation" : "label", found) ? sign + renaming.newName : match,
  );
}

function inName({ type, name }: AttributeFields, renaming: Renaming): string {
  if (isNamesake({ type, name }, renaming)) return renaming.newName;
  const [, forChildren = "", rest = ""] = /^((?:child:)*)(.*)$/.exec(name)!;
  if (isNamesake({ type, name: rest }, renaming)) return forChildren + renaming.newName;
  const isDefinition = isNamesake({ type, name: rest }, { type: "label", name: `${renaming.type}:${renaming.name}` });
  return isDefinition ? `${forChildren}${renaming.type}:${renaming.newName}` : name;
}

/** The attribute as it must be after the renaming: renamed itself, or with the name changed wherever it mentions it. */
export function afterRenaming(attribute: AttributeFields, renaming: Renaming): AttributeFields {
  const { type, isInheritable } = attribute;
  return { type, isInheritable, name: inName(attribute, renaming), value: inValue(attribute, renaming) };
}

/** A table's layout, with the column of the renamed attribute following it. */
export function tableAfterRenaming(json: string, { type, name, newName }: Renaming): string {
  const field = new RegExp(String.raw`(?<="field"\s*:\s*"${type}s\.)${RegExp.escape(name)}(?=")`, "gi");
  return json.replace(field, newName);
}
