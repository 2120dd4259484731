// Journal notes. Every lookup here creates what it does not find. Weeks start on Monday, Trilium's default.
import { addLabel, createAttribute, createNote } from "./creation.ts";
import type { Note } from "./model.ts";
import type { Store } from "./store.ts";

const DAY_MS = 86_400_000;

const isoDate = (date: Date) => date.toISOString().slice(0, 10);
const addDays = (date: Date, days: number) => new Date(date.getTime() + days * DAY_MS);
const mondayOf = (date: Date) => addDays(date, -((date.getUTCDay() + 6) % 7));
const named = (date: Date, part: Intl.DateTimeFormatOptions) => date.toLocaleString("en", { ...part, timeZone: "UTC" });

function labelled(store: Store, name: string): Note | undefined {
  const label = store.attributes.values().find((a) => a.type === "label" && a.indexedName === name.toLowerCase());
  return label && store.notes.get(label.noteId);
}

function calendarRoot(store: Store): Note {
  const existing = labelled(store, "calendarRoot");
  if (existing) return existing;
  const created = createNote(store, { parentNoteId: "root", title: "Calendar" });
  addLabel(store, created.noteId, "calendarRoot");
  addLabel(store, created.noteId, "sorted");
  return created;
}

function findOrCreate(store: Store, period: string, value: string, title: string, parent: () => Note): Note {
  const root = calendarRoot(store);
  const label = `${period}Note`;
  const existing = store.subtree(root).values().find((note) =>
    store.attribute(note, "label", label)?.value === value && !store.attribute(note, "label", "archived")
  );
  if (existing) return existing;
  const note = createNote(store, { parentNoteId: parent().noteId, title });
  addLabel(store, note.noteId, label, value);
  if (period !== "date") addLabel(store, note.noteId, "sorted");
  const template = store.attribute(root, "relation", `${period}Template`);
  if (template) {
    createAttribute(store, { noteId: note.noteId, type: "relation", name: "template", value: template.value });
  }
  return note;
}

export function yearNote(store: Store, date: string): Note {
  const year = date.slice(0, 4);
  return findOrCreate(store, "year", year, year, () => calendarRoot(store));
}

export function monthNote(store: Store, date: string): Note {
  const number = date.slice(5, 7);
  const title = `${number} - ${named(new Date(Date.UTC(2000, Number(number) - 1)), { month: "long" })}`;
  return findOrCreate(store, "month", date.slice(0, 7), title, () => yearNote(store, date));
}

export function weekNote(store: Store, week: string): Note | undefined {
  if (!store.attribute(calendarRoot(store), "label", "enableWeekNote")) return undefined;
  const number = Number(week.slice(6, 8));
  const monday = mondayOf(addDays(new Date(`${week.slice(0, 4)}-01-01`), (number - 1) * 7));
  const note = findOrCreate(store, "week", week.slice(0, 8), `Week ${number}`, () => monthNote(store, isoDate(monday)));
  const lastMonth = monthNote(store, isoDate(addDays(monday, 6)));
  if (!store.parentsOf(note).includes(lastMonth)) store.link(note.noteId, lastMonth.noteId);
  return note;
}

/** The first week of a year is the one that holds 1 January. */
function weekOf(date: Date): string {
  const year = addDays(mondayOf(date), 6).getUTCFullYear();
  const weeks = (mondayOf(date).getTime() - mondayOf(new Date(Date.UTC(year, 0))).getTime()) / (7 * DAY_MS);
  return `${year}-W${String(weeks + 1).padStart(2, "0")}`;
}

export function dayNote(store: Store, date: string): Note {
  const day = new Date(date.slice(0, 10));
  const title = `${date.slice(8, 10)} - ${named(day, { weekday: "long" })}`;
  const parent = () => weekNote(store, weekOf(day)) ?? monthNote(store, date);
  return findOrCreate(store, "date", date.slice(0, 10), title, parent);
}

export function firstDayOfWeek(store: Store, date: string): Note {
  return dayNote(store, isoDate(mondayOf(new Date(date.slice(0, 10)))));
}

export function inboxNote(store: Store, date: string): Note {
  return labelled(store, "inbox") ?? dayNote(store, date);
}
