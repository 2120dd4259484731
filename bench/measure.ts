// Timing, and the tables that the benchmark prints.

export const print = (text) => Deno.stdout.writeSync(new TextEncoder().encode(`${text}\n`));

export { setTimeout as delay } from "node:timers/promises";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** How many milliseconds `task` takes. */
export async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/**
 * Runs each of `tasks` once a round and gives the median of what each returned. The order rotates, so that neither a
 * busy moment nor the task before favours one of them.
 */
export async function interleaved(rounds, tasks) {
  const samples = tasks.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < tasks.length; turn++) {
      const at = (round + turn) % tasks.length;
      samples[at].push(await tasks[at](round));
    }
  }
  return samples.map(median);
}

/** Three digits at most, since the fourth is noise. */
export const figure = (value) => Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString("en");

export const atMost = (limit, value) => `${figure(value)}${value > limit ? " (missed)" : ""}`;
export const atLeast = (limit, value) => `${figure(value)}${value < limit ? " (missed)" : ""}`;

/** Prints the head of a Markdown table, and gives the function that prints a row. */
export function table(title, ...columns) {
  const row = (...cells) =>
    print(`| ${cells.map((cell) => typeof cell === "number" ? figure(cell) : cell ?? "").join(" | ")} |`);
  print(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
  return row;
}
