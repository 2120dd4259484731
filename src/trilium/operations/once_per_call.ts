import type { TriliumCall } from "../backend.ts";

/** What one call has looked up. Its notes are dropped at each write, and a bulk change would ask again for every note. */
const LOOKUPS = new WeakMap<object, Map<string, Promise<unknown>>>();

export function oncePerCall<T>(call: TriliumCall, key: string, lookUp: () => Promise<T>): Promise<T> {
  return LOOKUPS.getOrInsertComputed(call.operation, () => new Map()).getOrInsertComputed(key, lookUp) as Promise<T>;
}
