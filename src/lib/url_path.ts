import { quote, UserError } from "./errors.ts";

/** Encodes one part of a URL's path. A dot segment would climb out of the route, encoded or not, so it is refused. */
export function encodeSegment(segment: string): string {
  if (/^\.{0,2}$/.test(segment) || !segment.isWellFormed()) {
    throw new UserError(`${quote(segment)} cannot be part of a name or id.`);
  }
  return encodeURIComponent(segment);
}
