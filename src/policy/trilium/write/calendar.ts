import { NotFoundError, UserError } from "../../../core/errors.ts";
import { labelOf, ownedAttributes } from "../../../trilium/attributes.ts";
import type { Period } from "../../../trilium/etapi.ts";
import { quoteValue } from "../../../trilium/query/write.ts";
import type { Note } from "../../../trilium/types.ts";
import { present } from "../access/hidden.ts";
import { findAll } from "../access/lookup.ts";
import { assertNotPublishing } from "../access/sharing.ts";
import { assertWritable, isUnder, isVisible } from "../access/visibility.ts";
import type { Session } from "../session.ts";

const LABELS: Record<Period, string> = { days: "dateNote", weeks: "weekNote", months: "monthNote", years: "yearNote" };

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

async function assertMayCreate(
  session: Session,
  calendar: Note | undefined,
  period: Period,
  date: string,
  none: UserError,
): Promise<void> {
  const above = async (of: Period, length: number): Promise<Note[]> =>
    calendar && period !== "years" && period !== of
      ? await labelled(session, LABELS[of], date.slice(0, length), calendar.noteId)
      : [];
  // Without a calendar, Trilium makes one under its own root.
  const parents = [
    calendar ?? await session.etapi.note("root"),
    ...await above("years", 4),
    ...await above("months", 7),
  ];
  for (const parent of parents) {
    if (!await isVisible(session, parent)) throw none;
    await assertWritable(session, parent);
    await assertNotPublishing(session, parent);
  }
  if (period === "weeks" && !(calendar && labelOf(calendar, "enableWeekNote"))) {
    throw new UserError("Week notes are off. Trilium makes them once the calendar's root note has #enableWeekNote.");
  }
}

/** The journal's note for a checked date. Trilium's calendar routes create notes, so they are used only to create. */
export function calendarNote(session: Session, period: Period, date: string): Promise<Note> {
  return session.exclusively("/calendar", async () => {
    const [calendar] = await labelled(session, "calendarRoot");
    const [existing] = calendar ? await labelled(session, LABELS[period], date, calendar.noteId) : [];
    if (existing && await isVisible(session, existing)) return await present(session, existing);

    const none = (why: string): UserError => new NotFoundError(`There is no journal note for ${date}, and ${why}.`);
    if (!session.connection.rights.update) throw none("none is created unless the owner sets UPDATING_DISABLED=false");
    const unreachable = none("this server cannot create one");
    if (existing) throw unreachable;
    await assertMayCreate(session, calendar, period, date, unreachable);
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
