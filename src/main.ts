// The program starts itself as workers, each with its own permissions. A role loads only its own code.
const role = "name" in self ? self.name : "";

if (role === "core") (await import("./mcp/worker.ts")).runCore();
else if (role === "doctor") (await import("./cli/probe.ts")).runProbe();
else if (role.startsWith("clip")) (await import("./clipper/worker.ts")).runClipWorker(role);
else await (await import("./launcher/launch.ts")).launch(new URL(import.meta.url));
