const MARK = "partial:";

/**
 * What a read that was cut off gives in place of the hash. It is enough to notice a change, but the plain hash cannot be
 * had by taking the mark off, so a model that has not seen the whole text cannot replace it.
 */
export function partialHash(hash: string): string {
  return MARK + hash.slice(0, -6);
}

export function isPartialHash(hash: string): boolean {
  return hash.startsWith(MARK);
}

/** Whether `given`, plain or partial, was made from `hash`. */
export function hashMatches(given: string, hash: string): boolean {
  return given === hash || given === partialHash(hash);
}
