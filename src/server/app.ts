import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../core/call.ts";
import { fetchTrusting } from "../core/http.ts";
import { Previews } from "../core/previews.ts";
import type { Settings } from "../core/settings.ts";
import { UndoLog } from "../core/undo_log.ts";
import { FilesDir } from "../policy/files_dir.ts";
import { openSpace } from "../policy/silverbullet/mod.ts";
import { openTrilium } from "../policy/trilium/mod.ts";
import type { ToolContext } from "../tools/define.ts";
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
  const fetch = fetchTrusting(settings.caCerts);
  const trilium = settings.trilium && openTrilium(settings.trilium, settings, { fetch, clipper });
  const space = settings.silverbullet && openSpace(settings.silverbullet, settings, { fetch });
  const shared = {
    files: new FilesDir(settings.filesDir),
    clipper,
    undoLog: new UndoLog(),
    previews: new Previews(),
    timeZone: settings.timeZone,
  };

  // The registry offers a tool only when its back end is configured.
  const contextFor = (call: Call): ToolContext => ({
    ...call,
    ...shared,
    get trilium() {
      return trilium!.confine(call);
    },
    get space() {
      return space!.confine(call);
    },
  });

  const writes = new Set<Promise<ToolResult>>();
  let closing = false;
  return {
    instructions: instructionsFor(settings, registry),
    registry,
    call(name, args, options): Promise<ToolResult> {
      const result = callTool({ registry, undoLog: shared.undoLog, contextFor, closing }, name, args, options);
      if (registry.writes(name)) {
        writes.add(result);
        result.finally(() => writes.delete(result));
      }
      return result;
    },
    async close(): Promise<void> {
      closing = true;
      await Promise.all(writes);
      trilium?.close();
      space?.close();
    },
  };
}
