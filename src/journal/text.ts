import type { ShownChange, ShownOperation } from "./history.ts";

const MAX_LINE = 200;

/** Titles and client names are other people's text: they must not start a line of their own, or steer a terminal. */
function oneLine(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ");
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE).toWellFormed()}…` : line;
}

function changeText(
  { subject: { id, title }, description, isUndone, diff }: ShownChange,
  marksUndone: boolean,
): string {
  const name = title === undefined ? oneLine(id) : `${oneLine(title).slice(0, 80).toWellFormed()} (${id})`;
  const head = `  ${name}: ${oneLine(description)}${isUndone && marksUndone ? " (undone)" : ""}`;
  return diff ? `${head}\n${diff.replace(/[^\P{Cc}\n\t]/gu, "\ufffd").replace(/^/gm, "    ")}` : head;
}

/** An operation as list_changes and the `log` command show it: one line, and an indented one for each change. */
export function operationText(operation: ShownOperation, timeZone: string): string {
  const { id, time, client, tool, undoes, status, changes, moreChanges } = operation;
  const when = Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(timeZone).toPlainDateTime()
    .toString({ smallestUnit: "second" }).replace("T", " ");
  return [
    [id, when, oneLine(client), undoes ? `undo of ${undoes}` : tool, ...status ? [status] : []].join(" | "),
    ...changes.map((change) => changeText(change, status === "partly undone")),
    ...moreChanges > 0 ? [`  and ${moreChanges} more`] : [],
  ].join("\n");
}
