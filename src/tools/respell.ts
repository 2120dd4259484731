import { quote, UserError } from "../lib/errors.ts";
import type { JsonSchema } from "./schema.ts";

// Clients and models spell the same arguments in many ways. Whatever has only one meaning is put into the schema's form.

/** What clients add to every call for their own use: n8n the first five, then Gemini CLI and Cursor. */
const CLIENT_EXTRAS = new Set(
  ["toolCallId", "sessionId", "action", "chatInput", "tool", "wait_for_previous", "random_string", "_meta"].map(folded),
);
/** Some agent frameworks put all the arguments under one of these. */
const WRAPPERS = new Set(["arguments", "args", "kwargs", "params", "parameters", "input"]);
/** The optional texts that can be empty on purpose. For any other, an empty text means that it is not used. */
const MAY_BE_EMPTY = /^(?:value|prefix|separator|searchFlags|replace\w*|\w*[cC]ontent)$/;
const BOOLEANS = new Map([["true", true], ["false", false], ["1", true], ["0", false]]);

type Fields = Record<string, unknown>;

/** Told of each name that the schema lacks, in a sentence that lists the valid ones. */
export type OnUnknown = (sentence: string) => void;

function folded(name: string): string {
  return name.replace(/[\s_-]/g, "").toLowerCase();
}

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The list or object that a text spells in JSON. Any other value is returned as it is. */
function fromJsonText(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

function isUnused(name: string, value: unknown, schema: JsonSchema): boolean {
  if (typeof value !== "string") return false;
  const isFreeText = schema.type === "string" && !schema.enum;
  return isFreeText ? value.trim() === "" && !MAY_BE_EMPTY.test(name) : /^\s*(?:null|undefined)?\s*$/.test(value);
}

/** As in `a, b` or Python's `['a', 'b']`. */
const isIdList = (name: string, value: unknown): value is string =>
  name.endsWith("Ids") && typeof value === "string" && /^[\w\s,'"[\]]*$/.test(value);

/** A model that must fill every field gives an unused list one item with nothing in it. */
const isBlank = (item: unknown): boolean => isObject(item) ? Object.values(item).every((each) => !each) : item === "";

function respellValue(value: unknown, schema: JsonSchema, owner: string, onUnknown: OnUnknown): unknown {
  const { type, items, properties } = schema;
  if (items) {
    // A model may give a list's only item.
    const given = fromJsonText(value);
    const list = isIdList(owner, given) ? given.match(/\w+/g) ?? [] : [given].flat();
    return (items.items ? list : list.flatMap((item) => items.properties ? fromJsonText(item) : [item]))
      .filter((item, _, { length }) => length > 1 || !isBlank(item))
      .map((item) => respellValue(item, items, owner, onUnknown));
  }
  if (properties) {
    const given = fromJsonText(value);
    return isObject(given) ? respellFields(given, schema, owner, onUnknown) : value;
  }
  if (typeof value === "object") return value;
  const word = String(value).trim().toLowerCase();
  if (schema.enum) return schema.enum.find((option) => folded(option) === folded(word)) ?? value;
  if (type === "boolean") return BOOLEANS.get(word) ?? value;
  // A fraction is no text: 1.10 has become 1.1 on its way here.
  if (type === "string") return Number.isSafeInteger(value) || typeof value === "boolean" ? String(value) : value;
  return /^-?\d+(?:\.\d+)?$/.test(word) ? Number(word) : value;
}

function respellFields(given: Fields, schema: JsonSchema, owner: string, onUnknown: OnUnknown): Fields {
  const { properties = {}, required = [] } = schema;
  const names = Object.keys(properties);
  const fields: Fields = {};
  let hasBlanks = false;
  for (const [spelling, value] of Object.entries(given)) {
    const name = names.find((each) => folded(each) === folded(spelling));
    if (value === null || (!name && CLIENT_EXTRAS.has(folded(spelling)))) continue;
    if (!name) {
      onUnknown(`Unknown argument ${quote(spelling)} for ${owner}. Valid names: ${names.join(", ") || "none"}.`);
    } else if (!required.includes(name) && isUnused(name, value, properties[name]!)) {
      hasBlanks = true;
    } else {
      const respelled = respellValue(value, properties[name]!, name, onUnknown);
      if (Object.hasOwn(fields, name) && fields[name] !== respelled) {
        throw new UserError(`${name} is given twice, in two spellings. Give it once.`);
      }
      fields[name] = respelled;
    }
  }
  // A caller that fills unused fields with "", and asks for another change, does not mean to clear a value too.
  const optional = Object.keys(fields).filter((name) => !required.includes(name));
  const asksForMore = optional.length > 1 || required.includes("name");
  for (const name of hasBlanks && asksForMore ? ["value", "prefix"] : []) {
    if (fields[name] === "" && optional.includes(name)) delete fields[name];
  }
  return fields;
}

export function respellArguments(args: unknown, schema: JsonSchema, tool: string, onUnknown: OnUnknown): unknown {
  const [only, ...others] = isObject(args) ? Object.entries(args) : [];
  const isWrapper = only && others.length === 0 && WRAPPERS.has(only[0]) && !schema.properties?.[only[0]];
  const inner = isWrapper ? fromJsonText(only[1]) : undefined;
  return respellValue(isObject(inner) ? inner : args ?? {}, schema, tool, onUnknown);
}
