import { FAILSAFE_SCHEMA, load } from "js-yaml";

export interface Property {
  name: string;
  value: string;
}

export interface FrontMatter {
  properties: Property[];
  tags: string[];
  /** The text after the front matter. */
  body: string;
  /** The properties and tags hold all that it said. */
  isComplete: boolean;
}

const FRONT_MATTER = /^\s*?---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const MAX_VALUE = 2_000;
const MAX_VALUES = 200;

function parse(yaml: string): object | undefined {
  try {
    // Every value stays the text that was typed, so that 1.10 and 2026-05-01 do not change.
    const data = yaml.trim() === "" ? {} : load(yaml, { schema: FAILSAFE_SCHEMA });
    return typeof data === "object" && data !== null && !Array.isArray(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Takes text with LF line endings. Undefined where it does not open with front matter that can be read. */
export function frontMatterOf(text: string): FrontMatter | undefined {
  const [matter, yaml] = FRONT_MATTER.exec(text) ?? [];
  const data = matter === undefined ? undefined : parse(yaml!);
  if (!data) return undefined;
  const found: FrontMatter = { properties: [], tags: [], body: text.slice(matter!.length), isComplete: true };
  for (const [name, given] of Object.entries(data)) {
    const values: unknown[] = Array.isArray(given) ? given : [given];
    if (values.length > MAX_VALUES) found.isComplete = false;
    for (const value of values.slice(0, MAX_VALUES)) {
      if (value === null || value === "") continue;
      if (typeof value !== "string" || value.length > MAX_VALUE) found.isComplete = false;
      else if (/^tags?$/i.test(name)) found.tags.push(...value.split(Array.isArray(given) ? "," : /[\s,]+/));
      else found.properties.push({ name, value: value.trim() });
    }
  }
  found.tags = found.tags.map((tag) => tag.trim().replace(/^#/, "")).filter(Boolean);
  return found;
}
