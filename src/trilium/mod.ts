import { bindCall, type Bound, type Call } from "../journal/call.ts";
import type { ChangeHandler } from "../journal/change.ts";
import type { Fetch } from "../lib/http.ts";
import type { Settings } from "../lib/settings.ts";
import { endpointOf } from "./api/transport.ts";
import { type TriliumBackend, triliumCall } from "./backend.ts";
import { Caches } from "./caches.ts";
import { changeHandler } from "./changes/kinds.ts";
import * as OPERATIONS from "./operations/mod.ts";
import { QUIET_MS } from "./operations/quiet.ts";
import { Indexes } from "./search/index/mod.ts";

/** What a tool receives: the operations, bound to its call. */
export type Trilium = Bound<typeof OPERATIONS>;

export interface OpenTrilium {
  forCall(call: Call): { operations: Trilium; changes: ChangeHandler };
  /** Stops background work. */
  close(): void;
}

type Services = Pick<TriliumBackend, "clipper" | "sandbox" | "state" | "journal"> & { fetch: Fetch };

/** Sends no request. */
export function openTrilium(settings: Settings, { fetch, ...services }: Services): OpenTrilium {
  const endpoint = endpointOf(settings.trilium!, fetch);
  const backend: TriliumBackend = {
    endpoint,
    ...services,
    quietMs: settings.trilium!.quietMs ?? QUIET_MS,
    caches: new Caches(),
    indexes: new Indexes(settings, services.state),
    timeZone: settings.timeZone,
  };
  return {
    forCall(plain) {
      const call = triliumCall(backend, plain);
      return { operations: bindCall(call, OPERATIONS), changes: changeHandler(call) };
    },
    close: () => backend.indexes.close(),
  };
}
