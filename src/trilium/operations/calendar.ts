import { NotFoundError, UserError } from "../../lib/errors.ts";
import { labelOf, ownedAttributes } from "../api/attributes.ts";
import type { Period } from "../api/etapi.ts";
import { quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { findAll } from "../access/lookup.ts";
import { assertNotPublishing } from "../access/sharing.ts";
import { assertWritable, isUnder, isVisible } from "../access/visibility.ts";
import type { Session } from "../session.ts";

const LABELS: Record<Period, string> = { days: "dateNote", weeks: "weekNote", months: "monthNote", years: "yearNote" };
const DAY_MS = 86_400_000;

/** Archived notes count, where Trilium would overlook one and make a second. */
async function labelled(session: Session, name: string, value?: string, ancestorNoteId?: string): Promise<Note[]> {
  const hits = await findAll(
    session,
    `#${name}${value === undefined ? "" : ` = ${quoteValue(value)}`}`,
    ancestorNoteId,
  );
  const isOwner = (note: Note): boolean => {
    const label = labelOf({ attributes: ownedAttributes(note) }, name);
    return label !== undefined && (value ?? label.value) === label.value;
  };
  const found: Note[] = [];
  for (const note of hits.filter(isOwner)) {
    if (ancestorNoteId === undefined || await isUnder(session, note, ancestorNoteId)) found.push(note);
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
  const around = (inWeeks ? [-7, 0, 7] : [0]).flatMap((days): [string, string][] => {
    const at = new Date(day + days * DAY_MS);
    const [y, month] = [at.toISOString().slice(0, 4), at.toISOString().slice(0, 7)];
    const number = Math.floor((at.getTime() - Date.parse(y)) / DAY_MS / 7) + 1;
    const above: [boolean, string, string][] = [
      [true, LABELS.years, y],
      [
        labelOf(calendar, "enableQuarterNote") !== undefined,
        "quarterNote",
        `${y}-Q${Math.floor(at.getUTCMonth() / 3) + 1}`,
      ],
      [period !== "months", LABELS.months, month],
      [inWeeks && period === "days", LABELS.weeks, `${y}-W${String(number).padStart(2, "0")}`],
    ];
    return above.filter(([applies]) => applies).map(([, name, value]) => [name, value]);
  });
  return [...new Map(around.map((pair) => [pair.join(), pair])).values()];
}

/** ETAPI does not say which of several calendars Trilium will take, so each must allow it. */
async function assertMayCreate(
  session: Session,
  calendars: Note[],
  period: Period,
  date: string,
  none: UserError,
): Promise<void> {
  // Without a calendar, Trilium makes one under its own root.
  const parents = calendars.length > 0 ? [...calendars] : [await session.etapi.note("root")];
  for (const calendar of calendars) {
    for (const [name, value] of periodsAround(calendar, period, date)) {
      parents.push(...await labelled(session, name, value, calendar.noteId));
    }
  }
  for (const parent of parents) {
    if (!await isVisible(session, parent)) throw none;
    await assertWritable(session, parent);
    await assertNotPublishing(session, parent);
  }
  if (period === "weeks" && !calendars.some((calendar) => labelOf(calendar, "enableWeekNote"))) {
    throw new UserError("Week notes are off. Trilium makes them once the calendar's root note has #enableWeekNote.");
  }
}

/** The journal's note for a checked date. Trilium's calendar routes create notes, so they are used only to create. */
export function calendarNote(session: Session, period: Period, date: string): Promise<Note> {
  return session.exclusively("/calendar", async () => {
    const calendars = await labelled(session, "calendarRoot");
    let exists = false;
    for (const calendar of calendars) {
      const [existing] = await labelled(session, LABELS[period], date, calendar.noteId);
      if (existing && await isVisible(session, existing)) return await present(session, existing);
      exists ||= existing !== undefined;
    }

    const none = (why: string): UserError => new NotFoundError(`There is no journal note for ${date}, and ${why}.`);
    if (!session.connection.rights.update) throw none("none is created unless the owner sets UPDATING_DISABLED=false");
    const unreachable = none("this server cannot create one");
    if (exists) throw unreachable;
    await assertMayCreate(session, calendars, period, date, unreachable);
    const note = await session.etapi.openCalendarNote(period, date);
    session.cannotUndo(note.noteId, "The new journal note stays.");
    if (!await isVisible(session, note)) throw unreachable;
    return await present(session, note);
  });
}

/** The #inbox note, or else the day's. */
export async function inboxNote(session: Session, date: string): Promise<Note> {
  for (const note of await labelled(session, "inbox", undefined, session.connection.root)) {
    if (await isVisible(session, note)) return await present(session, note);
  }
  return await calendarNote(session, "days", date);
}
