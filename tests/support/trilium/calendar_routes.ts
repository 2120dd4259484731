// The calendar and inbox routes. They check only the shape of a date, so 2024-02-31 and 2024-13 make notes.
import { dayNote, firstDayOfWeek, inboxNote, monthNote, weekNote, yearNote } from "./calendar.ts";
import { EtapiError, type Note } from "./model.ts";
import type { Call, Routes } from "./route.ts";
import type { Store } from "./store.ts";
import { noteView } from "./views.ts";

const SHAPES = { Date: /\d{4}-\d\d-\d\d/, Week: /\d{4}-W\d\d/, Month: /\d{4}-\d\d/, Year: /\d{4}/ };

function route(kind: keyof typeof SHAPES, lookUp: (store: Store, value: string) => Note | undefined) {
  return ({ store, id }: Call) => {
    if (!SHAPES[kind].test(id) || (kind === "Date" && !Date.parse(id))) {
      throw new EtapiError(400, `${kind.toUpperCase()}_INVALID`, `${kind} "${id}" is not valid.`);
    }
    const note = lookUp(store, id);
    if (!note) throw new EtapiError(404, "WEEK_NOT_FOUND", `Week "${id}" not found. Check if week note is enabled.`);
    return noteView(store, note);
  };
}

export const CALENDAR_ROUTES: Routes = {
  "GET inbox/:id": route("Date", inboxNote),
  "GET calendar/days/:id": route("Date", dayNote),
  "GET calendar/week-first-day/:id": route("Date", firstDayOfWeek),
  "GET calendar/weeks/:id": route("Week", weekNote),
  "GET calendar/months/:id": route("Month", monthNote),
  "GET calendar/years/:id": route("Year", yearNote),
};
