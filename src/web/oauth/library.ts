// The provider library was written for Cloudflare's runtime. This module supplies what it expects of that runtime.
import { AsyncLocalStorage } from "node:async_hooks";
import { registerHooks } from "node:module";
import { once } from "../../lib/once.ts";

export type Library = typeof import("@cloudflare/workers-oauth-provider");
export type LibraryFetch = (url: string) => Promise<Response>;

/** The library imports this class only to recognise subclasses. scripts/bundle.ts does the same for the bundle. */
const RUNTIME_MODULE = "data:text/javascript,export class WorkerEntrypoint {}";

const libraryFetch = new AsyncLocalStorage<LibraryFetch>();

export const loadLibrary = once(async (): Promise<Library> => {
  const ownFetch = fetch;
  Object.assign(globalThis, {
    // The library fetches addresses that strangers name, with the global `fetch`. That one reaches the back ends.
    fetch: (input: string, init?: RequestInit) => libraryFetch.getStore()?.(String(input)) ?? ownFetch(input, init),
    // Promises the library that its `fetch` reaches nothing private.
    Cloudflare: { compatibilityFlags: { global_fetch_strictly_public: true } },
  });
  // The library would log whatever a stranger gives as a client id.
  const { warn } = globalThis.console;
  Object.assign(globalThis.console, { warn: (...parts: unknown[]) => libraryFetch.getStore() ?? warn(...parts) });
  // Deno's Cache API writes to disk outside the state folder. The library does without it.
  Reflect.deleteProperty(globalThis, "caches");
  const hooks = Deno.build.standalone ? undefined : registerHooks({
    resolve: (name, context, next) =>
      name === "cloudflare:workers" ? { url: RUNTIME_MODULE, shortCircuit: true } : next(name, context),
  });
  try {
    return await import("@cloudflare/workers-oauth-provider");
  } finally {
    hooks?.deregister();
  }
});

/** Runs `work` with `fetch` in place of the global one. Every call of the library that looks up a client needs it. */
export function withFetch<T>(fetch: LibraryFetch, work: () => T): T {
  return libraryFetch.run(fetch, work);
}
