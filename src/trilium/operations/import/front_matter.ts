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

/** People type `tags: #tea` and `up: [[Teas]]`, which YAML would read as a comment and as a list in a list. */
const BARE_VALUE = /^( *(?:[^\s#:][^:\n]*:|-) +)(#[^\s#].*?|\[\[[^[\]\n]+\]\])[ \t]*$/gm;
const BLOCK_TEXT = /[:-] +[|>][+\d-]*\s*$/m;

function withQuotes(yaml: string): string {
  return BLOCK_TEXT.test(yaml) ? yaml : yaml.replace(BARE_VALUE, (_, key, value) => key + JSON.stringify(value));
}

/** Whether a `#` began a comment, as in `title: Track #1`, so that no value has its words. */
function hasComment(yaml: string, data: object): boolean {
  const values = Object.values(data).flat().filter((value) => typeof value === "string").join("\n");
  const hashes = (text: string): number => text.split("#").length;
  return /(?:^|\s)#/.test(yaml) && hashes(yaml) > hashes(values + Object.keys(data).join());
}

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
  const data = matter === undefined ? undefined : parse(withQuotes(yaml!));
  if (!data) return undefined;
  const isComplete = !hasComment(yaml!, data);
  const found: FrontMatter = { properties: [], tags: [], body: text.slice(matter!.length), isComplete };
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
