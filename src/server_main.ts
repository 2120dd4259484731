// Where the workers that hold the tokens start. Each role loads only its own code.
import type { Role } from "./sandbox/worker.ts";

const role = self.name as Role;

if (role === "server") (await import("./mcp/worker.ts")).runServer();
else if (role === "doctor") (await import("./cli/probe.ts")).runProbe();
else if (role === "history") (await import("./cli/history_worker.ts")).runHistoryWorker();
