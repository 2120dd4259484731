// The program starts itself again as workers, each with its own role and permissions. A role loads only its own code.
import { CLIPPER_JOBS } from "./clipper/jobs.ts";
import { DOCUMENT_JOBS } from "./documents/jobs.ts";
import { CONVERSION_JOB } from "./richtext/lazy.ts";
import type { Role } from "./sandbox/worker.ts";
import { RECALCULATION_JOB } from "./trilium/formats/spreadsheet/lazy.ts";
import { FETCH_CLIENT_DOCUMENT } from "./web/jobs.ts";

const role = "name" in self ? self.name as Role : undefined;

if (role === "server") (await import("./mcp/worker.ts")).runServer();
else if (role === "doctor") (await import("./cli/probe.ts")).runProbe();
else if (role === "history") (await import("./cli/history_worker.ts")).runHistoryWorker();
else if (role === "online-job" || role === "offline-job") {
  (await import("./sandbox/runner.ts")).runJobs(role, [
    ...Object.values(CLIPPER_JOBS),
    ...Object.values(DOCUMENT_JOBS),
    RECALCULATION_JOB,
    CONVERSION_JOB,
    FETCH_CLIENT_DOCUMENT,
  ]);
} else await (await import("./launcher/launch.ts")).launch(new URL(import.meta.url));
