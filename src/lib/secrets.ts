import { createHash, timingSafeEqual } from "node:crypto";

/** Comparing digests, which all have the same length, keeps the timing from revealing the secret's length. */
export function isSameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
