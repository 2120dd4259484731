import { ConflictError, UserError } from "../../lib/errors.ts";
import { fitsOneResult } from "../../lib/paging.ts";
import { isPartialHash } from "../../lib/partial_hash.ts";

// A caller may not overwrite text that it has not been shown.

export function changedSince(what: string): ConflictError {
  return new ConflictError(
    `${what} has changed since it was read. Read it again, then repeat the change with the new hash.`,
  );
}

/** Replacing all of a long text takes the plain hash, which only the read of its last piece gives. */
export function assertSeenWhole(what: string, stored: string, expectedHash: string | undefined): void {
  if (expectedHash === undefined ? fitsOneResult(JSON.stringify(stored)) : !isPartialHash(expectedHash)) return;
  throw new UserError(
    `Replacing all of ${what} would drop text that you have not been shown. Read it to the end (offset) and pass the ` +
      "last piece's contentHash as expectedHash, or change only a passage or section.",
  );
}
