import { quote, UserError } from "./errors.ts";

const DAY_MS = 86_400_000;
const MONTHS = "january february march april may june july august september october november december".split(" ");

const pad = (number: number | string): string => String(number).padStart(2, "0");

/** Minutes that the zone is ahead of UTC at that instant. */
function offsetAt(instant: number, timeZone: string): number {
  const name = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }).format(instant);
  return minutesOf(/[+-]\d\d:\d\d/.exec(name)?.[0] ?? "Z");
}

function minutesOf(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}

function dayAt(instant: number, timeZone: string, daysLater: number = 0): string {
  return new Date(instant + offsetAt(instant, timeZone) * 60_000 + daysLater * DAY_MS).toISOString().slice(0, 10);
}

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
  if (relative >= 0) return dayAt(Date.now(), timeZone, relative - 1);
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
  const isThursday = (day: string): boolean => new Date(`${year}-${day}T00:00Z`).getUTCDay() === 4;
  const weeks = isThursday("01-01") || isThursday("12-31") ? 53 : 52;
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

/**
 * A day, with or without a time and an offset, in the two forms that Trilium stores: `2020-01-02 03:04:05.000+0100` and
 * `2020-01-02 02:04:05.000Z`. Without an offset it is taken as a time in `writtenIn`.
 */
export function parseTime(
  given: string,
  timeZone: string,
  writtenIn: string = timeZone,
): { local: string; utc: string } {
  const [, date = given, hours = "0", rest = ":00", written] =
    /^(.+?)[t ](\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d(?::?\d\d)?)?$/i.exec(given.trim()) ?? [];
  const wall = /\d:\d/.test(date) ? NaN : Date.parse(`${parseDay(date, writtenIn)}T${pad(hours)}${rest}Z`);
  if (Number.isNaN(wall)) throw new UserError(`${quote(given)} is not a time. Write it as YYYY-MM-DD HH:MM:SS.`);
  // The zone's offset depends on the instant, which depends on the offset: the second pass settles it.
  const ahead = written ? minutesOf(written) : offsetAt(wall - offsetAt(wall, writtenIn) * 60_000, writtenIn);
  const instant = wall - ahead * 60_000;
  const offset = written && !/z/i.test(written) ? ahead : offsetAt(instant, timeZone);
  const format = (time: number): string => new Date(time).toISOString().replace("T", " ").slice(0, -1);
  const suffix = `${offset < 0 ? "-" : "+"}${pad(Math.floor(Math.abs(offset) / 60))}${pad(Math.abs(offset) % 60)}`;
  return { local: format(instant + offset * 60_000) + suffix, utc: `${format(instant)}Z` };
}
