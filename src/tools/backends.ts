import { connectClipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import { Journal } from "../journal/journal.ts";
import { historyFor } from "../journal/mod.ts";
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
  let opened: Promise<Journal> | undefined;
  // A journal that could not be opened, on a full disk say, is tried again by the next call.
  const journal = (): Promise<Journal> =>
    opened ??= Journal.open(state, settings.state.journalDays).catch((error) => {
      opened = undefined;
      throw error;
    });
  const clipper = connectClipper(sandbox, settings.clipAllowedHosts, settings.trilium?.timeoutMs);
  const services = { fetch: fetchTrusting(settings.caCerts), clipper, sandbox, state, journal };
  const triliumBackend = settings.trilium && (await import("../trilium/mod.ts")).openTrilium(settings, services);
  const spaceBackend = settings.silverbullet &&
    (await import("../silverbullet/mod.ts")).openSilverBullet(settings, services);
  const shared = {
    files: new FilesDir(settings.filesDir, settings.state.usualDir),
    clipper,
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
        history: historyFor({ ...call, journal, locks: state.locks, handlers }),
      };
    },
    close(): void {
      triliumBackend?.close();
      spaceBackend?.close();
      opened?.then((open) => open.close(), () => {});
    },
  };
}
