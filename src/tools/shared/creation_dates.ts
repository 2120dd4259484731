import { parseTime } from "../../lib/dates.ts";

interface CreationDates {
  dateCreated?: string;
  utcDateCreated?: string;
}

/** Trilium takes each date in one form only, and derives neither from the other. */
export function creationDates({ dateCreated, utcDateCreated }: CreationDates, timeZone: string): CreationDates {
  const fromLocal = dateCreated === undefined ? undefined : parseTime(dateCreated, timeZone);
  const fromUtc = utcDateCreated === undefined ? undefined : parseTime(utcDateCreated, timeZone, "UTC");
  return { dateCreated: (fromLocal ?? fromUtc)?.local, utcDateCreated: (fromUtc ?? fromLocal)?.utc };
}
