import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import type { Journal } from "../journal/journal.ts";
import { ifFound } from "../lib/errors.ts";
import type { Grant, TriliumGrant } from "../lib/grant.ts";
import { toBytes } from "../lib/text.ts";
import type { Sandbox } from "../sandbox/client.ts";
import type { State } from "../state/mod.ts";
import { reportProtected } from "./access/journal.ts";
import { hashOf } from "./api/content.ts";
import { type Etapi, etapiReader } from "./api/etapi.ts";
import type { TriliumEndpoint } from "./api/transport.ts";
import { type Caches, NoteCache } from "./caches.ts";
import type { Indexes } from "./search/index/mod.ts";

/** One Trilium server, shared by all callers. It holds no rights: those are in each call's grant. */
export interface TriliumBackend {
  endpoint: TriliumEndpoint;
  clipper: Clipper;
  sandbox: Sandbox;
  state: State;
  /** Opens the journal on first use. */
  journal(): Promise<Journal>;
  /** How long a note must have been left alone by others before its content is changed. */
  quietMs: number;
  caches: Caches;
  indexes: Indexes;
  timeZone: string;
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
  return {
    ...call,
    grant: call.grant as TriliumCall["grant"],
    backend,
    etapi,
    notes: new NoteCache(etapi, (noteIds) => reportProtected(backend, noteIds)),
  };
}

/** The lock for every change to the tree: two moves that are each fine could make a cycle together. */
export const TREE = "/tree";

/** Runs `task` while no other call, in any process, holds `key`, on metadata that is fetched after the wait. A note's key is its id. */
export function withLock<T>(call: TriliumCall, key: string, task: () => Promise<T>): Promise<T> {
  return call.backend.state.locks.hold(call, `trilium ${key}`, () => {
    call.notes.clear();
    return task();
  });
}

const NOTEBOOK_ID_MAX_AGE_MS = 60_000;

/**
 * Names the notebook, so that its stored data never goes to another. ETAPI has no id for it, and the address will not do:
 * one notebook can have several, and another can take its place. So this is made of where it lies and when it was made.
 */
export function notebookIdOf({ endpoint, caches }: TriliumBackend, { fresh = false } = {}): Promise<string> {
  if (fresh || !caches.notebookId || caches.notebookId.until < Date.now()) {
    // Other calls wait for this answer too, so it does not end with the call that asked.
    const etapi = etapiReader(endpoint);
    const value = Promise.all([etapi.appInfo(), etapi.note("root"), ifFound(etapi.note("_hidden"))])
      .then(([info, root, hidden]) =>
        hashOf(toBytes(`${info.dataDirectory} ${root.utcDateCreated} ${hidden?.utcDateCreated}`))
      );
    const entry = caches.notebookId = { value, until: Date.now() + NOTEBOOK_ID_MAX_AGE_MS };
    value.catch(() => entry.until = 0);
  }
  return caches.notebookId.value;
}
