import { LRUCache } from "lru-cache";
import { KNOWN_CLIENT_IDS } from "../../lib/known_clients.ts";
import { log } from "../../lib/log.ts";
import type { Sandbox } from "../../sandbox/client.ts";
import { FETCH_CLIENT_DOCUMENT } from "../jobs.ts";
import type { LibraryFetch } from "./library.ts";

/** Short enough for the last good copy to be used before a client gives up. */
const TIMEOUT_MS = 5_000;
const KEEP_MS = 5 * 60_000;
const KEEP_FAILURE_MS = 30_000;

/**
 * The provider library's `fetch`. It gets the known clients' metadata documents and the public keys that those name, and
 * refuses any other address. Outcomes are kept for a while, so that strangers cannot make us fetch again and again.
 */
export function clientDocuments(sandbox: Sandbox): LibraryFetch {
  const allowed = new Set(KNOWN_CLIENT_IDS);
  const download = (url: string) =>
    sandbox.run(FETCH_CLIENT_DOCUMENT, url, { signal: AbortSignal.timeout(TIMEOUT_MS), budget: { ms: TIMEOUT_MS } });
  const outcomes = new LRUCache<string, { status: number; bytes?: Uint8Array }>({
    max: 20,
    ttl: KEEP_MS,
    async fetchMethod(url, _, { options }) {
      const outcome = await download(url).catch(() => undefined);
      if (outcome?.status === 200) return outcome;
      log(`${url} could not be fetched${outcome ? ` (HTTP ${outcome.status})` : ""}.`);
      options.ttl = KEEP_FAILURE_MS;
      // Only 410 withdraws a document. With 503 the library turns to its last good copy.
      return { status: outcome?.status === 410 ? 410 : 503 };
    },
  });
  return async (url) => {
    if (!allowed.has(url)) throw new Error("it is not one of the known clients");
    const { status, bytes } = await outcomes.forceFetch(url);
    const response = new Response(bytes as BodyInit | undefined, { status });
    const keys = (await response.clone().json().catch(() => null))?.jwks_uri;
    if (typeof keys === "string" && URL.parse(keys)?.origin === new URL(url).origin) allowed.add(keys);
    return response;
  };
}
