import { counted } from "../lib/text.ts";
import { diff, diffWords } from "./diff.ts";
import { hasTooManyTags } from "./limits.ts";
import type { Source } from "./source.ts";
import type { Range } from "./splice.ts";
import { viewOf } from "./view/view.ts";

const MAX_LINES = 12;
const MAX_LINES_A_SIDE = 3;
const MAX_PLACES_A_LINE = 4;
const CONTEXT = 24;
const WIDTH = 160;

/** The part of a line from `start` to `end` with a few words around it. */
function excerpt(line: string, start: number, end: number): string {
  const from = start <= CONTEXT ? 0 : start - CONTEXT + line.slice(start - CONTEXT, start).indexOf(" ") + 1;
  const space = line.slice(end, end + CONTEXT).lastIndexOf(" ");
  const to = end + CONTEXT >= line.length ? line.length : space < 0 ? end + CONTEXT : end + space;
  const part = line.slice(from, to);
  const shown = part.length > WIDTH ? `${part.slice(0, WIDTH / 2)}…${part.slice(-WIDTH / 2)}` : part;
  return `${from > 0 ? "…" : ""}${shown}${to < line.length ? "…" : ""}`.toWellFormed();
}

/** A line, cut to the places where it differs from its counterpart. */
function difference(line: string, other = ""): string {
  const places: Range[] = [];
  for (const { start, end } of other ? diffWords(line, other) : []) {
    const last = places.at(-1);
    if (last && (start - last.end < 2 * CONTEXT || places.length === MAX_PLACES_A_LINE)) last.end = end;
    else places.push({ start, end });
  }
  if (places.length === 0) return excerpt(line, 0, line.length);
  return places.map(({ start, end }) => excerpt(line, start, end)).join("").replaceAll("……", " … ");
}

/** A few `-` and `+` lines of the view for each change, and a count of the lines that are left out. */
export function shortDiff(before: Source, after: Source): string {
  if (before.content === after.content) return "";
  if (after.kind === "html" && [before, after].some(({ content }) => hasTooManyTags(content))) {
    return "(the note is too large to show the difference)";
  }
  const [lines, newLines] = [before, after].map((source) =>
    viewOf(source).text.split("\n").filter((line) => line.trim())
  );
  const shown: string[] = [];
  let changed = 0;
  for (const { from, to, newFrom, newTo } of diff(lines!, newLines!)) {
    changed += to - from + newTo - newFrom;
    if (shown.length + 2 > MAX_LINES) continue;
    const removed = lines!.slice(from, Math.min(to, from + MAX_LINES_A_SIDE));
    const added = newLines!.slice(newFrom, Math.min(newTo, newFrom + MAX_LINES_A_SIDE));
    shown.push(...removed.map((line, index) => `- ${difference(line, added[index])}`));
    shown.push(...added.map((line, index) => `+ ${difference(line, removed[index])}`));
  }
  if (changed === 0) return "(only spacing or markup changed)";
  return shown.join("\n") +
    (changed > shown.length ? `\n(${counted(changed - shown.length, "more changed line")})` : "");
}
