import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import type { Locks } from "../journal/locks.ts";
import type { Grant, TriliumGrant } from "../lib/grant.ts";
import { type Etapi, etapiReader } from "./api/etapi.ts";
import type { TriliumEndpoint } from "./api/transport.ts";
import { type Caches, NoteCache } from "./caches.ts";
import type { Indexes } from "./search/index/mod.ts";

/** One Trilium server, shared by all callers. It holds no rights: those are in each call's grant. */
export interface TriliumBackend {
  endpoint: TriliumEndpoint;
  clipper: Clipper;
  locks: Locks;
  caches: Caches;
  indexes: Indexes;
}

/** A call with what it needs to reach Trilium. Tools never see one, since `etapi` and `notes` apply no access rule. */
export interface TriliumCall extends Call {
  grant: Grant & { trilium: TriliumGrant };
  backend: TriliumBackend;
  etapi: Etapi;
  notes: NoteCache;
}

/** `call` must have a grant for Trilium. */
export function triliumCall(backend: TriliumBackend, call: Call): TriliumCall {
  const etapi = etapiReader(backend.endpoint, call.signal);
  return { ...call, grant: call.grant as TriliumCall["grant"], backend, etapi, notes: new NoteCache(etapi) };
}

/** The lock for every change to the tree: two moves that are each fine could make a cycle together. */
export const TREE = "/tree";

/** Runs `task` while no other call holds `key`, on metadata that is fetched after the wait. A note's key is its id. */
export function withLock<T>(call: TriliumCall, key: string, task: () => Promise<T>): Promise<T> {
  return call.backend.locks.hold(call, `trilium ${key}`, () => {
    call.notes.clear();
    return task();
  });
}
