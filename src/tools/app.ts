import type { Clipper } from "../clipper/client.ts";
import type { Settings } from "../lib/settings.ts";
import { UndoLog } from "../journal/journal.ts";
import type { Backends } from "./backends.ts";
import { type CallOptions, callTool } from "./call.ts";
import { instructionsFor } from "./instructions.ts";
import { Registry } from "./registry.ts";
import type { ToolResult } from "./render.ts";

/** The server without a transport: one per process, shared by every connection and request. */
export interface App {
  instructions: string;
  registry: Registry;
  call(name: string, args: unknown, options: CallOptions): Promise<ToolResult>;
  /** Refuses new calls, lets the running writes finish, and stops background work. */
  close(): Promise<void>;
}

/** Sends no request. Throws a `UserError` when TOOLS names a tool that does not exist. */
export function createApp(settings: Settings, clipper: Clipper): App {
  const registry = new Registry(settings);
  const undoLog = new UndoLog();
  // A client lists the tools at every start, and in most conversations calls none.
  let backends: Promise<Backends> | undefined;
  const open = async (): Promise<Backends> => (await import("./backends.ts")).openBackends(settings, clipper, undoLog);

  const writes = new Set<Promise<ToolResult>>();
  let closing = false;
  return {
    instructions: instructionsFor(settings, registry),
    registry,
    call(name, args, options): Promise<ToolResult> {
      const caller = { registry, undoLog, closing };
      const result = (backends ??= open())
        .then(({ contextFor }) => callTool({ ...caller, contextFor }, name, args, options));
      if (registry.writes(name)) {
        const forget = (): boolean => writes.delete(result);
        writes.add(result);
        result.then(forget, forget);
      }
      return result;
    },
    async close(): Promise<void> {
      closing = true;
      await Promise.all(writes);
      (await backends)?.close();
    },
  };
}
