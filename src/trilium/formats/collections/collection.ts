import type { Heading, View } from "../../../richtext/sections.ts";
import { labelOf } from "../../api/attributes.ts";
import type { Attribute } from "../../api/types.ts";
import { oneLine } from "../rendered.ts";

// A collection has no content: it shows its descendants by their attributes. The views here are pure functions of what
// operations/collections.ts has loaded, which is only what the caller may see.

export interface Item {
  noteId: string;
  title: string;
  mime: string;
  attributes: Attribute[];
  /** A clone lies under the first of its parents only. */
  children: Item[];
}

export interface Collection extends Item {
  /** Of the visible notes that relations point at. */
  titles: Map<string, string>;
  /** The attribute by which a board sorts its cards. */
  grouping: Pick<Attribute, "type" | "name">;
  /** The values of a board's columns, as its settings order them. */
  columns: string[];
}

/** `hint` says in one line how to add an item. */
export type CollectionView = { view: View; hint: string };

export function label(item: Pick<Item, "attributes">, name: string): string | undefined {
  return labelOf(item, name)?.value.trim() || undefined;
}

export function descendantsOf({ children }: Item): Item[] {
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export function named({ title, noteId }: Pick<Item, "title" | "noteId">): string {
  return `${oneLine(title)} (${noteId})`;
}

/** A label's value, or the note that a relation points at. Undefined where that note may not be shown. */
export function valueText(
  { titles }: Collection,
  { type, value }: Pick<Attribute, "type" | "value">,
): string | undefined {
  if (type === "label") return oneLine(value);
  const title = titles.get(value);
  return title === undefined ? undefined : named({ title, noteId: value });
}

/** Lines under headings. A section without a title has no heading, and is left out if it is empty. */
export function sectionsView(sections: { title?: string; lines: string[] }[]): View {
  let text = "";
  const headings: Heading[] = [];
  for (const { title, lines } of sections.filter(({ title, lines }) => title !== undefined || lines.length > 0)) {
    const start = text.length;
    text += [...title === undefined ? [] : [`## ${title}`], ...lines].join("\n");
    if (title !== undefined) headings.push({ level: 2, title, start, end: text.length });
    text += "\n\n";
  }
  return { text: text.trimEnd() || "(Empty.)", headings };
}

/** The children that Trilium does not show, and that hold nothing that it does, so that none is overlooked. */
export function leftOut(collection: Collection, shown: Set<Item>, reason: string): { title?: string; lines: string[] } {
  const items = collection.children.filter((item) => ![item, ...descendantsOf(item)].some((each) => shown.has(each)));
  return {
    title: items.length > 0 ? `Not shown: ${reason}` : undefined,
    lines: items.map((item) => `- ${named(item)}`),
  };
}

/** The start of a hint. `attributes` are given as name, value and type. */
export function howToAdd(noun: string, { noteId }: Item, attributes: [string, string, string?][] = []): string {
  const list = attributes.map(([name, value, type]) => ({ type: type === "relation" ? type : undefined, name, value }));
  return `Add ${noun}: create_note under ${noteId}${list.length > 0 ? ` with attributes ${JSON.stringify(list)}` : ""}`;
}
