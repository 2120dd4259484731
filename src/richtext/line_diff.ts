import { commonEnds, diff } from "./diff.ts";

/** Characters of an unchanged line, or of the unchanged ends of a changed one, that are shown. */
const CONTEXT = 100;

const start = (line: string): string => line.length > CONTEXT ? `${line.slice(0, CONTEXT).toWellFormed()}…` : line;

/** A paragraph is one line, so where one line became another only the part around the difference is shown. */
function focused(before: string, after: string): string[] {
  const [head, tail] = commonEnds(before, after).map((length) => Math.max(0, length - CONTEXT)) as [number, number];
  return [before, after].map((line) =>
    `${head ? "…" : ""}${line.slice(head, line.length - tail).toWellFormed()}${tail ? "…" : ""}`
  );
}

/** Every removed and added line, behind `- ` and `+ `. A passage opens with the line in front of it, behind two spaces. */
export function lineDiff(before: string, after: string): string {
  const [old, now] = [before, after].map((text) => text === "" ? [] : text.split(/\r?\n/)) as [string[], string[]];
  let shownUpTo = 0;
  return diff(old, now).flatMap(({ from, to, newFrom, newTo }) => {
    let [removed, added] = [old.slice(from, to), now.slice(newFrom, newTo)];
    if (removed.length === 1 && added.length === 1) {
      [removed, added] = focused(removed[0]!, added[0]!).map((line) => [line]) as [string[], string[]];
    }
    const between = old.slice(shownUpTo, from).filter((line) => line.trim() !== "");
    const lead = [
      ...between.length > 1 && shownUpTo > 0 ? ["…"] : [],
      ...between.slice(-1).map((line) => `  ${start(line)}`),
    ];
    shownUpTo = to;
    const isBlankOnly = [...removed, ...added].every((line) => line.trim() === "");
    const marked = (lines: string[], mark: string): string[] =>
      lines.filter((line) => isBlankOnly || line.trim() !== "").map((line) => `${mark} ${line}`);
    return [...lead, ...marked(removed, "-"), ...marked(added, "+")];
  }).join("\n");
}
