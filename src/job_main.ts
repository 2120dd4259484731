// Where the workers of sandboxed jobs start.
import { CLIPPER_JOBS } from "./clipper/jobs.ts";
import { DOCUMENT_JOBS } from "./documents/jobs.ts";
import { CONVERSION_JOB } from "./richtext/lazy.ts";
import { runJobs } from "./sandbox/runner.ts";
import { RECALCULATION_JOB } from "./trilium/formats/spreadsheet/lazy.ts";
import { FETCH_CLIENT_DOCUMENT } from "./web/jobs.ts";

runJobs(self.name as "online-job" | "offline-job", [
  ...Object.values(CLIPPER_JOBS),
  ...Object.values(DOCUMENT_JOBS),
  RECALCULATION_JOB,
  CONVERSION_JOB,
  FETCH_CLIENT_DOCUMENT,
]);
