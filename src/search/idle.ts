import { LRUCache } from "lru-cache";
import type { Settings } from "../lib/settings.ts";

/** Holds indexes by key. On stdio every client window has a process of its own, so an unused index is closed there. */
export function indexCache<T extends { close(): void }>(
  { http }: Pick<Settings, "http">,
): LRUCache<string, Promise<T>> {
  const idle = !http && { ttl: 30 * 60_000, ttlAutopurge: true, updateAgeOnGet: true };
  return new LRUCache({ max: 16, ...idle, dispose: (index) => index.then((open) => open.close(), () => {}) });
}
