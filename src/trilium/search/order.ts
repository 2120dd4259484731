import { once } from "../../lib/once.ts";
import * as access from "../access/mod.ts";
import { labelOf } from "../api/attributes.ts";
import type { OrderKey } from "../api/query/types.ts";
import { EVERY_NOTE } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

type Value = string | number | undefined;

/** What ordering needs of a note. The attributes may be left out unless `needsAttributes` says otherwise. */
export type Sortable =
  & Pick<Note, "noteId" | "title" | "type" | "mime" | "dateCreated" | "dateModified">
  & Pick<Note, "utcDateCreated" | "utcDateModified">
  & Partial<Pick<Note, "attributes">>;

export function needsAttributes(order: OrderKey[]): boolean {
  return order.some(({ key }) => key.startsWith("#") || key === "isarchived");
}

const OWN_VALUES: Record<string, (note: Sortable) => Value> = {
  noteid: (note) => note.noteId,
  title: (note) => note.title,
  type: (note) => note.type,
  mime: (note) => note.mime,
  isprotected: () => 0,
  isarchived: ({ attributes = [] }) => Number(labelOf({ attributes }, "archived") !== undefined),
  datecreated: (note) => note.dateCreated,
  datemodified: (note) => note.dateModified,
  utcdatecreated: (note) => note.utcDateCreated,
  utcdatemodified: (note) => note.utcDateModified,
  random: () => Math.random(),
};

/** For what a note's metadata does not hold, such as its size, Trilium is asked for its own ranking. */
async function valuesOf(call: TriliumCall, notes: Sortable[], key: string): Promise<Value[]> {
  if (key.startsWith("#")) return notes.map(({ attributes = [] }) => labelOf({ attributes }, key.slice(1))?.value);
  if (Object.hasOwn(OWN_VALUES, key)) return notes.map(OWN_VALUES[key]!);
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

/** Notes without a value come last in either direction. */
export async function sortNotes<T extends Sortable>(call: TriliumCall, notes: T[], order: OrderKey[]): Promise<T[]> {
  if (order.length === 0 || notes.length < 2) return notes;
  const columns = await Promise.all(order.map(async ({ key, descending }) => {
    const values = await valuesOf(call, notes, key);
    return { values, numbers: values.map(Number), sign: descending ? -1 : 1 };
  }));
  return [...notes.keys()].sort((first, second) => {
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
