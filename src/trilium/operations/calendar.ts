import { NotFoundError, type UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { Note, Period } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";
import { markOwnSave } from "./quiet.ts";

/** The journal's note for a checked date. Trilium's calendar routes create notes, so they are used only to create. */
export function calendarNote(call: TriliumCall, period: Period, date: string): Promise<Note> {
  return withLock(call, "/calendar", async () => {
    const calendars = await access.notesLabelled(call, { name: "calendarRoot" });
    let exists = false;
    for (const calendar of calendars) {
      const search = { name: access.PERIOD_LABELS[period], value: date, ancestorNoteId: calendar.noteId };
      const [existing] = await access.notesLabelled(call, search);
      if (existing && await access.isVisible(call, existing)) return await access.shownNote(call, existing);
      exists ||= existing !== undefined;
    }

    const none = (why: string): UserError => new NotFoundError(`There is no journal note for ${date}, and ${why}.`);
    if (!call.grant.trilium.update) throw none("none is created unless the owner sets UPDATING_DISABLED=false");
    const unreachable = none("this server cannot create one");
    if (exists) throw unreachable;
    await access.assertMayCreatePeriod(call, calendars, { period, date, refusal: unreachable });
    const irreversible = "The new journal note stays.";
    const note = await applyChange(
      call,
      { kind: "permanent", noteId: call.grant.trilium.root, what: `created the journal note of ${date}`, irreversible },
      (writer) =>
        writer.openCalendarNote(
          period,
          date,
          async () => (await access.notesLabelled(call, { name: access.PERIOD_LABELS[period], value: date }))[0],
        ),
      ({ noteId }) => ({ noteId }),
    );
    markOwnSave(call, note);
    if (!await access.isVisible(call, note)) throw unreachable;
    return await access.shownNote(call, note);
  });
}

/** The #inbox note, or else the day's. */
export async function inboxNote(call: TriliumCall, date: string): Promise<Note> {
  for (const note of await access.notesLabelled(call, { name: "inbox", ancestorNoteId: call.grant.trilium.root })) {
    if (await access.isVisible(call, note)) return await access.shownNote(call, note);
  }
  return await calendarNote(call, "days", date);
}
