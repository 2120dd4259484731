import { defineJob } from "../../../sandbox/job.ts";

// The ways to a spreadsheet's two libraries, which wait for their first use. job_main.ts loads this file too.

/** Brings the library for number formats. */
export const loadTables = () => import("./tables.ts");

/** A formula can take any time and memory, so the engine runs in a worker of its own. */
export const RECALCULATION_JOB = defineJob({
  name: "recalculate",
  network: "none",
  concurrency: 1,
  load: async () => (await import("./recalculate.ts")).recalculate,
});
