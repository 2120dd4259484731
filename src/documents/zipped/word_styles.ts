// What makes a paragraph of a docx a heading or a numbered item.
import { UserError } from "../../lib/errors.ts";
import { type Archive, type Attributes, DAMAGED, prefixed } from "./archive.ts";

export interface ParagraphStyle {
  heading?: number;
  listId?: string;
  listLevel?: number;
}

type Level = { format: string; pattern: string; start: number };

/** Word allows about 4,000 styles, and as many lists. */
const MAX_DEFINITIONS = 50_000;

function define<T>(definitions: Map<string, T>, id: string | undefined, value: T): T {
  if (definitions.size > MAX_DEFINITIONS) throw new UserError(DAMAGED);
  definitions.set(id ?? "", value);
  return value;
}

/** Takes one of a paragraph's or a style's properties into `style`. */
export function applyProperty(style: ParagraphStyle, name: string, attributes: Attributes): void {
  const value = prefixed(attributes, "val");
  if (name === "outlineLvl") style.heading = Number(value) < 9 ? Number(value) + 1 : undefined;
  else if (name === "numId") style.listId = value;
  else if (name === "ilvl") style.listLevel = Number(value);
}

/** By id, which differs with Word's language. The name is always English. */
export function readStyles(archive: Archive, path: string | undefined): Map<string, ParagraphStyle> {
  const styles = new Map<string, ParagraphStyle>();
  let style: ParagraphStyle = {};
  const open = (name: string, attributes: Attributes): void => {
    if (name === "style") style = define(styles, prefixed(attributes, "styleId"), {});
    else if (name === "name") style.heading = Number(/^heading (\d)$/i.exec(prefixed(attributes, "val") ?? "")?.[1]);
    else applyProperty(style, name, attributes);
  };
  if (path && archive.has(path)) archive.read(path, { open });
  return styles;
}

const ROMAN = Object.entries({ c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 });

function spell(number: number, format: string): string {
  let text = String(number);
  if (format.endsWith("Letter") && number >= 1 && number <= 26) text = String.fromCharCode(96 + number);
  else if (format.endsWith("Roman") && number >= 1 && number < 400) {
    text = "";
    for (const [letters, value] of ROMAN) for (; number >= value; number -= value) text += letters;
  }
  return format.startsWith("upper") ? text.toUpperCase() : text;
}

/** Word stores no item's number. This returns a function that counts the items, and gives each its label, such as "4.2". */
export function readNumbering(
  archive: Archive,
  path: string | undefined,
): (style: ParagraphStyle) => string | undefined {
  type List = { levels: Level[]; counts: number[] };
  const [shapes, lists] = [new Map<string, List>(), new Map<string, List>()];
  let list: List = { levels: [], counts: [] };
  let level: Level = { format: "", pattern: "", start: 1 };
  let [listId, overridden] = ["", 0];
  const open = (name: string, attributes: Attributes): void => {
    const value = prefixed(attributes, "val") ?? "";
    const index = Math.min(8, Number(prefixed(attributes, "ilvl")) || 0);
    if (name === "abstractNum") {
      list = define(shapes, prefixed(attributes, "abstractNumId"), { levels: [], counts: [] });
    } else if (name === "lvl") level = list.levels[index] = { format: "decimal", pattern: "", start: 1 };
    else if (name === "start") level.start = Number(value) || 0;
    else if (name === "numFmt") level.format = value;
    else if (name === "lvlText") level.pattern = value.slice(0, 100);
    else if (name === "num") listId = prefixed(attributes, "numId") ?? "";
    // Lists of one shape count on from each other, unless they override it.
    else if (name === "abstractNumId") list = define(lists, listId, shapes.get(value) ?? { levels: [], counts: [] });
    else if (name === "lvlOverride") {
      overridden = index;
      list = define(lists, listId, { levels: [...list.levels], counts: [] });
    } else if (name === "startOverride" && list.levels[overridden]) {
      list.levels[overridden] = { ...list.levels[overridden]!, start: Number(value) || 0 };
    }
  };
  if (path && archive.has(path)) archive.read(path, { open });

  return ({ listId = "", listLevel = 0 }) => {
    const { levels, counts } = lists.get(listId) ?? {};
    const own = levels?.[listLevel];
    if (!own || !counts) return undefined;
    counts[listLevel] = (counts[listLevel] ?? own.start - 1) + 1;
    counts.length = listLevel + 1;
    if (own.format === "bullet") return "-";
    return own.pattern.replace(/%(\d)/g, (_, digit) => {
      const { start = 1, format = "" } = levels[digit - 1] ?? {};
      return spell(counts[digit - 1] ?? start, format);
    }).trim() || undefined;
  };
}
