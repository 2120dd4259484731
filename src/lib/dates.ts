import { quote, UserError } from "./errors.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");

const pad = (number: number | string): string => String(number).padStart(2, "0");

function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => name.length >= 3 && month.startsWith(name)) + 1;
}

/** Year, month and day of a spelling that can mean only one day. */
function partsOf(text: string): (string | number)[] | undefined {
  const yearFirst = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$|^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (yearFirst) return yearFirst.slice(1).filter(Boolean);
  const named = /^(?:(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]+)\.?|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?),? (\d{4})$/.exec(text);
  if (named) return [named[5]!, monthNumber(named[2] ?? named[3]!), named[1] ?? named[4]!];
  const [, first, second, year] = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$/.exec(text)?.map(Number) ?? [];
  if (!first || !second || !year) return undefined;
  if (first <= 12 && second <= 12 && first !== second) {
    throw new UserError(`${quote(text)} could be day first or month first. Write it as YYYY-MM-DD.`);
  }
  return first > 12 ? [year, second, first] : [year, first, second];
}

/** A day as `YYYY-MM-DD`, from any spelling that is not ambiguous, or from `today`, `yesterday` or `tomorrow`. */
export function parseDay(given: string, timeZone: string): string {
  const text = given.trim().toLowerCase().replace(/\s+/g, " ");
  const relative = ["yesterday", "today", "tomorrow"].indexOf(text);
  if (relative >= 0) return Temporal.Now.plainDateISO(timeZone).add({ days: relative - 1 }).toString();
  if (/\d[t ]\d\d?:\d\d/.test(text)) return parseTime(given, timeZone).local.slice(0, 10);
  const day = partsOf(text)?.map(pad).join("-") ?? "";
  if (new Date(`${day}T00:00Z`).toJSON()?.slice(0, 10) !== day) {
    throw new UserError(`${quote(given)} is not a day in the calendar. Write it as YYYY-MM-DD.`);
  }
  return day;
}

/** An ISO week as `YYYY-Www`. */
export function parseWeek(given: string): string {
  const [, year, week] = /^(\d{4})[- ]?w(\d\d?)$/i.exec(given.trim()) ?? [];
  // 28 December always lies in the last week of its year.
  const weeks = year ? Temporal.PlainDate.from(`${year}-12-28`).weekOfYear! : 52;
  if (!week || Number(week) < 1 || Number(week) > weeks) {
    throw new UserError(`${quote(given)} is not a week. Write it as YYYY-Www, from W01 to W${weeks}.`);
  }
  return `${year}-W${pad(week)}`;
}

/** A month as `YYYY-MM`. */
export function parseMonth(given: string): string {
  const text = given.trim().toLowerCase();
  const [, year, month] = /^(\d{4})[-/.](\d\d?)$/.exec(text) ??
    /^(?=.*(\d{4})$)(\d\d?|[a-z]+)[-/., ]+\d{4}$/.exec(text) ?? [];
  const number = Number(month) || monthNumber(month ?? "");
  if (number < 1 || number > 12) throw new UserError(`${quote(given)} is not a month. Write it as YYYY-MM.`);
  return `${year}-${pad(number)}`;
}

export function parseYear(given: string): string {
  if (!/^\d{4}$/.test(given.trim())) throw new UserError(`${quote(given)} is not a year. Write it as YYYY.`);
  return given.trim();
}

type StoredTime = { local: string; utc: string };

/**
 * A day, with or without a time and an offset, in the two forms that Trilium stores: `2020-01-02 03:04:05.000+0100` and
 * `2020-01-02 02:04:05.000Z`. Without an offset it is taken as a time in `writtenIn`.
 */
export function parseTime(given: string, timeZone: string, writtenIn: string = timeZone): StoredTime {
  const [, date = given, hours = "0", rest = ":00", offset] =
    /^(.+?)[t ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?$/i.exec(given.trim()) ?? [];
  const wall = /\d:\d/.test(date) ? NaN : Date.parse(`${parseDay(date, writtenIn)}T${pad(hours)}${rest}Z`);
  if (Number.isNaN(wall)) throw new UserError(`${quote(given)} is not a time. Write it as YYYY-MM-DD HH:MM:SS.`);
  const isUtc = offset?.toUpperCase() === "Z";
  const clock = Temporal.Instant.fromEpochMilliseconds(wall).toZonedDateTimeISO("UTC").toPlainDateTime();
  const written = clock.toZonedDateTime(isUtc ? "UTC" : offset ?? writtenIn);
  const local = offset && !isUtc ? written : written.withTimeZone(timeZone);
  return {
    local: formatClock(local) + local.offset.replace(":", "").slice(0, 5),
    utc: `${formatClock(written.withTimeZone("UTC"))}Z`,
  };
}

function formatClock(time: Temporal.ZonedDateTime): string {
  return time.toPlainDateTime().toString({ smallestUnit: "millisecond" }).replace("T", " ");
}
