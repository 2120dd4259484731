import { connectClipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import { Journal } from "../journal/journal.ts";
import { undoOperation } from "../journal/undo.ts";
import { FilesDir } from "../lib/files_dir.ts";
import { fetchTrusting } from "../lib/http.ts";
import type { Settings } from "../lib/settings.ts";
import type { Sandbox } from "../sandbox/client.ts";
import type { State } from "../state/mod.ts";
import type { ToolContext } from "./define.ts";

/** All that callers share. */
export interface Backends {
  contextFor(call: Call): ToolContext;
  /** Stops background work. */
  close(): void;
}

/** Loads the back ends that are configured. Sends no request. */
export async function openBackends(settings: Settings, sandbox: Sandbox, state: State): Promise<Backends> {
  const [journal, { locks }] = [new Journal(), state];
  const clipper = connectClipper(sandbox, settings.clipAllowedHosts, settings.trilium?.timeoutMs);
  const services = { fetch: fetchTrusting(settings.caCerts), clipper, sandbox, state };
  const triliumBackend = settings.trilium && (await import("../trilium/mod.ts")).openTrilium(settings, services);
  const spaceBackend = settings.silverbullet &&
    (await import("../silverbullet/mod.ts")).openSilverBullet(settings, services);
  const shared = {
    files: new FilesDir(settings.filesDir, settings.state.usualDir),
    clipper,
    journal,
    timeZone: settings.timeZone,
  };
  return {
    contextFor(call): ToolContext {
      const trilium = call.grant.trilium && triliumBackend?.forCall(call);
      const space = call.grant.silverbullet && spaceBackend?.forCall(call);
      const handlers = { trilium: trilium?.changes, silverbullet: space?.changes };
      return {
        ...call,
        ...shared,
        ...call.grant.withoutFiles && { files: new FilesDir(undefined) },
        // The registry offers a tool only when the grant covers its back end.
        trilium: trilium?.operations!,
        space: space?.operations!,
        undo: (id) => undoOperation({ ...call, journal, locks, handlers }, id),
      };
    },
    close(): void {
      triliumBackend?.close();
      spaceBackend?.close();
    },
  };
}
