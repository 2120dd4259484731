import { once } from "../../lib/once.ts";
import { sortStart } from "../../search/sort_start.ts";
import * as access from "../access/mod.ts";
import { labelOf } from "../api/attributes.ts";
import { ORDER_ONLY_PROPERTIES, type OrderKey } from "../api/query/types.ts";
import { EVERY_NOTE } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

type Value = string | number | undefined;

const FIELDS = [
  "noteId",
  "title",
  "type",
  "mime",
  "dateCreated",
  "dateModified",
  "utcDateCreated",
  "utcDateModified",
] as const;
type Field = typeof FIELDS[number];

/** What ordering needs of a note: the `fieldsFor` the order, and its attributes if it `needsAttributes`. */
export type Sortable = Pick<Note, "noteId"> & Partial<Pick<Note, Field | "attributes">>;

const fieldOf = (key: string): Field | undefined => FIELDS.find((field) => field.toLowerCase() === key);

export const fieldsFor = (order: OrderKey[]): Field[] => order.flatMap(({ key }) => fieldOf(key) ?? []);

export function needsAttributes(order: OrderKey[]): boolean {
  return order.some(({ key }) => key.startsWith("#") || key === "isarchived");
}

const OTHER_VALUES: Record<string, (note: Sortable) => Value> = {
  isprotected: () => 0,
  isarchived: ({ attributes = [] }) => Number(labelOf({ attributes }, "archived") !== undefined),
  random: () => Math.random(),
};

/** For what a note's metadata does not hold, such as its size, Trilium is asked for its own ranking. */
async function valuesOf(call: TriliumCall, notes: Sortable[], key: string): Promise<Value[]> {
  if (key.startsWith("#")) return notes.map(({ attributes = [] }) => labelOf({ attributes }, key.slice(1))?.value);
  const field = fieldOf(key);
  if (field) return notes.map((note) => note[field]);
  if (Object.hasOwn(OTHER_VALUES, key)) return notes.map(OTHER_VALUES[key]!);
  if (ORDER_ONLY_PROPERTIES.some((name) => name.toLowerCase() === key)) {
    // Trilium measures its notes only for a query that does not begin with #. It keeps the sizes for the next request.
    await call.etapi.search({ search: 'note.noteId = "root"', orderBy: key });
  }
  const ranked = await call.etapi.search({
    search: notes.length <= 400 ? access.idCondition(notes.map((note) => note.noteId)) : EVERY_NOTE,
    ancestorNoteId: call.grant.trilium.root,
    includeArchivedNotes: true,
    // Most versions sort descending whatever is asked.
    orderBy: key,
    orderDirection: "desc",
  });
  const ranks = new Map(ranked.map((note, index) => [note.noteId, -index]));
  return notes.map((note) => ranks.get(note.noteId));
}

const collator = once(() => new Intl.Collator("en", { numeric: true }));

export const byTitle = (a: { title: string }, b: { title: string }): number => collator().compare(a.title, b.title);

/** Notes without a value come last in either direction. Past the first `count`, the notes are in no order. */
export async function sortNotes<T extends Sortable>(
  call: TriliumCall,
  notes: T[],
  order: OrderKey[],
  count: number = Infinity,
): Promise<T[]> {
  if (order.length === 0 || notes.length < 2) return notes;
  const columns = await Promise.all(order.map(async ({ key, descending }) => {
    const values = await valuesOf(call, notes, key);
    return { values, numbers: values.map(Number), sign: descending ? -1 : 1 };
  }));
  return sortStart([...notes.keys()], count, (first, second) => {
    for (const { values, numbers, sign } of columns) {
      const a = values[first];
      const b = values[second];
      const byNumber = numbers[first]! - numbers[second]!;
      const difference = a === undefined || b === undefined
        ? Number(a === undefined) - Number(b === undefined)
        : sign * (Number.isNaN(byNumber) ? collator().compare(String(a), String(b)) : byNumber);
      if (difference !== 0) return difference;
    }
    return 0;
  }).map((index) => notes[index]!);
}
