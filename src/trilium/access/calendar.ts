import { UserError } from "../../lib/errors.ts";
import { labelOf, ownedAttributes } from "../api/attributes.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note, Period } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { findAll } from "./lookup.ts";
import { assertNotPublishing } from "./sharing.ts";
import { assertWritable, isUnder, isVisible } from "./visibility.ts";

// Trilium decides by itself where a journal note goes, so every place that it could choose is checked first.

export const PERIOD_LABELS: Record<Period, string> = {
  days: "dateNote",
  weeks: "weekNote",
  months: "monthNote",
  years: "yearNote",
};

const DAY_MS = 86_400_000;

type LabelSearch = { name: string; value?: string; ancestorNoteId?: string };

/** Archived notes count, where Trilium would overlook one and make a second. */
export async function notesLabelled(call: TriliumCall, { name, value, ancestorNoteId }: LabelSearch): Promise<Note[]> {
  const search = value === undefined ? `#${name}` : `#${name} = ${quoteValue(value)}`;
  const hits = await findAll(call, search, ancestorNoteId);
  const isOwner = (note: Note): boolean => {
    const label = labelOf({ attributes: ownedAttributes(note) }, name);
    return label !== undefined && (value ?? label.value) === label.value;
  };
  const found: Note[] = [];
  for (const note of hits.filter(isOwner)) {
    if (ancestorNoteId === undefined || await isUnder(call, note, ancestorNoteId)) found.push(note);
  }
  return found.sort((a, b) => a.utcDateCreated.localeCompare(b.utcDateCreated));
}

/** The labels and values of the notes that Trilium could put a new note under. */
function periodsAround(calendar: Note, period: Period, date: string): [string, string][] {
  if (period === "years") return [];
  const year = Number(date.slice(0, 4));
  const week = period === "weeks" ? Number(date.slice(6)) : undefined;
  const day = week === undefined ? Date.parse(date) : Date.UTC(year, 0, week * 7 - 3);
  // Where a week begins and how it is numbered are options that ETAPI does not show, so its neighbours count too.
  const inWeeks = period !== "months" && labelOf(calendar, "enableWeekNote") !== undefined;
  const inQuarters = labelOf(calendar, "enableQuarterNote") !== undefined;
  const around = (inWeeks ? [-7, 0, 7] : [0]).flatMap((days): [string, string][] => {
    const at = new Date(day + days * DAY_MS);
    const [y, month] = [at.toISOString().slice(0, 4), at.toISOString().slice(0, 7)];
    const number = Math.floor((at.getTime() - Date.parse(y)) / DAY_MS / 7) + 1;
    const above: [boolean, string, string][] = [
      [true, PERIOD_LABELS.years, y],
      [inQuarters, "quarterNote", `${y}-Q${Math.floor(at.getUTCMonth() / 3) + 1}`],
      [period !== "months", PERIOD_LABELS.months, month],
      [inWeeks && period === "days", PERIOD_LABELS.weeks, `${y}-W${String(number).padStart(2, "0")}`],
    ];
    return above.filter(([applies]) => applies).map(([, name, value]) => [name, value]);
  });
  return [...new Map(around.map((pair) => [pair.join(), pair])).values()];
}

type NewPeriod = { period: Period; date: string; refusal: UserError };

/** ETAPI does not say which of several calendars Trilium will take, so each must allow it. */
export async function assertMayCreatePeriod(call: TriliumCall, calendars: Note[], wanted: NewPeriod): Promise<void> {
  const { period, date, refusal } = wanted;
  // Without a calendar, Trilium makes one under its own root.
  const parents = calendars.length > 0 ? [...calendars] : [await call.etapi.note("root")];
  for (const calendar of calendars) {
    for (const [name, value] of periodsAround(calendar, period, date)) {
      parents.push(...await notesLabelled(call, { name, value, ancestorNoteId: calendar.noteId }));
    }
  }
  for (const parent of parents) {
    if (!await isVisible(call, parent)) throw refusal;
    await assertWritable(call, parent);
    await assertNotPublishing(call, parent);
  }
  if (period === "weeks" && !calendars.some((calendar) => labelOf(calendar, "enableWeekNote"))) {
    throw new UserError("Week notes are off. Trilium makes them once the calendar's root note has #enableWeekNote.");
  }
}
