import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import { fetchTrusting } from "../lib/http.ts";
import { Previews } from "./shared/previews.ts";
import type { Settings } from "../lib/settings.ts";
import type { UndoLog } from "../journal/journal.ts";
import { FilesDir } from "../lib/files_dir.ts";
import type { ToolContext } from "./define.ts";

export interface Backends {
  contextFor(call: Call): ToolContext;
  /** Stops background work. */
  close(): void;
}

/** Loads the clients of the back ends that are configured. Sends no request. */
export async function openBackends(settings: Settings, clipper: Clipper, undoLog: UndoLog): Promise<Backends> {
  const fetch = fetchTrusting(settings.caCerts);
  const trilium = settings.trilium &&
    (await import("../trilium/mod.ts")).openTrilium(settings.trilium, settings, { fetch, clipper });
  const space = settings.silverbullet &&
    (await import("../silverbullet/mod.ts")).openSpace(settings.silverbullet, settings, { fetch });
  const shared = {
    files: new FilesDir(settings.filesDir),
    clipper,
    undoLog,
    previews: new Previews(),
    timeZone: settings.timeZone,
  };
  return {
    // The registry offers a tool only when its back end is configured.
    contextFor: (call) => ({
      ...call,
      ...shared,
      get trilium() {
        return trilium!.confine(call);
      },
      get space() {
        return space!.confine(call);
      },
    }),
    close(): void {
      trilium?.close();
      space?.close();
    },
  };
}
